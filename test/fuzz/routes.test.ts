import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect } from "vitest";
import * as z from "zod";
import { createPage } from "../../src/page/app.js";
import { actionNamed } from "../../src/page/review/actions.js";
import { nameOfRoute } from "../../src/server/access/routes.js";
import { addMany, TOOLS } from "../page/turns-world.js";
import { newSight } from "../support/sight.js";
import { STORES } from "../support/stores.js";
import { turn } from "../support/traffic.js";
import { readEverything } from "./afterwards.js";
import { damage, damaged, edits, mutated } from "./mutate.js";
import { jsonOf, ODD_NUMBER, ODD_TEXT, wordsIn } from "./odd.js";
import { fuzz } from "./rounds.js";
import { allowedBy } from "./schemas.js";
import { served } from "./served.js";

const WORDS = wordsIn("server", "page", "api");
const CASES_PER_ROUTE = 14;
const TIMES = ["24h", "now", "now-7d", "0", "1772366400", "2026-02-30", "2026-03-01T12:00+01:00", "9999-12-31"];
const HEADERS = {
  accept: ["text/html", "application/json"],
  authorization: ["Bearer", "Basic", "Basic Og==", "Basic %%", "Bearer turn.YQ.1.x"],
  "content-encoding": ["gzip", "GZIP", "br", "identity"],
  "content-type": ["application/json; charset=utf-16", "text/plain", "multipart/form-data"],
  cookie: ["toolsight_session=", "toolsight_session=%", "=;;="],
  host: ["localhost", "[::1]", "127.0.0.1:99999", "[", "a@127.0.0.1"],
  origin: ["null", "http://127.0.0.1", "http://["],
  "sec-fetch-site": ["same-origin", "cross-site"],
  "transfer-encoding": ["chunked"],
  "x-forwarded-host": ["localhost, localhost"],
  "x-forwarded-proto": ["https"],
  "x-toolsight-token": [""],
};

const mostly = (usual, rare, oneIn = 4) => fc.oneof({ weight: oneIn - 1, arbitrary: usual }, rare);
const inHeader = ODD_TEXT.map((text) =>
  Buffer.from(text)
    .toString("latin1")
    .replace(/[^ -~\x80-\xff]/g, "")
    .slice(0, 3000),
);
const header = fc.oneof(
  ...Object.entries(HEADERS).map(([name, values]) => {
    const usual = fc.constantFrom(...values);
    return fc.tuple(fc.constant(name), name === "transfer-encoding" ? usual : mostly(usual, inHeader, 2));
  }),
);
const escaped = (value) => encodeURIComponent(`${value}`.slice(0, 1000).toWellFormed());
const inUrl = (values) =>
  mostly(values.map(escaped), fc.constantFrom("%", "%ff", "%ed%a0%80", "%00", "+", "..", "%2f"), 12);

/** The app's routes, with the page's own in place of the patterns that lead to them. */
function routesOf(app, sight) {
  const all = [...app.routes, ...createPage(sight).routes].filter(({ method }) => method !== "ALL");
  return [...new Set(all.map(({ method, path }) => nameOfRoute(method, path)))].map((name) => name.split(" "));
}

/** What a route is described as taking: by the API's own document, or by the check of one of the page's actions. */
function describing(document, method, path) {
  const operation = document.paths[path.replace(/:(\w+)/g, "{$1}")]?.[method.toLowerCase()];
  const action = /^\/ui\/review-(\w+)$/.exec(path)?.[1];
  return {
    body: action
      ? z.toJSONSchema(actionNamed(action).takes)
      : operation?.requestBody?.content["application/json"]?.schema,
    parameters: (operation?.parameters ?? []).filter((parameter) => parameter.in === "query"),
  };
}

