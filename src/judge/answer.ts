import * as z from "zod";
import { isObject, parse } from "../providers/json.js";
import { MAX_SEARCHES } from "./prompt.js";

const MAX_CHARACTERS = 100_000;
const MAX_QUERY = 200;
const MAX_NEEDS = 100;
/** A brace that opens an answer, be it malformed or cut off, as against one in prose. */
const OPENING = /^\{\s*(?:["']|\w+\s*:|$)/;
const OPENING_CHARACTERS = 100;

export type Answer =
  | { kind: "needs"; needs: string[][]; helpful: string[]; reason?: string }
  | { kind: "search"; queries: string[] }
  | { kind: "unsure" | "unlisted" }
  | { kind: "unreadable"; fault: string };

const names = z.array(z.string());
const shape = z.object({
  reason: z.string().optional().catch(undefined),
  needs: z
    .array(z.union([z.string().transform((name) => [name]), names.min(1).max(MAX_NEEDS)]))
    .max(MAX_NEEDS)
    .nullish(),
  helpful: names.nullish(),
  search: names.nullish(),
  unsure: z.boolean().nullish(),
  unlisted: z.boolean().nullish(),
});

/** Any doubt outweighs the tools that an answer names, and a name that was not offered voids it. */
export function readAnswer(text: string, candidates: Set<string>, maySearch: boolean): Answer {
  const { data } = shape.safeParse(lastObjectIn(text.slice(-MAX_CHARACTERS)));
  const { reason, needs, helpful, search, unsure, unlisted } = data ?? {};
  const queries = (search ?? []).filter((query) => query.trim() !== "").slice(0, MAX_SEARCHES);
  if (queries.length > 0 && maySearch) return { kind: "search", queries: queries.map((it) => it.slice(0, MAX_QUERY)) };
  if (unlisted) return { kind: "unlisted" };
  if (unsure || queries.length > 0) return { kind: "unsure" };
  if (!needs) return { kind: "unreadable", fault: "the answer was not the JSON that was asked for" };
  if (needs.flat().some((name) => !candidates.has(name))) {
    return { kind: "unreadable", fault: "the answer named a tool that was not in the list" };
  }
  return { kind: "needs", needs, helpful: (helpful ?? []).filter((name) => candidates.has(name)), reason };
}

/** Models fence their JSON, and may think aloud or quote the request before it. */
function lastObjectIn(text: string): unknown {
  let last: unknown;
  let [depth, start] = [0, 0];
  for (const { 0: token, index } of text.matchAll(/(?<=[{[,:]\s{0,20})"(?:[^"\\\n]|\\.){0,4000}"|[{}]/g)) {
    if (token === "{" && depth === 0 && !OPENING.test(text.slice(index, index + OPENING_CHARACTERS))) continue;
    if (token === "{" && depth++ === 0) start = index;
    if (token !== "}" || depth === 0 || --depth > 0) continue;
    const value = parse(text.slice(start, index + 1));
    last = isObject(value) ? value : undefined;
  }
  // An answer that was cut off must not leave an earlier draft standing.
  return depth === 0 ? last : undefined;
}
