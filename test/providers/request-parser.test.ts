import { setTimeout } from "node:timers";
import fc from "fast-check";
import { afterEach, describe, expect, it, vi } from "vitest";
import { anthropicMessages as reader } from "../../src/providers/anthropic.js";
import { bedrockConverse } from "../../src/providers/bedrock-converse.js";
import { RequestParser } from "../../src/providers/request-parser.js";
import { ToolList } from "../../src/providers/tool-list.js";
import { complete } from "../../src/providers/work.js";

vi.mock("node:timers", { spy: true });

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const tool = (name, description = "") => ({ name, description, input_schema: { type: "object" } });
const said = (index, length = 2000) => ({ role: "user", content: `${index} ${"word ".repeat(length / 5)}` });
const read = (parser, body) => complete(parser.parse(reader, JSON.stringify(body)));

/** How many characters `work` has parsed. */
function parsedBy(work) {
  const spy = vi.spyOn(JSON, "parse");
  work();
  const total = spy.mock.calls.reduce((sum, [text]) => sum + text.length, 0);
  spy.mockRestore();
  return total;
}

function heapAfter(work) {
  const used = () => (globalThis.gc(), process.memoryUsage().heapUsed);
  const before = used();
  const kept = work();
  return { bytes: used() - before, kept };
}

afterEach(() => vi.restoreAllMocks());

describe("a request", () => {
  const awkward = fc.constantFrom('"', "\\", '\\"', "],", "},{", '"tools":[', '"messages":[', "中", "\n", "a");
  const text = fc.array(awkward, { maxLength: 4 }).map((parts) => parts.join(""));
  const tools = fc.array(
    fc.oneof(
      { weight: 8, arbitrary: fc.tuple(fc.constantFrom("a", "b", "c"), text).map((parts) => tool(...parts)) },
      { weight: 1, arbitrary: fc.constantFrom(null, 7, [], "tools") },
    ),
    { maxLength: 3 },
  );
  const message = fc.oneof(
    text.map((content) => ({ role: "user", content })),
    tools.map((list) => ({ role: "user", tools: list, messages: [1] })),
    fc.constantFrom(said(1, 20_000), said(2, 20_000)),
  );
  const change = fc.record({
    tools: fc.option(tools, { nil: undefined }),
    added: fc.array(message, { maxLength: 3 }),
    edited: fc.option(fc.tuple(fc.nat(), message), { freq: 2 }),
    keys: fc.shuffledSubarray(["tools", "messages", "metadata"], { minLength: 3 }),
    indent: fc.constantFrom(0, 0, 0, 1),
  });

  it("reads as if it were parsed whole, whatever came before it", () => {
    fc.assert(
      fc.property(fc.array(change, { maxLength: 10, size: "max" }), (changes) => {
        const parser = new RequestParser();
        const messages = [said(0, 40_000)];
        for (const { tools: list, added, edited, keys, indent } of changes) {
          messages.push(...added);
          if (edited) messages[edited[0] % messages.length] = edited[1];
          const parts = { tools: list, messages, metadata: { messages: [], tools: [tool("a")] } };
          const body = JSON.stringify(Object.fromEntries(keys.map((key) => [key, parts[key]])), null, indent);
          const parsed = complete(parser.parse(reader, body));
          const offers = reader.readTools((list ?? []).filter((each) => each?.name));
          expect(parsed.list.catalogue).toEqual(new ToolList(offers, "request").catalogue);
          expect(JSON.stringify({ ...parsed.body, tools: 0 })).toBe(JSON.stringify({ ...JSON.parse(body), tools: 0 }));
        }
      }),
      { seed: 7, numRuns: 150 },
    );
  });

  it("is unreadable wherever it is cut off, and spoils nothing for the next", () => {
    const body = JSON.stringify({ tools: [tool("a", '\\"]'), tool("b")], messages: [said(0, 10)] });
    const parser = new RequestParser();
    const outcomes = times(body.length, (end) => complete(parser.parse(reader, body.slice(0, end))));
    expect(new Set(outcomes)).toEqual(new Set([undefined]));
    expect(complete(parser.parse(reader, body)).list.catalogue.tools).toHaveLength(2);
  });

  it.each([
    ["spelt with an escape", '{"\\u0074ools":[{"name":"a"}]}'],
    ["given twice", '{"tools":[{"name":"b"}],"tools":[{"name":"a"}]}'],
  ])("has its tools read though their key is %s", (_how, body) => {
    expect(complete(new RequestParser().parse(reader, body)).list.catalogue.tools).toMatchObject([{ name: "a" }]);
  });
});

