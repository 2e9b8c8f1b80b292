import { accessSync, constants, existsSync } from "node:fs";
import { dirname } from "node:path";
import { IN_MEMORY, isPostgres, locate } from "../store/location.js";

/** For commands that only read. The library would make an empty store or fall back to memory, and show no turns. */
export function checkStore(store: string): void {
  const path = locate(store);
  if (path === IN_MEMORY || isPostgres(path)) return;
  if (!existsSync(path)) throw new Error(`there is no store at ${path}. Name one with --store, or try: toolsight demo`);
  try {
    for (const each of [path, dirname(path)]) accessSync(each, constants.W_OK);
  } catch {
    throw new Error(
      `reading ${path} takes write access to it and its folder, for locks. Run as its owner, or on a copy`,
    );
  }
}
