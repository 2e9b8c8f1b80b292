import fc from "fast-check";
import { describe, expect, it, onTestFinished } from "vitest";
import { positionAt } from "../../src/measure/order.js";
import { SqlStore } from "../../src/store/sql-store.js";
import { factsOf, histories } from "../store/history.js";
import { query, rollupsOf } from "../store/released.js";
import { newSight } from "../support/sight.js";
import { STORES } from "../support/stores.js";
import { DONE, result, use } from "../support/traffic.js";
import { FORMATS, loadFixture } from "./fixtures.js";
import { bytesOf, chatOn, contentsOf, DAY, exchangesIn, figuresOf, MINUTE, worldOn } from "./world.js";

const texts = async (sight) => (await sight.turns()).items.map(({ text }) => text).sort();

function sqlStore(location) {
  const store = new SqlStore(location);
  onTestFinished(() => store.close());
  return store;
}

/** Three turns with labels, all of which say "secret". */
async function secretConversation({ sight, clock }, store, context) {
  return sight.context(context, async () => {
    const chat = chatOn(sight);
    const first = await chat.ask("secret one");
    clock.now += MINUTE;
    const second = await sight.context({ key: "ticket-7" }, () => chat.begin("secret two"));
    await second.end();
    clock.now += MINUTE;
    const third = await chat.ask("No, I meant on chat, secret", "chat");
    await sight.correct(first, { expected: ["secret_tool"] });
    const label = { id: "judged", reference: third, source: "judge", claim: {}, reason: "A secret." };
    await sqlStore(store).label({ ...label, position: positionAt(clock.now), mayBeRetry: false });
    await sight.withdraw("judged");
    return { first, call: second.call.id, key: "ticket-7", last: third, conversation: context.conversation };
  });
}