describe("a list of tools", () => {
  const catalogue = (tag = "") => times(300, (index) => tool(`tool_${index}`, `${tag} ${"word ".repeat(40)}`));

  it("is not parsed again, nor are twenty that take turns", () => {
    const parser = new RequestParser();
    const variants = times(20, (index) => catalogue().with(280 + index, tool("late", `tenant ${index}`)));
    const lists = variants.map((tools) => read(parser, { tools }).list);
    const again = [];
    expect(parsedBy(() => again.push(...variants.map((tools) => read(parser, { tools }).list)))).toBeLessThan(500);
    expect(again.map((list) => lists.indexOf(list))).toEqual(times(20, (index) => index));
  });

  it("is told from its twin by one letter, wherever that is, after it has come many times", () => {
    const parser = new RequestParser();
    const [known] = times(3, () => read(parser, { tools: catalogue() }).list);
    for (const place of [0, 1, 63, 64, 65, 127, 200, 255, 256, 299]) {
      const tools = catalogue();
      tools[place].description = tools[place].description.replace("word", "ward");
      const expected = new ToolList(reader.readTools(tools), "request").catalogue;
      for (const { list } of times(3, () => read(parser, { tools }))) expect(list.catalogue).toEqual(expected);
      expect(read(parser, { tools: catalogue() }).list).toBe(known);
    }
  });

  it.each([63, 64, 128, 299])("is told from its first %i tools", (count) => {
    const parser = new RequestParser();
    const lengths = [300, 300, count, count, count, 300, count];
    const found = lengths.map((length) => read(parser, { tools: catalogue().slice(0, length) }));
    expect(found.map(({ list }) => list.catalogue.tools.length)).toEqual(lengths);
  });

  it("has only its new tools parsed after an edit or a shuffle", () => {
    const parser = new RequestParser();
    read(parser, { tools: catalogue() });
    expect(parsedBy(() => read(parser, { tools: catalogue().with(3, tool("new")).reverse() }))).toBeLessThan(1000);
  });

  it("is recognised with Python's spaces, and under Bedrock's key", () => {
    const parser = new RequestParser();
    const specs = catalogue().map((toolSpec) => JSON.stringify({ toolSpec }));
    const body = `{"messages": [], "toolConfig": {"tools": [${specs.join(", ")}]}}`;
    expect(complete(parser.parse(bedrockConverse, body)).list.catalogue.tools).toHaveLength(300);
    expect(parsedBy(() => complete(parser.parse(bedrockConverse, body)))).toBeLessThan(100);
  });

  it("is read with pauses when it is new, and with none when it is known", () => {
    const parser = new RequestParser();
    const pauses = () => [...parser.parse(reader, JSON.stringify({ tools: catalogue() }))].length;
    expect(pauses()).toBeGreaterThan(5);
    expect(pauses()).toBe(0);
  });

  it("is given more room only once lists that were forgotten come again", () => {
    const parser = new RequestParser();
    const bodies = times(4, (index) => JSON.stringify({ tools: [tool("big", `${index}`.repeat(7_000_000))] }));
    const round = () => bodies.map((body) => complete(parser.parse(reader, body)).list);
    const [first, second, third] = [round(), round(), round()];
    expect(second[0]).not.toBe(first[0]);
    expect(third.map((list) => second.indexOf(list))).toEqual([0, 1, 2, 3]);
  });

  it("shares with its twins the second copy of their text", () => {
    const tools = times(2000, (index) => tool(`tool_${index}`, "word ".repeat(200)));
    const bodies = times(5, (index) => JSON.stringify({ tools: tools.with(1990, tool(`late_${index}`)) }));
    const parser = new RequestParser();
    const round = () => bodies.map((body) => complete(parser.parse(reader, body)).list);
    const first = round();
    const { bytes, kept } = heapAfter(round);
    expect(bytes).toBeLessThan(2 * bodies[0].length);
    expect([...kept, ...round()].map((list) => first.indexOf(list))).toEqual([0, 1, 2, 3, 4, 0, 1, 2, 3, 4]);
  });

  it("keeps no request alive", () => {
    const { bytes } = heapAfter(() => {
      const parser = new RequestParser();
      for (let index = 0; index < 50; index++) {
        read(parser, { tools: [tool(`tool_${index}`, "word ".repeat(9))], messages: [said(index, 1_000_000)] });
      }
      return parser;
    });
    expect(bytes).toBeLessThan(5_000_000);
  });
});

