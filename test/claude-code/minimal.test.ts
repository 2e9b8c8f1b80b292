/** Sessions with no more than the commonly known fields: no list of tools, no times, and ids that only count. */
import { describe, expect, it } from "vitest";
import { importingSight, outcomeIf, outline, turnsOf } from "./helpers.ts";
import { say, search, use } from "./model.ts";

const [CREATE, SEND] = ["mcp__cal__create_event", "mcp__mail__send"];

const user = (content, more = {}) => ({ type: "user", message: { role: "user", content }, ...more });
const reply = (block, id = `msg_${use("").id}`) => ({ type: "assistant", message: { id, content: [block] } });
const result = ({ id }, content, more = {}) => user([{ type: "tool_result", tool_use_id: id, content }], more);
const run = (call, content: any = "done", more = {}) => [reply(call), result(call, content, more)];
const reference = (tool_name) => [{ type: "tool_reference", tool_name }];
const find = (more = {}) => run(search("calendar"), reference(CREATE), more);
const booking = (more = {}) => [user("Book it"), ...find(more), ...run(use(CREATE)), reply(say("Booked."))];
const BOOKED = ["Book it", "calendar → create_event", "create_event"];

const SOURCES = {
  transcript: (sight, messages, sessionId = "s") =>
    sight.load(messages.map((line, index) => ({ ...line, sessionId, uuid: `u${index}` }))),
  stream: async (sight, messages, session_id = "s") => {
    const source = (async function* () {
      yield* messages.map((message, index) => ({ ...message, session_id, uuid: `u${index}` }));
    })();
    const running = sight.wrap(source);
    while (!(await running.next()).done);
  },
};

async function read(source, messages) {
  const sight = importingSight();
  await source(sight, messages);
  return sight;
}

describe.each(Object.entries(SOURCES))("a minimal %s", (_, source) => {
  it("tells a miss from a hit and from a tool at hand", async () => {
    const sight = await read(source, [...booking(), user("Again"), reply(say("No."))]);
    expect(outline(await turnsOf(sight))).toEqual([BOOKED, ["Again"]]);
    expect(await outcomeIf(sight, "Book it", [CREATE])).toBe("correct");
    expect(await outcomeIf(sight, "Book it", [SEND])).toBe("not_retrieved");
    expect(await outcomeIf(sight, "Again", [CREATE])).toBe("no_pick");
    expect(await outcomeIf(sight, "Again", [SEND])).toBe("never_searched");
  });

  it("counts a miss where the first search is not in the turn's first reply", async () => {
    const sight = await read(source, [user("Book it"), ...run(use("Read")), ...find(), reply(say("No."))]);
    expect(await outcomeIf(sight, "Book it", [SEND])).toBe("not_retrieved");
  });

  it("keeps apart sessions whose ids are the same counters", async () => {
    const sight = importingSight();
    for (const session of ["a", "b"]) await source(sight, [user(session), reply(say("Well."), "msg_1")], session);
    expect(
      outline(await turnsOf(sight))
        .flat()
        .sort(),
    ).toEqual(["a", "b"]);
  });

  it("keeps at hand what a search found, though each block has an id of its own", async () => {
    const [searching, reading] = [search("calendar"), use("Read")];
    const answers = [result(searching, reference(CREATE)), result(reading, "done")];
    const first = [user("Book it"), reply(searching), reply(reading), ...answers, reply(say("Shall I?"))];
    const sight = await read(source, [...first, user("Yes"), reply(say("No."))]);
    expect(outline(await turnsOf(sight))[0]).toEqual(["Book it", "calendar → create_event", "Read"]);
    expect(await outcomeIf(sight, "Yes", [CREATE])).toBe("no_pick");
  });
});

describe("a stream whose init says too little", () => {
  it.each([
    ["lacks the search tool", ["Bash", CREATE, SEND], undefined],
    ["lists no tool", [], undefined],
    ["comes before the servers' tools", ["ToolSearch", "Bash", "WebFetch"], 40],
    ["lists the search tool alone", ["ToolSearch"], 40],
    ["lacks what a search finds", ["ToolSearch", "Bash"], undefined],
  ])("gives hits and misses when it %s", async (_, tools, total_deferred_tools) => {
    const details = { tool_use_result: { total_deferred_tools } };
    const sight = await read(SOURCES.stream, [{ type: "system", subtype: "init", tools }, ...booking(details)]);
    expect(await outcomeIf(sight, "Book it", [CREATE, SEND])).toBe("not_retrieved");
    expect((await sight.report()).labelled.retrievalRecall).toMatchObject({ hits: 1, total: 2 });
  });
});

it("reads a stream whose messages have no ids at all", async () => {
  const sight = importingSight();
  const messages = booking().map(({ type, message }) => ({ type, message: { content: message.content } }));
  for await (const _ of sight.wrap(
    (async function* () {
      yield* messages;
    })(),
  ));
  expect(outline(await turnsOf(sight))).toEqual([BOOKED]);
});
