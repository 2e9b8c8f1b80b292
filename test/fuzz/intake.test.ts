import fc from "fast-check";
import { describe, expect } from "vitest";
import * as z from "zod";
import * as schemas from "../../src/api/intake/schemas.js";
import { diagnose } from "../../src/doctor/diagnose.js";
import { toolId } from "../../src/measure/tool.js";
import { catalogueId, digest } from "../../src/providers/identity.js";
import { SqlStore } from "../../src/store/sql-store.js";
import { ROUTES } from "../../src/support/collector-protocol.js";
import { collector, post } from "../collector/helpers.js";
import { STORES } from "../support/stores.js";
import { readEverything } from "./afterwards.js";
import { pick } from "./mutate.js";
import { jsonOf, ODD_NUMBER, ODD_TEXT, ODD_VALUE } from "./odd.js";
import { fuzz } from "./rounds.js";
import { allowedBy } from "./schemas.js";

// Few names and ids, so that exchanges follow each other, in circles too, and labels find them.
const ID = fc.nat(150).map((number) => `e${number}`);
const NAME = fc.constantFrom("send", "draft", "find", "mail");
const IDS = new Set(["id", "follows", "marks", "parent", "responseId", "reference", "key"]);
const texts = (member) => fc.oneof({ weight: 3, arbitrary: IDS.has(member) ? ID : NAME }, ODD_TEXT);
const allowed = (schema) => allowedBy(z.toJSONSchema(schema, { io: "input" }), texts);

const tool = fc.record({
  definition: fc.record(
    { name: texts(), server: texts(), description: fc.oneof(ODD_TEXT, ODD_VALUE), schema: ODD_VALUE },
    { requiredKeys: ["name"] },
  ),
  listed: fc.record(
    { tokens: ODD_NUMBER, deferred: fc.constant(true), kind: fc.constantFrom("search", "builtin") },
    { requiredKeys: ["tokens"] },
  ),
});

/** With true hashes, or the collector would look no further. */
function uploadOf([source, entries]) {
  const unique = [...new Map(entries.map((entry) => [toolId(entry.definition), entry])).values()];
  const definitions = unique.map(({ definition }) => [digest(JSON.stringify(definition)), definition]);
  const tools = definitions.map(([hash, { name, server }], index) => ({ name, server, hash, ...unique[index].listed }));
  return { definitions, catalogues: [{ id: catalogueId({ source, tools }), source, tools }] };
}
const uploads = fc.tuple(fc.constantFrom("request", "app", "server"), fc.array(tool, { maxLength: 4 })).map(uploadOf);

const deliveries = fc.record({
  exchanges: fc.array(fc.tuple(allowed(schemas.exchange), fc.array(fc.nat(), { maxLength: 2 }), fc.nat(3)), {
    maxLength: 8,
    size: "max",
  }),
  notices: allowed(schemas.batch.shape.notices),
  revision: allowed(schemas.revision),
});

describe.each(STORES)("odd exchanges, catalogues and labels that fit their schemas", ({ name, create }) => {
  fuzz(`are stored on ${name}, shown, and derived again to the same report`, async (tryCases) => {
    const store = await create();
    const { url, sight } = await collector({ store });
    const send = async (route, body) => {
      const response = await post(url + route, jsonOf(body));
      const answer = await response.json();
      expect(response.status, `${route}: ${answer.error}`).toBeLessThan(500);
      expect(answer.refused?.cause ?? "").not.toContain("cannot be stored");
      return response.ok;
    };

    const held = [];
    await tryCases(uploads, 30, async (upload) => {
      if (await send(ROUTES.catalogues, upload)) held.push(upload.catalogues[0].id);
    });
    await tryCases(deliveries, 50, async ({ exchanges, notices, revision }) => {
      const named = exchanges.map(([exchange, numbers, rarely]) => ({
        ...exchange,
        // Each of these keeps an exchange out of the figures.
        ...(rarely > 0 && { failure: undefined, probe: undefined, forced: undefined, opens: rarely > 1 }),
        catalogues: numbers.map((number) => pick(held, number)),
      }));
      await send(ROUTES.batches, { exchanges: named });
      await send(ROUTES.batches, { notices });
      await send(ROUTES.revisions, revision);
    });

    const { report } = await readEverything(sight);
    expect(report.turns).toBeGreaterThan(10);
    expect(await diagnose(store, {})).not.toMatchObject({ status: "no_store" });
    const direct = new SqlStore(store);
    await direct.rebuild().finally(() => direct.close());
    expect(await sight.report()).toEqual(report);
  });
});
