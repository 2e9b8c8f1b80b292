import { MIGRATIONS } from "../../migrations/index.js";
import type { Catalogue } from "../measure/catalogue.js";
import { groupBy } from "../measure/collections.js";
import type { Tool } from "../measure/tool.js";
import { redactKeys } from "../support/redact.js";
import { insertCatalogues, insertDefinitions } from "./facts.js";
import { lackingCatalogues } from "./held-catalogues.js";
import { addLabelsTogether } from "./labelling.js";
import { decode, inChunks } from "./schema.js";
import { reading, writing } from "./task.js";
import type { Workspace } from "./workspace.js";

/** For taking in new facts. A catalogue comes in parts, and only those that the store lacks. */
export const INTAKE_TASKS = {
  lackingCatalogues: reading(({ db }: Workspace, ids: string[]) => lackingCatalogues(db, ids)),
  lackingDefinitions: reading(async ({ db }: Workspace, hashes: string[]): Promise<string[]> => {
    const all = db.selectFrom("toolsight_definitions").select("hash");
    const rows = await inChunks(hashes, (chunk) => all.where("hash", "in", chunk).execute());
    const held = new Set(rows.map(({ hash }) => hash));
    return hashes.filter((hash) => !held.has(hash));
  }),
  /** Takes `{ catalogues }` as JSON. A catalogue's id covers its definitions, but not the names that it gives them. */
  misnamedDefinition: reading(async ({ db }: Workspace, json: string): Promise<string | undefined> => {
    const listed = decode<{ catalogues: Catalogue[] }>(json).catalogues.flatMap(({ tools }) => tools);
    const byHash = groupBy(listed, ({ hash }) => hash);
    const misnamed = await inChunks(byHash.keys(), async (chunk) => {
      const rows = await db.selectFrom("toolsight_definitions").selectAll().where("hash", "in", chunk).execute();
      return rows.flatMap(({ hash, body }) => {
        const defined = namesOf(decode<Tool>(body));
        // Keys were removed from the stored definition.
        const isRight = (tool: Tool): boolean => namesOf(tool) === defined || redactKeys(namesOf(tool)) === defined;
        return byHash.get(hash)?.every(isRight) ? [] : hash;
      });
    });
    return misnamed[0];
  }),
  /** A write that changes nothing. It sets the key, since SQLite would not touch the disk for an unchanged value. */
  probeWrite: writing<undefined, void>(async ({ db }) => {
    const { name } = MIGRATIONS[0] ?? { name: "" };
    await db.updateTable("toolsight_migrations").set({ name }).where("name", "=", name).execute();
  }),
  addLabelsTogether: writing(addLabelsTogether),
  addDefinitions: writing(({ db }: Workspace, definitions: Map<string, string>) => insertDefinitions(db, definitions)),
  /** Takes `{ catalogues }` as JSON. Their definitions must have been added. */
  addCatalogues: writing(({ db }: Workspace, json: string) => {
    const { catalogues } = decode<{ catalogues: Catalogue[] }>(json);
    return insertCatalogues(
      db,
      catalogues.map((catalogue) => ({ catalogue, definitions: new Map() })),
    );
  }),
};

function namesOf({ name, server }: Tool): string {
  return JSON.stringify({ name, server });
}
