import { type Db, decode, inChunks } from "./schema.js";

/** As the app wrote them, so of any type. */
export interface StoredDefinition {
  description?: unknown;
  schema?: unknown;
}

/** Returns the function that gives the definition of one of these tools. A tool that no list names has no hash. */
export async function definitionFinder(
  db: Db,
  tools: { hash?: string }[],
): Promise<(tool: { hash?: string }) => StoredDefinition> {
  const rows = await inChunks(new Set(tools.flatMap(({ hash }) => hash ?? [])), (hashes) =>
    db.selectFrom("toolsight_definitions").selectAll().where("hash", "in", hashes).execute(),
  );
  const bodies = new Map<string | undefined, string>(rows.map(({ hash, body }) => [hash, body]));
  return ({ hash }) => decode(bodies.get(hash) ?? "{}");
}
