import type { Catalogue } from "../../measure/catalogue.js";
import { toolId } from "../../measure/tool.js";
import { catalogueId, digest } from "../../providers/identity.js";
import type { LiveStore } from "../../store/store.js";
import type { CatalogueReply, Range } from "../../support/collector-protocol.js";
import { InvalidInputError } from "../../support/errors.js";
import { read, textOf } from "./read.js";
import * as schemas from "./schemas.js";

/**
 * The first that is stored under a hash stays for good, and for every agent, so no sender's hash is taken on trust.
 * Catalogues are stored only once all their definitions are, so whoever finds one finds it whole.
 */
export async function receiveCatalogues(store: LiveStore, body: unknown): Promise<CatalogueReply> {
  const { catalogues, definitions } = read(schemas.upload, body, "catalogue");
  for (const catalogue of catalogues) checkId(catalogue);
  if (definitions.length > 0) await store.run("addDefinitions", new Map(definitions.map(readDefinition)));
  if (catalogues.length === 0) return { missing: [] };

  const hashes = catalogues.flatMap(({ tools }) => tools.map(({ hash }) => hash));
  const lacking = new Set(await store.run("lackingDefinitions", [...new Set(hashes)]));
  const missing: Range[] = [];
  for (const [index, hash] of hashes.entries()) {
    // Taken out, so that one which two catalogues share is asked for once.
    if (!lacking.delete(hash)) continue;
    const last = missing.at(-1);
    if (last?.[1] === index) last[1]++;
    else missing.push([index, index + 1]);
  }
  if (missing.length > 0) return { missing };

  const json = textOf({ catalogues }, "catalogue");
  const misnamed = await store.run("misnamedDefinition", json);
  if (misnamed !== undefined) {
    throw new InvalidInputError(`invalid catalogue: the definition ${misnamed} is listed under another tool's name`);
  }
  await store.run("addCatalogues", json);
  return { missing };
}

function checkId(catalogue: Catalogue): void {
  const { id, tools } = catalogue;
  if (catalogueId(catalogue) !== id) throw new InvalidInputError(`invalid catalogue: ${id} is not its hash`);
  if (new Set(tools.map(toolId)).size < tools.length) {
    throw new InvalidInputError(`invalid catalogue: ${id} lists a tool twice`);
  }
}

function readDefinition([hash, given]: [string, object]): [string, string] {
  const json = textOf(given, "definition");
  if (digest(json) === hash) return [hash, json];
  throw new InvalidInputError(`invalid definition: ${hash} is not its hash`);
}
