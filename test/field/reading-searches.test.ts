import { describe, expect, it } from "vitest";
import { FORMATS } from "../clients/formats/index.js";
import { RESPONSES } from "../clients/formats/openai.js";
import { DRAFT, movesOf, namesOf, SEARCH, SEND, TOOLS, toolbox } from "../clients/tools.js";
import { judged, names, onlyTurn, signalsOf } from "../providers/helpers.js";
import { deferredFn, functionCall, namespace, pathSearch, responder, TOOL_SEARCH, user } from "../support/openai.js";
import { newSight } from "../support/sight.js";
import { providerOf } from "./reading-wire.js";

const CALL_TOOL = {
  name: "call_tool",
  description: "Calls a tool by its name.",
  schema: { type: "object", properties: { name: { type: "string" }, arguments: { type: "object" } } },
};
const sum = (ranks) => ranks.reduce((a, b) => a + b, 0);

describe.each(FORMATS)("$name", (format) => {
  it.each([
    { order: "sorted by name", results: namesOf(TOOLS).toSorted(), ranked: 0 },
    { order: "ranked", results: namesOf(TOOLS), ranked: 1 },
  ])("counts results for recall, and gives $ranked rank and look-alike when they are $order", async (search) => {
    const sight = newSight();
    const tools = { ...toolbox(), offered: () => [SEARCH], run: () => ({ tools: search.results }) };
    const chat = providerOf(format).conversation(sight, { tools });
    const id = await chat.turn("Mail them.", movesOf({ queries: ["mail"], call: SEND }));
    expect(await judged(sight, { id }, [SEND.name])).toMatchObject({ recall: "1/1", lookalikes: search.ranked });
    const { labelled, signals } = await sight.report();
    expect([sum(labelled.ranks), sum(signals.calledRanks)]).toEqual([search.ranked, search.ranked]);
  });

  it.each([false, true])(
    "reads a gateway's results from the next request, and its inner call (streamed: %s)",
    async (streamed) => {
      const sight = newSight();
      const tools = {
        offered: () => [{ ...SEARCH, name: "search_tools" }, CALL_TOOL],
        run: ({ name }) => (name === "search_tools" ? { tools: [SEND, DRAFT] } : { done: true }),
      };
      const chat = providerOf(format, { streamed }).conversation(sight, { tools });
      const id = await chat.turn("Mail them.", [{ calls: [{ name: "search_tools", input: { query: "mail" } }] }]);
      expect(await onlyTurn(sight)).toMatchObject({ searches: [], pendingSearches: [{ mode: "custom" }], calls: [] });

      await chat.reply({ calls: [{ name: "call_tool", input: { name: DRAFT.name, arguments: {} } }] });
      await chat.reply({ text: "Done." });
      const { searches, calls } = await onlyTurn(sight);
      expect(searches.map(({ results }) => namesOf(results))).toEqual([[SEND.name, DRAFT.name]]);
      expect(namesOf(calls)).toEqual([DRAFT.name]);
      expect(await signalsOf(sight)).toMatchObject({ callsNotOffered: 0, callsToUnknownTools: 0 });
      expect(await judged(sight, { id }, [SEND.name])).toMatchObject({
        outcome: "wrong_pick",
        recall: "1/1",
        selection: "0/1",
      });
    },
  );
});

describe.each([false, true])(`${RESPONSES.name} (streamed: %s)`, (streamed) => {
  const [crm, shop] = ["crm", "shop"].map((name) => namespace(name, [deferredFn("add"), deferredFn("list")]));
  const start = (sight) => responder(sight, { tools: [TOOL_SEARCH, crm, shop] }, streamed);

  it("pairs hosted searches with null call ids by order, and tells crm.list from shop.list", async () => {
    const sight = newSight();
    const [[first, firstOutput], [second, secondOutput]] = [pathSearch([crm]), pathSearch([shop])];
    const items = [first, second, firstOutput, secondOutput, functionCall("list", { namespace: "shop" })];
    const reply = await start(sight)({ input: [user("List my contacts.")] }, items);
    expect((await onlyTurn(sight)).searches.map(({ results }) => names(results))).toEqual([
      ["crm.add", "crm.list"],
      ["shop.add", "shop.list"],
    ]);
    expect(await judged(sight, reply, ["crm.list"])).toMatchObject({
      outcome: "wrong_pick",
      recall: "1/1",
      selection: "0/1",
    });
  });

  it("counts a whole namespace for recall, with no rank and no look-alike", async () => {
    const sight = newSight();
    const items = [...pathSearch([crm]), functionCall("list", { namespace: "crm" })];
    const reply = await start(sight)({ input: [user("List my contacts.")] }, items);
    expect(await judged(sight, reply, ["crm.list"])).toMatchObject({
      outcome: "correct",
      recall: "1/1",
      lookalikes: 0,
    });
    const { labelled, signals } = await sight.report();
    expect([sum(labelled.ranks), sum(signals.calledRanks)]).toEqual([0, 0]);
  });
});