describe.each(STORES)("erasing on $name", ({ name, create }) => {
  it.each([
    ["conversation", { conversation: "secret-chat" }],
    ["first", { conversation: "secret-chat" }],
    ["first", {}],
    ["call", {}],
    ["key", {}],
    ["last", {}],
  ])("by the %s, with the context %j, leaves the store as if it had never been", async (by, context) => {
    const store = await create();
    const world = worldOn(store);
    const { sight } = world;
    await sight.correct(await chatOn(sight).ask("another's"), { expected: ["chat"] });
    const before = await sight.report();
    const references = await secretConversation(world, store, context);
    const sent = await exchangesIn(store);
    await sight.rebuild();

    expect(await sight.erase(references[by])).toMatchObject({ turns: 3, exchanges: 6, labels: 2, doubtful: [] });
    const check = async () => {
      expect(await sight.report()).toEqual(before);
      expect(JSON.stringify(await contentsOf(store))).not.toMatch(new RegExp(`secret|ticket-7|${references.first}`));
    };
    await check();
    expect((await sqlStore(store).ingest({ exchanges: sent, catalogues: [] })).result).toBe(0);
    expect(await sight.correct(references.first, { expected: ["secret_tool"] })).toMatchObject({ discarded: true });
    await sight.rebuild();
    await check();
  });

  it("takes subagents with it, from either side", async () => {
    const scratch = await create();
    const recorder = worldOn(scratch).sight;
    const [parent, child] = [await chatOn(recorder).ask("secret"), await chatOn(recorder).ask("secret errand")];
    await recorder.flush();
    const exchanges = (await exchangesIn(scratch)).map((json) =>
      JSON.parse(json).id === child ? JSON.stringify({ ...JSON.parse(json), parent }) : json,
    );
    for (const reference of [parent, child]) {
      const store = await create();
      await sqlStore(store).ingest({ exchanges, catalogues: [] });
      expect(await worldOn(store).sight.erase(reference)).toMatchObject({ turns: 2 });
      expect(JSON.stringify(await contentsOf(store))).not.toContain("secret");
    }
  });

  it("turns away what another process still held, in any order, and records what is said afterwards", async () => {
    const [scratch, store] = [await create(), await create()];
    const recorder = worldOn(scratch).sight;
    const chat = chatOn(recorder);
    const first = await chat.ask("secret one");
    for (const words of ["secret two", "secret three"]) await chat.ask(words);
    await recorder.flush();
    const [opener, ...held] = await exchangesIn(scratch);

    const other = sqlStore(store);
    await other.ingest({ exchanges: [opener], catalogues: [] });
    const { sight, clock } = worldOn(store);
    clock.now += MINUTE;
    await sight.erase(first);
    for (const index of [4, 2, 3, 0, 1]) await other.ingest({ exchanges: [held[index]], catalogues: [] });
    expect(await sight.report()).toMatchObject({ turns: 0, signals: { exchanges: 0 } });

    const after = chatOn(sight);
    after.messages.push(...chat.messages);
    await after.ask("afterwards");
    expect(await texts(sight)).toEqual(["afterwards"]);
  });

  it("covers a turn that is under way, and a conversation that has not arrived yet", async () => {
    const store = await create();
    const [{ sight, clock }, slow] = [worldOn(store), worldOn(store).sight];
    const { id, end } = await chatOn(sight).begin("secret");
    clock.now += MINUTE;
    await sight.erase(id);
    expect(await sight.erase("not-yet")).toMatchObject({ turns: 0 });
    clock.now += MINUTE;
    await end();
    await slow.context({ conversation: "not-yet" }, () => chatOn(slow).ask("secret"));
    await slow.flush();
    await sight.context({ conversation: "not-yet" }, () => chatOn(sight).ask("afterwards"));
    expect(await texts(sight)).toEqual(["afterwards"]);
  });

  it("never takes another's conversation for opening with the same words, and says what it left", async () => {
    const { sight, clock } = worldOn(await create());
    const [mine, theirs] = [chatOn(sight), chatOn(sight)];
    for (const chat of [mine, theirs]) await chat.say("hi", [DONE]);
    clock.now += MINUTE;
    const id = await mine.ask("mine");
    await theirs.ask("theirs");
    const { turns, doubtful } = await sight.erase(id);
    expect([turns, doubtful.length]).toEqual([1, 2]);
    expect(await texts(sight)).toEqual(["hi", "hi", "theirs"]);
  });

  it("still takes another's late conversation that opens with the words of an erased one", async () => {
    const store = await create();
    const [{ sight, clock }, slow] = [worldOn(store), worldOn(store)];
    const { id } = await chatOn(sight).say("hi", [DONE]);
    clock.now += 5 * MINUTE;
    await sight.erase(id);
    const theirs = chatOn(slow.sight);
    await theirs.say("hi", [DONE]);
    await theirs.ask("theirs");
    expect(await texts(slow.sight)).toEqual(["hi", "theirs"]);
  });

  it("leaves a label that has moved on to another's turn, without its earlier revision", async () => {
    const store = await create();
    const { sight } = worldOn(store);
    const [mine, theirs] = [await chatOn(sight).ask("mine"), await chatOn(sight).ask("theirs")];
    await sight.correct(mine, { id: "moved", expected: ["secret_tool"] });
    await sight.correct(theirs, { id: "moved", expected: ["chat"] });
    expect(await sight.erase(mine)).toMatchObject({ turns: 1, labels: 0 });
    await sight.rebuild();
    expect((await sight.turns()).items).toMatchObject([{ label: { id: "moved", expected: ["chat"] } }]);
    expect(JSON.stringify(await contentsOf(store))).not.toContain("secret");
  });

  it("leaves the rollups that a rebuild gives, in any history", async () => {
    for (const history of fc.sample(histories, {
      seed: 8,
      numRuns: name === "SQLite" ? 15 : 2,
    })) {
      const location = await create();
      const store = sqlStore(location);
      for (const { exchange, catalogues, label, withdraw, position } of factsOf(history)) {
        if (exchange) await store.ingest({ exchanges: [exchange], catalogues });
        else await (label ? store.label(label) : store.withdraw(withdraw, position));
      }
      const { items } = await store.turns({ limit: 100, probes: false });
      const reference = items[Math.floor(items.length / 2)]?.id ?? "none";
      await store.erase({ reference, compact: false, now: positionAt(Date.now()) });
      const erased = await rollupsOf(location);
      await store.rebuild();
      expect(await rollupsOf(location)).toEqual(erased);
    }
  });

  it("refuses a call id that many turns bear", async () => {
    const { sight } = worldOn(await create());
    for (const words of ["one", "two"]) {
      const [chat, call] = [chatOn(sight), use("mail", {}, "call_0")];
      await chat.say(words, [call]);
      await chat.answer([result(call)]);
    }
    await expect(sight.erase("call_0")).rejects.toThrow("2 turns");
    expect(await texts(sight)).toEqual(["one", "two"]);
  });

  it("takes a turn out of an audit's estimate, as a rebuild would, and its tombstones go with retention", async () => {
    const store = await create();
    const { sight, clock } = worldOn(store);
    const known = await chatOn(sight).ask("known");
    await sight.confirm(known);
    for (const words of ["a", "b", "c"]) await chatOn(sight).ask(words);
    const drawn = await sight.audit(3);
    for (const { id } of drawn) await sight.correct(id, { expected: ["chat"], source: "reviewer" });
    for (const id of [known, drawn[0].id]) await sight.erase(id);
    const report = await sight.report();
    expect(report).toMatchObject({ audit: { known: 0, drawn: 2 }, estimated: { turns: 2 } });
    await sight.rebuild();
    expect(figuresOf(await sight.report())).toEqual(figuresOf(report));

    clock.now += 3 * DAY;
    await sight.prune({ turns: "1d" });
    expect(await contentsOf(store)).not.toHaveProperty("tombstones");
  });
});