describe.each(STORES)("mutated requests", ({ name, create }) => {
  fuzz(`to every route and page on ${name} are answered, and never with a 5xx`, async (tryCases) => {
    const { sight, app, url, tokens, send } = await served(await create());
    const agent = newSight({ store: url, token: tokens.write, captureText: true });
    const add = async () => (await turn(agent, { tools: TOOLS, searches: [["slack_post"]], calls: ["slack_post"] })).id;
    const ids = await addMany({ add }, 6);
    await agent.correct(ids[0], { expected: ["email_send"], id: "review_1" });
    const links = (await readEverything(sight)).addresses.flatMap((link) => [...new URL(link, url).searchParams]);
    const document = JSON.parse((await send("GET", "/openapi.json")).answer);

    const known = fc.constantFrom(...ids, ...TOOLS.map((tool) => tool.name), "review_1", "review_2", "default");
    const anyText = fc.oneof(known, known, ODD_TEXT, fc.constantFrom(...TIMES), fc.constantFrom(...WORDS));
    const usual = { turn: fc.constantFrom(...ids), label: fc.constantFrom("review_1", "review_2") };
    const texts = (member) => (Object.hasOwn(usual, member) ? mostly(usual[member], anyText) : anyText);
    const anyValue = fc.oneof(anyText, ODD_NUMBER);
    const statuses = new Map();

    // Erasing and pruning come last, or the rest would meet an empty store.
    const routes = routesOf(app, sight).sort((a, b) => a[1].endsWith("upkeep") - b[1].endsWith("upkeep"));
    for (const [method, path] of routes) {
      const { body, parameters } = describing(document, method, path);
      const names = [...links.map(([key]) => key), "queue", "cursor", "q", "next"];
      const parameter = fc.oneof(
        ...(parameters.length > 0
          ? parameters.map(({ name, schema }) =>
              fc.tuple(fc.constant(name), inUrl(mostly(allowedBy(schema, texts, document), anyValue))),
            )
          : [
              fc.constantFrom(...links).map(([key, value]) => [key, escaped(value)]),
              fc.tuple(mostly(fc.constantFrom(...new Set(names)), fc.constantFrom(...WORDS)), inUrl(anyValue)),
            ]),
      );
      const requests = fc.record({
        segment: inUrl(anyText),
        query: fc.array(parameter, { maxLength: method === "GET" ? 3 : 1 }),
        headers: mostly(fc.constant([]), fc.array(header, { maxLength: 3 })),
        role: mostly(fc.constant("admin"), fc.constantFrom("read", "write", "none"), 10),
        content: body ? allowedBy(body, texts, document) : fc.constant(undefined),
        changes: mostly(fc.constant([]), edits(WORDS, 2), 3),
        bytes: damage(8),
        gzip: mostly(fc.constant(false), fc.constant(true), 6),
      });

      const count = CASES_PER_ROUTE * (body ? 2 : path.includes("/assets/") ? 0.2 : 1);
      await tryCases(
        requests,
        Math.ceil(count),
        async ({ segment, query, headers, role, content, changes, bytes, gzip }) => {
          const address = `${path.replace(/:\w+/g, () => segment)}?${query.map((pair) => pair.join("=")).join("&")}`;
          const isBrowsers = path === "/v1/corrections" && role === "admin";
          const token = isBrowsers ? agent.correctionToken(ids[segment.length % ids.length]) : tokens[role];
          const plain = path === "/ui/login" ? `token=${token}` : jsonOf(mutated(content, changes));
          const sent = method === "POST" ? damaged(gzip ? gzipSync(plain) : plain, bytes) : undefined;
          const standard = { authorization: `Bearer ${token}`, "content-type": "application/json" };
          const all = { ...standard, ...(gzip && { "content-encoding": "gzip" }), ...Object.fromEntries(headers) };

          const { status, answer } = await send(method, address, all, sent);
          expect(status, `${method} ${address}: ${/<main[^]*/.exec(answer)?.[0] ?? answer}`).toBeLessThan(500);
          statuses.set(`${method} ${path}`, Math.min(status, statuses.get(`${method} ${path}`) ?? status));
        },
      );
    }

    // Refusals alone would prove little.
    const reached = [...statuses.values()].filter((status) => status < 400);
    const refused = [...statuses].filter(([, status]) => status >= 400);
    expect(reached.length, `never reached: ${refused.join("; ")}`).toBeGreaterThan(0.8 * routes.length);
    await readEverything(sight);
    expect(sight.warnings).toEqual([]);
  });
});
