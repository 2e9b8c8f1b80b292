import { digest, nameOf } from "../identity.js";
import { array } from "../json.js";
import type { Offer } from "../reader.js";
import { RecentMap } from "../recent.js";
import { ToolList } from "../tool-list.js";

/** `MCPSearch` is what early versions called it. */
export const SEARCH_TOOLS: readonly string[] = ["ToolSearch", "MCPSearch"];
/** Sent so that some tool is always deferred. No model can call it. */
export const PLACEHOLDER = "DeferredToolPlaceholder";
/** The built-in tools that Claude Code keeps at hand while it defers others. */
export const CORE_TOOLS: readonly string[] = [
  "Agent",
  "Task",
  "Bash",
  "Read",
  "Edit",
  "Write",
  "Glob",
  "Grep",
  "Skill",
];

/** What is known of an agent's tools at one moment. Claude Code tells their names, and not their definitions. */
export interface Inventory {
  readonly atHand: readonly string[];
  readonly deferred: readonly string[];
  /** They exist, and may be either. */
  readonly unsure?: readonly string[];
  /** They existed earlier in the session. */
  readonly gone?: readonly string[];
  /** Absent where tool search is on and what it searches was never told. */
  readonly listing?: "complete" | "partial";
  /** Some of `deferred` are at hand, and there is no telling which. */
  readonly doubtful?: boolean;
}

export const NOTHING_KNOWN: Inventory = { atHand: [], deferred: [], listing: "partial" };
/** For a session that searches and never says among what. Any tool but the core ones then counts as deferred. */
export const SEARCHING: Inventory = { atHand: [...SEARCH_TOOLS, ...CORE_TOOLS], deferred: [] };

export interface Listed {
  list: ToolList;
  version?: string;
}

const MAX_LISTS = 16;
const byInventory = new WeakMap<Inventory, Listed>();
/** Most sessions of one user have the same tools. */
const byContent = new RecentMap<string, Listed>(MAX_LISTS);

export function isSearch(tool: { name: string } | undefined): boolean {
  return tool !== undefined && SEARCH_TOOLS.includes(tool.name);
}

export function namesIn(value: unknown): string[] {
  return array(value).flatMap((name) => nameOf(name) ?? []);
}

export function listed(inventory: Inventory): Listed {
  let known = byInventory.get(inventory);
  if (known) return known;
  const key = digest(JSON.stringify([inventory.atHand, inventory.deferred, inventory.unsure]));
  known = byContent.get(key) ?? read(inventory);
  byContent.set(key, known);
  byInventory.set(inventory, known);
  return known;
}

function read({ atHand, deferred, unsure = [] }: Inventory): Listed {
  const list = listOfNames(atHand, deferred);
  // Learning which tools are deferred is no change of catalogue.
  const whole = unsure.length > 0 ? listOfNames([...atHand, ...unsure], deferred) : list;
  return { list, version: whole.catalogue.tools.some(({ kind }) => kind !== "search") ? whole.version() : undefined };
}

function listOfNames(atHand: readonly string[], deferred: readonly string[]): ToolList {
  const offer = (name: string, isDeferred: boolean): Offer =>
    SEARCH_TOOLS.includes(name) ? { name, deferred: false, kind: "search" } : { name, deferred: isDeferred };
  const offers = [...atHand.map((name) => offer(name, false)), ...deferred.map((name) => offer(name, true))];
  const list = new ToolList(offers, "request");
  // The length of a name is no estimate of a definition's.
  for (const tool of list.catalogue.tools) tool.tokens = 0;
  return list;
}
