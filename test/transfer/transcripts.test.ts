import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { query } from "@anthropic-ai/claude-agent-sdk";
import { expect, it, onTestFinished } from "vitest";
import { mcpServer, sandbox } from "../claude-code/harness.js";
import { say, scriptedModel, search, use } from "../claude-code/model.js";
import { activity, folderOf, importer, lines, NOON, ONE_TURN, skips, turnBodies } from "./harness.js";
import { Session } from "./sessions.js";

it("reads the whole folder that Claude Code leaves, and passes over the rest of it", async () => {
  const tool = "mcp__cal__create_event";
  const model = await scriptedModel({ "Book it": [[search("create event")], [use(tool)], [say("Booked.")]] });
  const box = sandbox(model.url);
  onTestFinished(() => box.remove());
  onTestFinished(() => model.close());
  const options = box.options({ mcpServers: { cal: mcpServer("cal", { create_event: "Create an event" }) } });
  for await (const message of query({ prompt: "Book it", options })) expect(message).toHaveProperty("type");

  const into = importer();
  const summary = await into.read(box.env.CLAUDE_CONFIG_DIR);
  expect(summary).toMatchObject({ files: { read: 1 }, skipped: { count: 0, listed: [] } });
  expect(summary.files.passedOver).toBeGreaterThan(0);
  expect(activity(await into.turns())).toEqual([{ found: [[tool]], called: [tool] }]);
});

it("takes up a session that has grown, as if it had been read whole", async () => {
  const session = new Session(1, Date.parse(NOON));
  const text = lines([...session.turn(), ...session.turn()]);
  const whole = importer();
  await whole.load(text);
  expect(await whole.turns()).toMatchObject([{ conversation: session.id, at: "2026-03-01T12:00:02.000Z" }, {}]);

  const cut = text.indexOf("tool_result");
  const folder = folderOf({ "session.jsonl": text.slice(0, cut) });
  const into = importer();
  expect(skips(await into.read(folder))).toEqual([[6, expect.stringContaining("still being written")]]);
  appendFileSync(join(folder, "session.jsonl"), text.slice(cut));
  expect(skips(await into.read(folder))).toEqual([]);
  expect((await into.read(folder)).calls.new).toBe(0);
  expect(await into.report()).toEqual(await whole.report());
});

it("names an unusable line, and says nothing of the types of line that it does not know", async () => {
  const session = new Session(1, Date.parse(NOON));
  const broken = { type: "assistant", parentUuid: null, uuid: "broken", sessionId: session.id };
  const summary = await importer().load(lines([{ type: "new-kind" }, ...session.turn(), { type: "other" }, broken]));
  expect(summary.skipped.listed).toMatchObject([{ reason: "this assistant line has no message" }]);
  expect(summary.calls.new).toBe(session.modelCalls);
});

it("does not take a log of requests for a transcript because it has a type and a session", async () => {
  const into = importer();
  await into.load(lines([{}, ...turnBodies()].map((pair) => ({ type: "llm", sessionId: "s", ...pair }))));
  expect(activity(await into.turns())).toEqual(ONE_TURN);
});
