import type { CatalogueTool } from "../../measure/catalogue.js";
import { cut } from "../../support/cut.js";
import { type Db, decode, inChunks } from "../schema.js";

const MOST_CHARACTERS = 1000;

/** By hash. A long one is cut, as only its start is shown or matched. */
export async function selectDescriptions(db: Db, tools: CatalogueTool[]): Promise<Map<string, string>> {
  const entries = await inChunks(new Set(tools.map(({ hash }) => hash)), async (hashes) => {
    const rows = await db.selectFrom("toolsight_definitions").selectAll().where("hash", "in", hashes).execute();
    return rows.map(
      ({ hash, body }) => [hash, shortened(decode<{ description?: unknown }>(body).description)] as const,
    );
  });
  return new Map(entries);
}

function shortened(description: unknown): string {
  return typeof description === "string" ? cut(description, MOST_CHARACTERS) : "";
}
