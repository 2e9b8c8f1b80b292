import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { settingsOf } from "../../src/api/options.js";
import { SqlStore } from "../../src/store/sql-store.js";
import { listFiles } from "../../src/transfer/files.js";
import { importFiles } from "../../src/transfer/import.js";
import { tempFolder } from "../support/stores.js";
import { BM25, DONE, deferred, message, result, search, URLS, use } from "../support/traffic.js";

const TOOLS = [BM25, deferred("send"), deferred("draft"), deferred("archive")];
export const NOON = "2026-03-01T12:00:00.000Z";

export const lines = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join("");

/** Writes `{ name: content }` into a new folder, and returns that. */
export function folderOf(files) {
  const folder = tempFolder();
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content as string);
  }
  return folder;
}

export const fileOf = (content, name = "input") => join(folderOf({ [name]: content }), name);

/** A store in this thread. `read` imports paths into it, and `load` a file with the given content. */
export function importer(location = ":memory:") {
  const store = new SqlStore(location);
  onTestFinished(() => store.close());
  const read = (paths, { dateOrder = undefined as "dmy" | "mdy" | undefined, ...options } = {}) =>
    importFiles(listFiles([paths].flat()), { store, settings: settingsOf(options), dateOrder });
  return {
    store,
    read,
    load: (content, options = {}) => read(fileOf(content), options),
    report: () => store.report({ probes: false }, 1000),
    turns: async () => (await store.turns({ probes: false, limit: 10_000 })).items.toReversed(),
  };
}

/** The two calls of a turn that finds `send` and `draft` and calls `send`, as bare bodies. */
export function turnBodies(text = "Mail it.", query = "mail") {
  const call = use("send");
  const first = message([...search(["send", "draft"], query), call]);
  const messages = [{ role: "user", content: text }];
  const later = [...messages, { role: "assistant", content: first.content }, { role: "user", content: [result(call)] }];
  return [
    { request: { model: "test-model", tools: TOOLS, messages }, response: first },
    { request: { model: "test-model", tools: TOOLS, messages: later }, response: message([DONE]) },
  ];
}

export const enveloped = ({ request, response }, url = URLS["anthropic.messages"]) => ({
  request: { url, method: "POST", body: request },
  response: { status: 200, body: response },
});

/** What each turn searched for and called. */
export const activity = (turns) =>
  turns.map(({ searches, calls }) => ({
    found: searches.map(({ results }) => results.map(({ name }) => name)),
    called: calls.map(({ name }) => name),
  }));
export const ONE_TURN = [{ found: [["send", "draft"]], called: ["send"] }];

export const skips = ({ skipped }) => skipped.listed.map(({ line, reason }) => [line, reason]);
