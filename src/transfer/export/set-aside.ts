import { renameSync, statSync } from "node:fs";
import { format, parse } from "node:path";
import { object } from "../../providers/json.js";
import { openContent } from "../bytes.js";
import { isClaim } from "../labels/fields.js";
import { findHeader, sheetRows } from "../labels/sheet.js";

/** A sheet that someone has filled in may not be imported yet, so it is renamed. Returns its new path. */
export async function setAside(path: string): Promise<string | undefined> {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile() || !(await holdsLabels(path))) return undefined;
  const { dir, name, ext } = parse(path);
  const aside = format({ dir, name: `${name}.${stats.mtime.toISOString().replace(/[-:.]/g, "")}`, ext });
  renameSync(path, aside);
  return aside;
}

async function holdsLabels(path: string): Promise<boolean> {
  const content = await openContent(path, () => undefined);
  try {
    const header = findHeader(content.head);
    if (!header) return false;
    const claims = header.names.filter(isClaim);
    for await (const row of sheetRows(content.chunks, header)) {
      if ("fault" in row || claims.some((name) => object(row.value)[name] !== "")) return true;
    }
    return false;
  } finally {
    content.close();
  }
}
