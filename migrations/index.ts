import type { Kysely } from "kysely";
import { up as initial } from "./0001-initial.js";
import { up as notices } from "./0002-notices.js";
import { up as reviews } from "./0003-reviews.js";
import { up as compact, type Storage as Traits } from "./0004-compact.js";
import { up as upkeep } from "./0005-upkeep.js";
import { up as hashedTags } from "./0006-hashed-tags.js";

export type { Traits };

/** In order. A released migration is never changed or removed; add one instead. */
export const MIGRATIONS: { name: string; up: (db: Kysely<unknown>, traits: Traits) => Promise<void> }[] = [
  { name: "0001-initial", up: initial },
  { name: "0002-notices", up: notices },
  { name: "0003-reviews", up: reviews },
  { name: "0004-compact", up: compact },
  { name: "0005-upkeep", up: upkeep },
  { name: "0006-hashed-tags", up: hashedTags },
];