describe("a long history", () => {
  const history = (conversation) => times(50, (index) => said(`${conversation} ${index}`));
  const send = (parser, messages) => read(parser, { tools: [tool("a")], messages });

  it("has only its new and edited messages parsed, once it has come twice", () => {
    const parser = new RequestParser();
    for (const name of "abab") send(parser, history(name));
    const next = [...history("a").with(45, said("edited")), said("new")];
    expect(parsedBy(() => send(parser, next))).toBeLessThan(7000);
  });

  it("reads as it was sent after any edits, cuts and insertions", () => {
    const change = fc.tuple(fc.nat(100), fc.constantFrom(0, 1, 31, 32, 33), fc.constantFrom(0, 1, 32));
    const same = (changes) => {
      const parser = new RequestParser();
      const messages = times(96, (index) => said(index));
      for (const [at, removed, added] of [[0, 0, 0], [0, 0, 0], ...changes]) {
        // The opening stays, by which the conversation is known.
        messages.splice(33 + at, removed, ...times(added, (index) => said(`${at} ${index}`)));
        expect(send(parser, messages).body.messages).toEqual(messages);
      }
    };
    fc.assert(fc.property(fc.array(change, { maxLength: 6 }), same), { seed: 7, numRuns: 50 });
  });

  it("is forgotten after a minute without a call", () => {
    const parser = new RequestParser();
    for (const name of "aa") send(parser, history(name));
    vi.spyOn(performance, "now").mockReturnValue(performance.now() + 60_000);
    expect(parsedBy(() => send(parser, history("a")))).toBeGreaterThan(100_000);
  });

  it("is forgotten though no other call comes", () => {
    const parser = new RequestParser();
    for (const name of "aa") send(parser, history(name));
    const [sweep] = vi.mocked(setTimeout).mock.lastCall;
    const clock = vi.spyOn(performance, "now").mockReturnValue(performance.now() + 60_000);
    sweep();
    clock.mockRestore();
    expect(parsedBy(() => send(parser, history("a")))).toBeGreaterThan(100_000);
  });

  it("has only its new messages parsed as it grows to many times its length", () => {
    const parser = new RequestParser();
    const messages = history("a");
    for (const _ of "aa") send(parser, messages);
    const parsed = times(40, (index) => parsedBy(() => send(parser, messages.push(said(index, 10_000)) && messages)));
    expect(Math.max(...parsed)).toBeLessThan(21_000);
  });

  describe("that there is no room for", () => {
    /** Sends one conversation a second, and gives the names of those that were parsed whole. */
    function parsedOf(parser, names, clock) {
      const isParsed = (name) => {
        clock.mockReturnValue(performance.now() + 1000);
        return parsedBy(() => send(parser, [said(name, 6_000_000), said("last")])) > 1000;
      };
      return names.split("").filter(isParsed).join("");
    }

    it("is parsed whole, and takes the place of none that comes as often", () => {
      const [parser, clock] = [new RequestParser(), vi.spyOn(performance, "now").mockReturnValue(0)];
      expect(parsedOf(parser, "abcabc", clock)).toBe("abcabc");
      expect(parsedOf(parser, "abcabc", clock)).toBe("cc");
    });

    it("takes the place of one that has gone quiet", () => {
      const [parser, clock] = [new RequestParser(), vi.spyOn(performance, "now").mockReturnValue(0)];
      parsedOf(parser, `aabb${"c".repeat(8)}`, clock);
      expect(parsedOf(parser, "cb", clock)).toBe("");
    });
  });
});
