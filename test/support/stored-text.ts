import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { PACKED, unpackRows } from "../../src/store/bodies.js";
import { unpack } from "../../src/store/packing.js";
import { behindItsBack } from "../store/released.js";

/** All that a SQLite store holds: the bytes of every file in its folder, and what is packed in them, unpacked. */
export async function storedText(file) {
  const files = readdirSync(dirname(file)).map((name) => readFileSync(join(dirname(file), name), "latin1"));
  const unpacked = await behindItsBack(file, async (_run, db) => {
    const texts = [];
    for (const table of ["toolsight_exchanges", "toolsight_turns"])
      texts.push(JSON.stringify(await unpackRows(db, await db.selectFrom(table).select(PACKED).execute())));
    for (const table of ["toolsight_rollups", "toolsight_journal"])
      for (const { body } of await db.selectFrom(table).select("body").execute()) texts.push(unpack(body));
    return texts;
  });
  return [...files, ...unpacked].join();
}
