import Anthropic from "@anthropic-ai/sdk";
import { describe, expect, it } from "vitest";
import { ROUTES } from "../../src/support/collector-protocol.js";
import { simulatedJudge, TOOLS } from "../judge/simulated.js";
import { newSight, sample } from "../support/sight.js";
import { STORES } from "../support/stores.js";
import { conversation, message, result, search, tool, use } from "../support/traffic.js";
import { gateway, newToken, serve } from "./helpers.js";

const START = Date.now() - 60_000;
const AGENT = "zoë & 1+1";
const [ADMIN, WRITE, READ] = [newToken(), newToken(), newToken()];
/** A store of its own has no collector to count. */
const UNSHARED = /^toolsight_collector_/;
const failureOf = (work) => work.catch(({ name, message }) => ({ name, message }));

/** Every method, with the same ids and times whatever the store. */
async function useAll(store, token?) {
  let time = START;
  const real = newSight({ store, token, agent: AGENT, captureText: true, now: () => time });
  const unused = new Set(Object.keys(real));
  const sight = new Proxy(real, { get: (target, key) => (unused.delete(String(key)), target[key]) });
  await sight.ready();

  // The label comes first, and each exchange goes in a batch of its own.
  const early = await sight.correct("msg_01LAST0000A4", { wrongArguments: true });
  const ids = [];
  for (const [index, called] of ["mail_send", "notes_add", "mail_send", "notes_add", "mail_send"].entries()) {
    time += 1000;
    const chat = conversation(sight, { tools: TOOLS });
    const call = use(called, {}, `toolu_01CALL0000A${index}`);
    const blocks = [...search([called], "語", `srvtoolu_01FIND000A${index}`), call];
    ids.push((await chat.say(`Use mail_send ${index}`, blocks, { id: `msg_01FIRST000A${index}` })).id);
    await sight.flush();
    await chat.answer([result(call)], undefined, { id: `msg_01LAST0000A${index}` });
    await sight.flush();
  }
  time += 1000;
  const reply = message([use("notes_add", {}, "toolu_01WRAPPED00A")], { id: "msg_01WRAPPED00A" });
  const client = sight.wrap(new Anthropic({ apiKey: "none", fetch: async () => Response.json(reply) }));
  await sight.context({ key: "ticket 7", conversation: "c" }, () => {
    sight.recordSearch({ query: "note", results: ["notes_add"] });
    const messages = [{ role: "user", content: "Use notes_add now" }];
    return client.messages.create({ model: "test-model", max_tokens: 1, tools: [tool("notes_add")], messages });
  });

  time += 1000;
  const receipts = [
    early,
    await sight.correct(ids[0], { expected: [["calendar_create", "nowhere"]], id: "a/b?c" }),
    await sight.confirm(ids[1], { source: "reviewer" }),
    await sight.correct("not yet seen"),
    await sight.withdraw("a/b?c"),
    await sight.withdraw("unknown"),
    await sight.confirm("ticket 7"),
  ];
  const judged = await sight.judge({ client: simulatedJudge, concurrency: 1 });
  const page = await sight.turns({ limit: 2, agent: AGENT });
  const answers = {
    receipts,
    judged,
    pages: [page, await sight.turns({ cursor: page.next }), await sight.turns({ outcome: "not_retrieved" })],
    reports: [await sight.report(), await sight.report({ from: new Date(START + 2500), top: 1, precision: 0.025 })],
    errors: [
      await failureOf(sight.turns({ cursor: "nonsense" })),
      await failureOf(sight.report({ from: "soon" })),
      await failureOf(sight.correct("", {})),
      await failureOf(sight.audit(0)),
    ],
    audited: (await sight.audit(10)).map(({ id }) => id).sort(),
    future: await sight.audit(1, { from: START + 3_600_000 }),
  };
  const upkept = {
    erased: await sight.erase("c").then(({ turns, exchanges, labels }) => ({ turns, exchanges, labels })),
    pruned: await sight.prune({ turns: "30d" }),
    rebuilt: await sight.rebuild(),
  };
  const metrics = await sight.metrics();
  // Only a collector takes one.
  const browsers = token && sight.correctionToken(ids[2]);
  await sight.close();
  const closed = await failureOf(sight.report());
  return { answers: { ...answers, upkept, closed, warnings: sight.warnings }, metrics, browsers, unused };
}

const linesOf = (metrics, pattern) => metrics.split("\n").filter((line) => pattern.test(line));

describe.each(STORES)("two collectors on one $name store", ({ create }) => {
  it("give every method the answers and errors that the store itself gives, and count each thing once", async () => {
    const store = await create();
    const env = { TOOLSIGHT_ADMIN_TOKEN: ADMIN, TOOLSIGHT_WRITE_TOKEN: WRITE, TOOLSIGHT_READ_TOKEN: READ };
    const servers = await Promise.all([serve(store, env), serve(store, env)]);
    // Each route goes to the two in turn.
    const balancer = await gateway("");
    balancer.script = ({ path }) => {
      balancer.target = servers[balancer.seen.filter((each) => each.path === path).length % 2].url;
    };
    const direct = await useAll(await create());
    const remote = await useAll(balancer.url, ADMIN);

    expect([...remote.unused], "methods that useAll must call").toEqual([]);
    expect(remote.answers).toEqual(direct.answers);
    expect(direct.answers).toMatchObject({
      reports: [{ turns: 6, labels: { pending: 1 } }, { turns: 4 }],
      warnings: [],
    });
    expect(direct.answers.receipts.map(({ status }) => status).slice(0, 3)).toEqual(["pending", "joined", "joined"]);
    expect([direct.answers.judged.labelled > 0, direct.answers.audited.length > 0]).toEqual([true, true]);
    expect(direct.answers.errors.map(({ name }) => name)).toEqual(Array(4).fill("InvalidInputError"));

    const gauges = /^toolsight_(?:window_|unjoined|catalogue_tools|store_up)/;
    expect(linesOf(direct.metrics, gauges).length).toBeGreaterThan(2);
    expect(linesOf(remote.metrics, gauges)).toEqual(linesOf(direct.metrics, gauges));

    const headers = { authorization: `Bearer ${READ}` };
    const scrapes = await Promise.all(
      servers.map(async ({ url }) => (await fetch(`${url}/metrics`, { headers })).text()),
    );
    for (const scrape of scrapes) expect(sample(scrape, "toolsight_exchanges_total")).toBeGreaterThanOrEqual(5);
    const everywhere = [remote.metrics, ...scrapes].join("\n");
    const counters = [...direct.metrics.matchAll(/^# TYPE (\w+) counter$/gm)].map(([, name]) => name);
    const totals = (text) =>
      Object.fromEntries(counters.filter((name) => !UNSHARED.test(name)).map((name) => [name, sample(text, name)]));
    expect(totals(everywhere)).toEqual(totals(direct.metrics));
    expect(totals(everywhere)).toMatchObject({ toolsight_exchanges_total: 11, toolsight_seen_calls_total: 11 });
    expect(balancer.seen.filter(({ path }) => path === ROUTES.catalogues).length).toBeGreaterThan(1);

    const corrected = await fetch(`${servers[1].url}/v1/corrections`, {
      method: "POST",
      headers: { "content-type": "application/json", authorization: `Bearer ${remote.browsers}` },
      body: "{}",
    });
    expect(await corrected.json()).toEqual({ status: "received" });
  });
});