describe("a SQLite file and its log", () => {
  const { create } = STORES[0];

  it("hold no byte of what was erased, while other processes have them open", async () => {
    const store = await create();
    const [{ sight }, other] = [worldOn(store), newSight({ store })];
    const ids: string[] = [];
    for (let index = 0; index < 60; index++) ids.push(await chatOn(sight).ask(`words ${index} ${crypto.randomUUID()}`));
    await other.report();
    await sight.correct(ids[30], { expected: ["secret_tool"] });
    // Bodies are compressed, so it is their bytes that must go.
    const [{ body }] = await query(store, `select body from toolsight_exchanges where id = '${ids[30]}'`);
    const traces = () => [body, ids[30], "secret_tool"].map((trace) => bytesOf(store).includes(trace));
    expect(traces()).toEqual([true, true, true]);
    expect(await sight.erase(ids[30])).toMatchObject({ turns: 1, wiped: true });
    expect(traces()).toEqual([false, false, false]);
    expect(await other.report()).toMatchObject({ turns: 59 });
  });

  it("nor of the text that the oldest format kept in the clear", async () => {
    const store = await create();
    const { now } = await loadFixture(FORMATS[0], store);
    expect(bytesOf(store).includes("Tell the team")).toBe(true);
    await newSight({ store, now: () => now }).erase("conversation-1");
    for (const trace of ["Tell the team", "conversation-1"]) expect(bytesOf(store).includes(trace)).toBe(false);
  });

  it("keep none of that text in the pages that the upgrade frees, where pruning would not find it", async () => {
    const store = await create();
    const { now } = await loadFixture(FORMATS[0], store);
    const queries = () => bytesOf(store).toString().split('"query":"').length - 1;
    expect(queries()).toBeGreaterThan(0);
    await newSight({ store, now: () => now }).prune({ text: "0d" });
    expect(queries()).toBe(0);
  });
});

it("takes a conversation's id just as it was given, with any spaces", async () => {
  const sight = newSight();
  for (const conversation of ["ada", "ada ", "ada\n"])
    await sight.context({ conversation }, () => chatOn(sight).ask("Hi."));
  for (const id of ["ada ", "ada\n", "ada"]) expect(await sight.erase(id)).toMatchObject({ turns: 1 });
});

it.each([[undefined], [" "], [7], ["x".repeat(2000)]])("refuses the reference %#", async (reference) => {
  await expect(newSight().erase(reference)).rejects.toThrow("invalid reference");
});
