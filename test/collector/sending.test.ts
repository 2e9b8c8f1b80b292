import { execFile } from "node:child_process";
import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { context, createContextKey } from "@opentelemetry/api";
import { describe, expect, it, onTestFinished } from "vitest";
import { insideOf } from "../../src/api/inside.js";
import { settingsOf } from "../../src/api/options.js";
import { createApp } from "../../src/server/app.js";
import { listen } from "../../src/server/listen.js";
import { RemoteStore } from "../../src/store/remote/remote-store.js";
import { ROUTES } from "../../src/support/collector-protocol.js";
import { PARENT, sendTurn, startSdk, under } from "../otel/sdk.js";
import { newBuiltSight, newSight, sample } from "../support/sight.js";
import { STORES } from "../support/stores.js";
import { tool, turn } from "../support/traffic.js";
import { collector, dropped, gateway } from "./helpers.js";

const many = (count) =>
  Array.from({ length: count }, (_, index) => tool(`t${index}`, { description: "é".repeat(300) }));
const definitionsIn = (seen) => seen.flatMap(({ body }) => (body && JSON.parse(body).definitions) || []);
const hasExchanges = (body) => body.includes('"exchanges"');

async function setUp(options = {}) {
  const behind = await collector(options);
  const gate = await gateway(behind.url);
  const sight = newSight({ store: gate.url });
  await sight.ready();
  return { sight, gate, behind: behind.sight };
}

describe.each(STORES)("catalogues, on $name,", ({ create }) => {
  it("are sent once, then only what changed, and not again after a restart", async () => {
    const { sight, gate, behind } = await setUp({ store: await create() });
    const tools = many(1200);
    const sent = async (from, list) => {
      gate.seen.length = 0;
      await turn(from, { tools: list, calls: ["t1"] });
      await from.flush();
      return [...gate.seen];
    };
    const first = definitionsIn(await sent(sight, tools));
    expect(first).toHaveLength(1200);

    const { connections } = gate;
    const known = await sent(sight, tools);
    expect(known.map(({ path }) => path)).toEqual([ROUTES.batches]);
    expect(Buffer.byteLength(known[0].body) / 2).toBeLessThan(2000);

    const edited = tools.with(700, tool("t700", { description: "New." }));
    expect(definitionsIn(await sent(sight, edited))).toMatchObject([[expect.any(String), { description: "New." }]]);
    expect(gate.connections).toBe(connections);
    expect(definitionsIn(await sent(newSight({ store: gate.url }), edited))).toEqual([]);
    expect(gate.seen.map(({ path }) => path)).not.toContain(ROUTES.catalogues);

    expect(await behind.report()).toMatchObject({ turns: 4, catalogues: [{ tools: 1200, changes: 1 }] });
    const hashes = first.map(([hash]) => hash);
    expect(await insideOf(behind).run("lackingDefinitions", hashes)).toEqual([]);
  });

  it("reach a store in a worker thread whole", async () => {
    const sight = newBuiltSight({ store: await create(), captureText: true });
    for (const tools of [many(1200), many(1201)]) await turn(sight, { tools, text: "t1200", calls: ["t1200"] });
    const prompts = [];
    await sight.judge({ client: (prompt) => (prompts.push(prompt), "{}") });
    expect((await sight.report()).catalogues).toMatchObject([{ tools: 1201, changes: 1 }]);
    expect(prompts.join("")).toContain("é".repeat(50));
  });
});

