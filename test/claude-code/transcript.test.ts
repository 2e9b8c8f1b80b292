/** Transcripts written here, in the forms that earlier versions of Claude Code used. */
import { randomUUID } from "node:crypto";
import { describe, expect, it } from "vitest";
import { isTranscriptLine, Transcript } from "../../src/providers/claude-code/transcript.ts";
import { Memory } from "../../src/providers/memory.ts";
import { importingSight, outcomeIf, outline, turnsOf } from "./helpers.ts";
import { say, search, use } from "./model.ts";

const [CREATE, SEND] = ["mcp__cal__create_event", "mcp__mail__send"];
const START = Date.UTC(2026, 2, 1);
const newTranscript = () => new Transcript(new Memory({ searchTools: [], keep: () => undefined }), { agent: "a" });

/** Writes lines, each the child of the one before. Several writers can share `lines`. */
function writer(lines = [], shared = {}) {
  let parentUuid = null;
  const add = (type, fields) => {
    const timestamp = new Date(START + 1000 * lines.length).toISOString();
    const line = { type, parentUuid, uuid: randomUUID(), sessionId: "s1", timestamp, ...shared, ...fields };
    lines.push(line);
    parentUuid = line.uuid;
    return line;
  };
  const user = (content, more = {}) => add("user", { message: { role: "user", content }, ...more });
  const reply = (...blocks) => {
    const message = { id: `msg_${use("").id}`, model: "m", usage: { input_tokens: 10, output_tokens: 5 } };
    const stop_reason = blocks.some(({ id }) => id) ? "tool_use" : "end_turn";
    return blocks.map((block) => add("assistant", { message: { ...message, stop_reason, content: [block] } })).at(-1);
  };
  const result = ({ id }, content, more = {}) => user([{ type: "tool_result", tool_use_id: id, content, ...more }]);
  const run = (call, content: any = "done", more = {}) => {
    reply(say("On it."), call);
    return result(call, content, more);
  };
  const find = (query, ...names) =>
    run(search(query), names.length > 0 ? names.map((tool_name) => ({ type: "tool_reference", tool_name })) : "None");
  const defer = (...addedNames) => add("attachment", { attachment: { type: "deferred_tools_delta", addedNames } });
  const book = (text) => {
    user(text);
    find("calendar", CREATE);
    run(use(CREATE));
    return reply(say("Booked."));
  };
  const chat = (text, more = {}) => {
    user(text, more);
    return reply(say("Well."));
  };
  return { lines, add, user, reply, result, run, find, defer, book, chat };
}

async function loaded(...files) {
  const sight = importingSight();
  await sight.load(...files);
  return sight;
}

