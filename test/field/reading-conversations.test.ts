import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { FORMATS } from "../clients/formats/index.js";
import { FORECAST, INVOICE, movesOf, namesOf, SEND } from "../clients/tools.js";
import { signalsOf, turnsOf } from "../providers/helpers.js";
import { newSight } from "../support/sight.js";
import { tempFolder } from "../support/stores.js";
import { providerOf } from "./reading-wire.js";

const WEATHER = movesOf({ queries: ["forecast"], call: FORECAST, answer: "Sunny." });
const BILL = movesOf({ queries: ["invoice"], call: INVOICE, answer: "Ten euros." });
const TWO_TURNS = { exchanges: 6, searches: 2, calls: 2, partialTurns: 0, unansweredSearches: 0 };

const summaryOf = ({ searches, calls, outcome }) => ({
  found: searches.flatMap(({ results }) => namesOf(results)),
  called: namesOf(calls),
  outcome,
});
const turnOf = ({ name }, outcome?) => ({ found: [name], called: [name], outcome });
const summaries = async (sight) => (await turnsOf(sight)).map(summaryOf);

/** Takes one move of each in turn. Returns the id of each one's last reply. */
async function interleave(...threads) {
  const ids = [];
  for (const step of WEATHER.keys()) {
    for (const [index, [reply, moves]] of threads.entries()) ids[index] = await reply(moves[step]);
  }
  return ids;
}

describe.each(FORMATS)("$name", (format) => {
  describe("counts each search and call once", () => {
    it("when history is sent again, and a 529 is retried before every reply", async () => {
      const sight = newSight();
      const chat = providerOf(format).conversation(sight);
      for (const moves of [WEATHER, BILL]) {
        chat.hear("Please look it up.");
        for (const move of moves) await chat.refuse(529).then(() => chat.reply(move));
      }
      expect(await summaries(sight)).toEqual([turnOf(FORECAST), turnOf(INVOICE)]);
      expect(await signalsOf(sight)).toMatchObject({ ...TWO_TURNS, exchanges: 12, failures: { http_529: 6 } });
    });

    it.each([1, 2, 3, 4])("when another process resumes the conversation after %i replies", async (count) => {
      const store = join(tempFolder(), "toolsight.db");
      let sight = newSight({ store });
      const chat = providerOf(format).conversation({ fetch: (inner) => sight.fetch(inner) });
      for (const [index, move] of [...WEATHER, ...BILL].entries()) {
        if (index === count) sight = await sight.close().then(() => newSight({ store }));
        if (index % WEATHER.length === 0) chat.hear("Please look it up.");
        await chat.reply(move);
      }
      expect(await summaries(sight)).toEqual([turnOf(FORECAST), turnOf(INVOICE)]);
      expect(await signalsOf(sight)).toMatchObject(TWO_TURNS);
    });

    it.each(["one toolsight", "two on one store"])("when two layers are wrapped, by %s", async (by) => {
      const store = join(tempFolder(), "toolsight.db");
      const outer = newSight({ store });
      const inner = by === "one toolsight" ? outer : newSight({ store });
      const layers = { fetch: (transport) => outer.fetch(inner.fetch(transport)) };
      const chat = providerOf(format, { streamed: true }).conversation(layers);
      for (const moves of [WEATHER, BILL]) await chat.turn("Please look it up.", moves);
      await inner.flush();
      expect(await summaries(outer)).toEqual([turnOf(FORECAST), turnOf(INVOICE)]);
      expect(await signalsOf(outer)).toMatchObject(TWO_TURNS);
    });
  });

  describe("never mixes the searches, calls and labels", () => {
    it("of two users who both open with hi", async () => {
      const sight = newSight();
      const provider = providerOf(format);
      const [one, other] = [provider.conversation(sight), provider.conversation(sight)];
      for (const chat of [one, other]) chat.hear("hi");
      const [first, second] = await interleave([one.reply, WEATHER], [other.reply, BILL]);
      await sight.confirm(first);
      await sight.correct(second, { expected: [SEND.name] });
      expect(await summaries(sight)).toEqual([turnOf(FORECAST, "correct"), turnOf(INVOICE, "not_retrieved")]);
      expect(await signalsOf(sight)).toMatchObject(TWO_TURNS);
    });

    it("of two subagents with one brief, which name the reply that started them", async () => {
      const sight = newSight();
      const provider = providerOf(format);
      const delegate = { name: "delegate", description: "Starts a subagent.", schema: { type: "object" } };
      const main = provider.conversation(sight, { tools: { offered: () => [delegate], run: () => ({ done: true }) } });
      const subagent = (agent) => {
        const chat = provider.conversation(sight);
        chat.hear("Do your part.");
        return (move) => sight.context({ agent }, () => chat.reply(move));
      };
      const parent = await sight.context({ agent: "main" }, async () => {
        const id = await main.turn("Do both.", [
          { calls: [1, 2].map((part) => ({ name: "delegate", input: { part } })) },
        ]);
        const [, second] = await interleave([subagent("first"), WEATHER], [subagent("second"), BILL]);
        await main.reply({ text: "Both done." });
        await sight.confirm(second);
        return id;
      });
      const [top, ...turns] = await turnsOf(sight);
      expect(summaryOf(top)).toEqual({ found: [], called: ["delegate", "delegate"], outcome: undefined });
      expect(turns.map(summaryOf)).toEqual([turnOf(FORECAST), turnOf(INVOICE, "correct")]);
      expect(turns).toMatchObject([
        { agent: "first", parent },
        { agent: "second", parent },
      ]);
    });
  });
});
