import { readdirSync, realpathSync, type Stats, statSync } from "node:fs";
import { basename, join } from "node:path";
import { compareText } from "../measure/order.js";
import { messageOf } from "../support/errors.js";

export const STDIN = "-";
/** These hold copies of other files, which may look like ours. Claude Code keeps what it edited in `file-history`. */
const FOREIGN_FOLDERS = new Set([".git", "node_modules", "file-history"]);

export interface InputFile {
  path: string;
  /** Named on the command line, and so expected to be of a format that we read. */
  named: boolean;
  size: number;
  modified: number;
}

export interface Listing {
  files: InputFile[];
  /** Files in folders that are never opened. */
  unopened: number;
  unreadable: { path: string; reason: string }[];
}

/** Every file under `paths`, once. Throws if one of `paths` is not there. */
export function listFiles(paths: string[]): Listing {
  const listing: Listing = { files: [], unopened: 0, unreadable: [] };
  const seen = new Set<string>();
  const isNew = (path: string, stats: Stats): boolean => {
    const real = stats.isFile() || stats.isDirectory() ? realpathSync(path) : path;
    return !seen.has(real) && Boolean(seen.add(real));
  };

  const visit = (path: string, place: "named" | "found" | "foreign"): void => {
    try {
      const stats = statSync(path, { throwIfNoEntry: false });
      if (stats?.isDirectory()) {
        if (!isNew(path, stats)) return;
        for (const name of namesIn(path)) {
          visit(join(path, name), place === "foreign" || FOREIGN_FOLDERS.has(name) ? "foreign" : "found");
        }
        return;
      }
      // Hidden files are where keys are kept, and opening a pipe would wait for ever.
      const opens = place === "named" || (place === "found" && stats?.isFile() && !basename(path).startsWith("."));
      if (!stats || !opens) listing.unopened++;
      else if (isNew(path, stats)) {
        listing.files.push({ path, named: place === "named", size: stats.size, modified: stats.mtimeMs });
      }
    } catch (error) {
      listing.unreadable.push({ path, reason: messageOf(error) });
    }
  };

  for (const path of new Set(paths)) {
    if (path === STDIN) listing.files.push({ path, named: true, size: 0, modified: Date.now() });
    else if (statSync(path, { throwIfNoEntry: false })) visit(path, "named");
    else throw new Error(`there is no file or folder at ${path}`);
  }
  return listing;
}

/**
 * Files before folders and the oldest first, with subagents last. A subagent's transcript does not name its parent,
 * and an original has more detail than the copy in a session forked from it.
 */
function namesIn(folder: string): string[] {
  const ranked = readdirSync(folder, { withFileTypes: true }).map((entry) => ({
    name: entry.name,
    rank: entry.isFile() ? Number(entry.name.startsWith("agent-")) : 2,
    modified: entry.isFile() ? (statSync(join(folder, entry.name), { throwIfNoEntry: false })?.mtimeMs ?? 0) : 0,
  }));
  ranked.sort((a, b) => a.rank - b.rank || a.modified - b.modified || compareText(a.name, b.name));
  return ranked.map(({ name }) => name);
}

export function nameOfFile({ path }: InputFile): string {
  return path === STDIN ? "(stdin)" : path;
}
