import fc from "fast-check";
import { createClock, positionAt } from "../../src/measure/order.js";
import { Interpreter } from "../../src/providers/interpreter.js";
import { routeOf } from "../../src/providers/readers.js";
import { BM25, deferred, message, references, result, search, tool, URLS, use } from "../support/traffic.js";

// Generates the facts of a few interleaved conversations and their labels, as a store would be given them.

export const START = Date.UTC(2026, 0, 10, 22, 40);
const NAMES = ["mail__send", "mail__draft", "chat__send", "chat__list", "clock"];
const name = fc.constantFrom(...NAMES);
const names = fc.uniqueArray(name, { maxLength: 3 });

const step = fc.record({
  found: fc.option(names, { nil: undefined }),
  ownSearch: fc.boolean(),
  calls: fc.array(name, { maxLength: 2 }),
});
const claim = fc.oneof(
  fc.record({
    expected: fc.array(fc.oneof(name, fc.constant("send"), fc.constant(["mail__send", "chat__send"])), {
      maxLength: 2,
    }),
  }),
  fc.record({ missing: fc.tuple(name) }),
  fc.record({ wrong: fc.tuple(name) }),
  fc.constantFrom({}, { confirmed: true }, { wrongArguments: true }),
);
const label = fc.record({
  id: fc.constantFrom("a", "b", "c", "d", "e", "f"),
  target: fc.nat(),
  by: fc.constantFrom("response", "response", "call", "key"),
  source: fc.constantFrom("user", "user", "reviewer", "judge"),
  claim,
  minutes: fc.integer({ min: -5, max: 3000 }),
});

export const histories = fc.record({
  conversations: fc.array(
    fc.record({
      format: fc.constantFrom("messages", "weak ids", "held by the provider"),
      agent: fc.constantFrom("support", "sales"),
      turns: fc.array(fc.array(step, { minLength: 1, maxLength: 3 }), { minLength: 1, maxLength: 3 }),
      pace: fc.constantFrom(0, 1000, 200_000, 2_400_000),
    }),
    { minLength: 1, maxLength: 4 },
  ),
  lost: fc.array(fc.nat(), { maxLength: 2 }),
  labels: fc.array(label, { maxLength: 6 }),
  withdrawn: fc.uniqueArray(fc.constantFrom("a", "b", "c"), { maxLength: 2 }),
});

function anthropic(newId) {
  const tools = [BM25, tool("find"), ...NAMES.map((each) => (each === "clock" ? tool(each) : deferred(each)))];
  const messages: object[] = [];
  let pending: object[] = [];
  return ({ found, ownSearch, calls }, opens, last) => {
    messages.push({
      role: "user",
      content: opens || pending.length === 0 ? [...pending, { type: "text", text: "hi" }] : pending,
    });
    const own = found && ownSearch && !last ? [use("find", { query: "q" }, newId("toolu"))] : [];
    const uses = last && calls.length !== 1 ? [] : calls.map((each) => use(each, {}, newId("toolu")));
    const blocks = [
      ...(found && own.length === 0 ? search(found, "q", newId("srvtoolu")) : []),
      { type: "text", text: "Hello." },
      ...own,
      ...uses,
    ];
    const request = JSON.stringify({ model: "m", tools, messages });
    messages.push({ role: "assistant", content: blocks });
    pending = [...own.map((call) => result(call, references(found))), ...uses.map((call) => result(call))];
    return { url: URLS["anthropic.messages"], request, response: message(blocks, { id: newId("msg") }) };
  };
}

function responses(newId) {
  const definition = (each) => ({ type: "function", name: each, defer_loading: each !== "clock" });
  let previous;
  let pending: object[] = [];
  return ({ found, calls }, opens) => {
    const input = opens || pending.length === 0 ? "hi" : pending;
    const request = JSON.stringify({
      model: "m",
      tools: [{ type: "tool_search" }, ...NAMES.map(definition)],
      input,
      previous_response_id: previous,
    });
    const made = calls.map((each) => ({ type: "function_call", call_id: newId("call"), name: each, arguments: "{}" }));
    const searched = [
      { type: "tool_search_call", id: newId("tsc"), execution: "server", arguments: { paths: found } },
      { type: "tool_search_output", id: newId("tso"), execution: "server", tools: found?.map(definition) },
    ];
    previous = newId("resp");
    pending = made.map(({ call_id }) => ({ type: "function_call_output", call_id, output: "ok" }));
    const response = { id: previous, status: "completed", output: [...(found ? searched : []), ...made] };
    return { url: URLS["openai.responses"], request, response };
  };
}

/** Returns `{ exchange, catalogues }`, `{ label }` and `{ withdraw, position }` facts, in their natural order. */
export function factsOf({ conversations, lost, labels, withdrawn }) {
  const interpreter = new Interpreter({ searchTools: [], keep: () => undefined });
  let count = 0;
  let time = START;
  const clock = createClock(() => time);
  const unique = (prefix) => `${prefix}_01X${String(count++).padStart(12, "0")}`;

  const observed = conversations.flatMap(({ format, agent, turns, pace }, number) => {
    const weak = (prefix) => (prefix === "msg" ? unique(prefix) : `${prefix}_${count++ % 2}`);
    const next =
      format === "held by the provider" ? responses(unique) : anthropic(format === "weak ids" ? weak : unique);
    time = START + number;
    return turns.flatMap((steps, turn) =>
      steps.map((each, index) => {
        const { url, request, response } = next(each, index === 0, index === steps.length - 1);
        const route = routeOf("POST", url);
        time += pace;
        const asked = interpreter.ask(route, request, { agent, key: `key-${(number + turn) % 4}` }, clock());
        return interpreter.conclude(asked, route, { body: response, streamed: false });
      }),
    );
  });

  const all = observed.map(({ exchange }) => exchange);
  const kept = observed.filter((_, index) => !lost.some((number) => number % (2 * observed.length) === index));
  return [
    ...kept.map(({ exchange, lists }) => ({
      exchange: JSON.stringify(exchange),
      catalogues: lists.map(({ catalogue, definitions }) => ({ catalogue, definitions })),
    })),
    ...labels.map(({ id, target, by, source, claim, minutes }) => {
      const { responseId, key, steps, position } = all[target % all.length];
      const reference = by === "key" ? key : by === "call" ? (steps[0]?.id ?? responseId) : responseId;
      return {
        label: { id, reference, source, claim, position: position + positionAt(minutes * 60_000), mayBeRetry: false },
      };
    }),
    ...withdrawn.map((id) => ({ withdraw: id, position: positionAt(START + 10 * 86_400_000) })),
  ];
}