describe("a sender", () => {
  it("sends a catalogue again to a collector with another store", async () => {
    const { sight, gate } = await setUp();
    await sendTurn(sight);
    await sight.flush();
    gate.target = (await collector()).url;
    await sendTurn(sight);
    expect(await sight.report()).toMatchObject({ turns: 1, catalogues: [{ deferred: 2 }] });
    expect([await dropped(sight), sight.warnings]).toEqual([0, []]);
  });

  it("sends many small catalogues together", async () => {
    const { sight, gate } = await setUp();
    for (let index = 0; index < 20; index++) await turn(sight, { tools: [tool("shared"), tool(`own${index}`)] });
    expect((await sight.report()).turns).toBe(20);
    expect(definitionsIn(gate.seen)).toHaveLength(21);
    expect(gate.seen.length).toBeLessThan(20);
  });

  it("sends under 2 kB for an exchange that names hundreds of tools", async () => {
    const { sight, gate } = await setUp();
    await sendTurn(sight, { searches: [many(200).map(({ name }) => name)] });
    expect((await sight.turns()).items[0].searches[0].results).toHaveLength(200);
    const { body, bytes } = gate.seen.findLast((each) => hasExchanges(each.body));
    expect([body.length > 4000, bytes < 2000]).toEqual([true, true]);
  });

  it("counts nothing twice when a reply is lost", async () => {
    const { sight, gate, behind } = await setUp();
    gate.script = async ({ body, response, forward }) => {
      if (!hasExchanges(body) || !(await forward()).ok) return false;
      gate.script = undefined;
      return response.destroy();
    };
    await sendTurn(sight);
    await sight.flush();
    expect([gate.script, (await sight.report()).turns, await dropped(sight)]).toEqual([undefined, 1, 0]);
    expect(sample(await behind.metrics(), "toolsight_exchanges_total")).toBe(2);
  });

  it("waits as long as Retry-After says", async () => {
    const { sight, gate } = await setUp();
    gate.script = ({ response }) => {
      gate.script = undefined;
      return response.writeHead(429, { "retry-after": "1" }).end();
    };
    await sendTurn(sight);
    await sight.flush();
    expect((await sight.report()).turns).toBe(1);
    const [refused, next] = gate.seen.filter(({ body }) => hasExchanges(body));
    expect(next.at - refused.at).toBeGreaterThan(990);
  });

  it("sends nothing during a long Retry-After, given as a date, and counts what close() leaves", async () => {
    const { sight, gate } = await setUp();
    gate.seen.length = 0;
    const later = new Date(Date.now() + 60_000).toUTCString();
    gate.script = ({ response }) => response.writeHead(503, { "retry-after": later }).end();
    await sendTurn(sight);
    await expect(sight.report()).rejects.toThrow("asked to be left");
    await sight.close();
    expect([gate.seen.length, await dropped(sight, "store_error"), sight.warnings.length]).toEqual([1, 2, 1]);
  });

  it("drops a refused batch at once, and goes on", async () => {
    const { sight, gate } = await setUp();
    gate.script = ({ body, response }) => hasExchanges(body) && response.writeHead(400).end('{"error":"not this"}');
    await sendTurn(sight);
    await sight.flush();
    gate.script = undefined;
    await sendTurn(sight);
    expect([(await sight.report()).turns, await dropped(sight, "refused")]).toEqual([1, 2]);
    expect(sight.warnings).toEqual([expect.stringContaining("answered 400: not this")]);
    expect(gate.seen.map(({ body }) => body).join()).toContain('"subject":"refused"');
  });

  it("halves a batch that is too large, and loses only what a refused catalogue was for", async () => {
    const { sight, gate } = await setUp();
    gate.script = ({ body, response }) => body.length > 3000 && response.writeHead(413).end();
    await turn(sight, { tools: many(20) });
    for (let index = 0; index < 6; index++) await sendTurn(sight);
    expect([(await sight.report()).turns, await dropped(sight, "refused")]).toEqual([6, 1]);
    expect(sight.warnings).toEqual([expect.stringContaining("413")]);
  });

  it("does not take another server's 200 for an acknowledgement, and never shows the password", async () => {
    const gate = await gateway("");
    gate.script = ({ response }) => response.end("<p>Welcome</p>");
    const sight = newSight({ store: gate.url.replace("//", "//me:hunter%402@") });
    await sendTurn(sight);
    const { message } = await sight.ready().catch((error) => error);
    expect(message).toContain(`${gate.url} answered 200: is this the address of toolsight serve`);
    await sight.close();
    expect([await dropped(sight), gate.seen[0].headers.authorization]).toEqual([2, `Basic ${btoa("me:hunter@2")}`]);
    expect(sight.warnings.join()).not.toContain("hunter");
  });

  it.each([
    "http://",
    "http://me:hun/ter@127.0.0.1",
    "http://me:hun%ter@127.0.0.1",
    "http://me:hun%ffer@127.0.0.1",
    "http://127.0.0.1/?hun=1",
  ])("refuses the address %s without repeating it", (store) =>
    expect(() => settingsOf({ store })).toThrow(/^(?!.*hun).*expected a collector's address/),
  );

  it("stops reading a reply that never ends", async () => {
    const gate = await gateway("");
    const chunk = Buffer.alloc(1 << 20, " ");
    gate.script = ({ response }) => {
      response.on("drain", () => response.write(chunk)).write(chunk);
      return true;
    };
    const store = new RemoteStore(gate.url);
    onTestFinished(() => store.close());
    await expect(store.open()).rejects.toThrow("its reply is longer than");
  });

  it("warns of nothing when it is closed at once", async () => {
    const sight = newSight({ store: (await collector()).url });
    await sight.close();
    await sleep(20);
    expect(sight.warnings).toEqual([]);
  });

  it("keeps its exchanges while nothing listens, and sends them when a collector starts", async () => {
    const app = createApp(newSight());
    const { url, close } = await listen(app, 0);
    await close();
    const sight = newSight({ store: url.replace("//", "//me:hunter2@") });
    await sendTurn(sight);
    await sight.flush();
    expect(sight.warnings).toEqual([expect.stringContaining(`no answer from the collector at ${url}: `)]);
    onTestFinished((await listen(app, Number(new URL(url).port))).close);
    expect([(await sight.report()).turns, await dropped(sight)]).toEqual([1, 0]);
  });

  it("makes its requests where tracing is suppressed", async () => {
    await startSdk();
    const key = createContextKey("OpenTelemetry SDK Context Key SUPPRESS_TRACING");
    const suppressed = [];
    const onStart = () => void suppressed.push(context.active().getValue(key));
    const sight = newSight({ store: (await collector()).url });
    subscribe("http.client.request.start", onStart);
    onTestFinished(() => void unsubscribe("http.client.request.start", onStart));
    await under(PARENT, () => sendTurn(sight).then(() => sight.flush()));
    expect(new Set(suppressed)).toEqual(new Set([true]));
  });

  it.each(["answers", "hangs"])("runs no worker, and lets the process end, if the collector %s", async (how) => {
    const { gate, behind } = await setUp();
    if (how === "hangs") gate.script = () => true;
    const script = `
      import { createToolsight } from ${JSON.stringify(new URL("../../dist/src/index.js", import.meta.url))};
      process.on("worker", () => console.log("worker"));
      const sight = createToolsight({ store: "${gate.url}" });
      const reply = { id: "msg_1", type: "message", role: "assistant", content: [] };
      const body = JSON.stringify({ model: "m", messages: [{ role: "user", content: "hi" }] });
      await (await sight.fetch(async () => Response.json(reply))("${gate.url}/v1/messages", { method: "POST", body })).text();
      await ${how === "hangs" ? "new Promise((resolve) => setTimeout(resolve, 400))" : "sight.flush()"};`;
    const ended = await promisify(execFile)(process.execPath, ["--input-type=module", "-e", script], {
      timeout: 15_000,
    });
    expect(ended).toEqual({ stdout: "", stderr: "" });
    expect(sample(await behind.metrics(), "toolsight_exchanges_total")).toBe(how === "hangs" ? 0 : 1);
  });
});
