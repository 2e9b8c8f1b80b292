import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { mockProvider } from "../support/mock-provider.js";
import { newSight } from "../support/sight.js";
import { tempFolder } from "../support/stores.js";
import { runNode, script } from "./run.js";

const ID = "msg_01MOCK00000000";
const newStore = () => join(tempFolder(), "toolsight.db");
const savedIn = async (store) => (await newSight({ store }).turns()).items.map(({ id }) => id);

async function oneCall(ending, { flags = [], env = {} } = {}) {
  const [{ url }, store] = [await mockProvider(), newStore()];
  const args = [...flags, script("one-call.mjs"), url, store, ending];
  return { outcome: await runNode(args, { env: { ...process.env, ...env } }), store };
}

describe("a script that ends right after the reply", () => {
  it.each(["flush", "close"])("has saved the turn after %s(), and exits by itself", async (ending) => {
    const { outcome, store } = await oneCall(ending);
    expect(outcome).toEqual({ ended: 0, stdout: ID, stderr: "" });
    expect(await savedIn(store)).toEqual([ID]);
  });

  it.each(["return", "exit"])("ends quietly by %s with no flush, and leaves a store that opens", async (ending) => {
    const { outcome, store } = await oneCall(ending);
    expect(outcome).toEqual({ ended: 0, stdout: ID, stderr: "" });
    await expect(newSight({ store }).ready()).resolves.toBeUndefined();
  });

  it.each([
    ["return", 0, /^$/],
    ["exit", 0, /^$/],
    ["throw", 1, /the app's own/],
  ])("keeps its exit code when it ends by %s while the store is writing", async (ending, ended, stderr) => {
    const store = newStore();
    expect(await runNode([script("busy-store.mjs"), store, ending])).toMatchObject({
      ended,
      stderr: expect.stringMatching(stderr),
    });
    await expect(newSight({ store }).report()).resolves.toHaveProperty("turns");
  });
});

describe("a script that exits in the middle of a long statement", () => {
  it("is not aborted by the native SQLite module", async () => {
    expect(await runNode([script("long-statement.mjs"), newStore()])).toEqual({ ended: 0, stdout: "", stderr: "" });
  });
});

describe("the package", () => {
  it("records when required from CommonJS", async () => {
    const { url } = await mockProvider();
    expect(await runNode([script("required.cjs"), url, newStore()])).toEqual({ ended: 0, stdout: "1", stderr: "" });
  });

  it("does not run the host's preloads again in its thread", async () => {
    const { outcome } = await oneCall("flush", { env: { NODE_OPTIONS: `--require "${script("preload.cjs")}"` } });
    expect(outcome).toEqual({ ended: 0, stdout: ID, stderr: "" });
  });

  it("records where the host may start no thread", async () => {
    const permission = process.allowedNodeEnvironmentFlags.has("--permission")
      ? "permission"
      : "experimental-permission";
    const flags = [`--${permission}`, "--allow-fs-read=*", "--allow-fs-write=*", "--allow-addons", "--no-warnings"];
    if (process.allowedNodeEnvironmentFlags.has("--allow-net")) flags.push("--allow-net");
    const { outcome, store } = await oneCall("flush", { flags });
    expect(outcome).toEqual({ ended: 0, stdout: ID, stderr: "" });
    expect(await savedIn(store)).toEqual([ID]);
  });
});