describe("a transcript", () => {
  it("keeps its times and its session", async () => {
    const file = writer();
    file.book("Book it");
    const [turn] = await turnsOf(await loaded(file.lines));
    expect(turn).toMatchObject({ at: new Date(START).toISOString(), conversation: "s1", usage: { output: 15 } });
  });

  it.each([
    ["a meta message", "Read this skill.", { isMeta: true }],
    ["a summary", "What went before.", { isCompactSummary: true }],
    ["a task's notice", "<task-notification>done</task-notification>", {}],
    ["a reminder", "<system-reminder>Mind the time.</system-reminder>", {}],
    ["an interruption", [say("[Request interrupted by user]")], {}],
    ["a shell command", "<bash-input>ls</bash-input>", {}],
  ])("opens no turn at %s", async (_, content, more) => {
    const file = writer();
    file.chat("Hi");
    file.user(content, more);
    file.run(use("Read"));
    expect(outline(await turnsOf(await loaded(file.lines)))).toEqual([["Hi", "Read"]]);
  });

  it("opens one at a command that reaches the model, an image, and a prompt after an interruption", async () => {
    const file = writer();
    file.chat("<command-name>/review</command-name>");
    file.user("<command-name>/cost</command-name>");
    file.user("<local-command-stdout>$1</local-command-stdout>");
    file.reply(say("Still reviewing."));
    file.user([{ type: "image" }]);
    file.find("calendar", CREATE);
    file.user([say("[Request interrupted by user for tool use]")]);
    file.chat("<system-reminder>Mind.</system-reminder>\nNo, stop");
    expect(outline(await turnsOf(await loaded(file.lines)))).toEqual([
      ["<command-name>/review</command-name>"],
      ["", "calendar → create_event"],
      ["No, stop"],
    ]);
  });

  it("blames no search for a tool that an older version never lists", async () => {
    const file = writer();
    file.defer(CREATE, SEND);
    file.user("Look");
    file.run(use("Read"));
    file.run(use("Nope"), "<tool_use_error>Error: No such tool available: Nope</tool_use_error>", { is_error: true });
    file.run(use(SEND), "<tool_use_error>InputValidationError: to is missing</tool_use_error>", { is_error: true });
    file.chat("Next");
    const sight = await loaded(file.lines);
    expect(await outcomeIf(sight, "Next", ["Grep"])).toBe("unknown");
    expect(await outcomeIf(sight, "Next", ["Read"])).toBe("no_pick");
    expect(await outcomeIf(sight, "Next", [CREATE])).toBe("never_searched");
    expect((await turnsOf(sight))[0].calls.at(-1)).toMatchObject({ invalidArguments: true, failed: true });
  });

  it("measures recall where searches are made and the deferred tools never named", async () => {
    const file = writer();
    file.book("Book it");
    const sight = await loaded(file.lines);
    expect(await outcomeIf(sight, "Book it", [SEND])).toBe("not_retrieved");
    expect(await outcomeIf(sight, "Book it", ["Grep"])).toBe("wrong_pick");
  });

  it("takes the deferred tools from a message that lists them", async () => {
    const file = writer();
    file.user(`<available-deferred-tools>\n${CREATE}\n${SEND}\n</available-deferred-tools>`);
    file.chat("Mail it");
    const sight = await loaded(file.lines);
    expect(outline(await turnsOf(sight))).toEqual([["Mail it"]]);
    expect(await outcomeIf(sight, "Mail it", [SEND])).toBe("never_searched");
  });

  it("forgets what an abandoned branch loaded", async () => {
    const file = writer();
    file.defer(CREATE, SEND);
    const { uuid: parentUuid } = file.chat("Hi");
    file.book("Book it");
    file.chat("Same branch");
    file.chat("Rewound", { parentUuid });
    const sight = await loaded(file.lines);
    expect(await outcomeIf(sight, "Same branch", [CREATE])).toBe("no_pick");
    expect(await outcomeIf(sight, "Rewound", [CREATE])).toBe("never_searched");
  });

  it("keeps at hand, after a compaction in mid-turn, only what the kept messages loaded", async () => {
    const file = writer();
    file.defer(CREATE, SEND);
    file.user("Book it");
    file.find("calendar", CREATE);
    const compactMetadata = { preservedMessages: { uuids: [file.find("mail", SEND).uuid] } };
    file.add("system", { subtype: "compact_boundary", parentUuid: null, compactMetadata });
    file.user("What went before.", { isCompactSummary: true });
    file.run(use(SEND));
    file.chat("Next");
    const sight = await loaded(file.lines);
    expect(outline(await turnsOf(sight))[0]).toEqual(["Book it", "calendar → create_event", "mail → send", "send"]);
    expect(await outcomeIf(sight, "Next", [CREATE])).toBe("never_searched");
    expect(await outcomeIf(sight, "Next", [SEND])).toBe("no_pick");
  });

  it("cannot tell what is loaded when it goes on from another file", async () => {
    const file = writer();
    file.user("Go on", { parentUuid: randomUUID() });
    file.defer(CREATE);
    file.reply(say("Well."));
    expect(await outcomeIf(await loaded(file.lines), "Go on", [CREATE])).toBe("unknown");
  });

  it("keeps apart subagents that interleave in the session's own file", async () => {
    const main = writer();
    const [left, right] = [0, 1].map(() => writer(main.lines, { isSidechain: true }));
    main.user("Ask around");
    const { message } = main.reply(use("Task"), use("Task"));
    left.user("Left");
    right.user("Right");
    left.find("calendar", CREATE);
    right.find("mail", SEND);
    left.run(use(CREATE));
    const turns = await turnsOf(await loaded(main.lines));
    expect(outline(turns)).toEqual([
      ["Ask around", "Task", "Task"],
      ["Left", "calendar → create_event", "create_event"],
      ["Right", "mail → send"],
    ]);
    expect(turns.map(({ parent }) => parent)).toEqual([undefined, message.id, message.id]);
  });

  it("makes no turn of a subagent that only warms the cache", async () => {
    const [warm, real] = ["a1", "a2"].map((agentId) => writer([], { isSidechain: true, agentId }));
    warm.chat("Warmup");
    real.chat("Look around");
    expect(await turnsOf(await loaded(warm.lines, real.lines))).toMatchObject([{ text: "Look around", parent: "s1" }]);
  });

  it("counts a call through an MCP gateway as its inner tool", async () => {
    const file = writer();
    file.user("Book it");
    file.run(use("mcp__hub__search_tools", { query: "calendar" }), '[{"name":"create_event"}]');
    file.run(use("mcp__hub__call_tool", { name: "create_event", arguments: {} }));
    expect(outline(await turnsOf(await loaded(file.lines)))).toEqual([
      ["Book it", "calendar → create_event", "create_event"],
    ]);
  });

  it("gives the same turns wherever an earlier import found it cut off", async () => {
    const file = writer();
    file.defer(CREATE, SEND);
    file.book("Book it");
    file.chat("Thanks");
    const whole = await turnsOf(await loaded(file.lines));
    for (let cut = 1; cut < file.lines.length; cut++) {
      expect(await turnsOf(await loaded(file.lines.slice(0, cut), file.lines))).toEqual(whole);
    }
  });

  it("counts once the lines that it or a resumed session repeats", async () => {
    const file = writer();
    file.book("Book it");
    const first = [...file.lines];
    file.chat("Thanks");
    const resumed = [...first, ...file.lines].map((line) => ({ ...line, sessionId: "s2" }));
    expect(outline(await turnsOf(await loaded(first, resumed)))).toEqual([
      ["Book it", "calendar → create_event", "create_event"],
      ["Thanks"],
    ]);
  });

  it.each([
    ['API Error: 529 {"type":"error"}', {}, ["http_529"]],
    ["Prompt is too long", { error: "invalid_request" }, ["http_400"]],
    ["API Error: Connection error.", { error: "unknown" }, ["network"]],
    ["API Error: Request timed out.", {}, ["aborted"]],
    ["No response requested.", { isApiErrorMessage: false }, []],
  ])("reads the synthetic reply %s", (text, more, causes) => {
    const file = writer();
    file.user("Hi");
    const message = { id: randomUUID(), model: "<synthetic>", content: [say(text)] };
    file.add("assistant", { message, isApiErrorMessage: true, ...more });
    const transcript = newTranscript();
    const observations = [...file.lines.flatMap((line) => transcript.add(line)), ...transcript.end()];
    expect(observations.map(({ exchange }) => exchange.failure)).toEqual(causes);
  });

  it("says why a line is unusable, and reads on", () => {
    const file = writer();
    file.chat("Hi");
    const [prompt, reply] = file.lines;
    const transcript = newTranscript();
    transcript.add(prompt);
    expect(() => transcript.add({ ...reply, timestamp: "yesterday" })).toThrow("no valid timestamp");
    expect(() => transcript.add({ ...reply, message: null })).toThrow("has no message");
    transcript.add(reply);
    expect(transcript.end()).toMatchObject([{ exchange: { id: reply.message.id, opens: true } }]);
  });

  it("is told from other JSON Lines", () => {
    const own = [
      { type: "summary", summary: "A talk", leafUuid: "u" },
      { type: "queue-operation", sessionId: "s" },
    ];
    const others = [{ request: {}, response: {} }, { reference: "msg_1", expected: [] }, { type: "user" }];
    expect([...own, ...others].map(isTranscriptLine)).toEqual([true, true, false, false, false]);
  });
});
