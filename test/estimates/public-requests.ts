import { existsSync, readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { Bm25, searchableText } from "../../src/measure/bm25.js";
import { sharedPath } from "../support/shared.js";

function read(path) {
  const bytes = existsSync(sharedPath(path))
    ? readFileSync(sharedPath(path))
    : gunzipSync(readFileSync(sharedPath(`${path}.gz`)));
  return bytes
    .toString()
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

/** Each request of a public set, with the tools that it needs and the five that BM25 finds for its words. */
export function publicRequests(set) {
  const index = new Bm25(read(`data/${set}/catalogue.jsonl`), searchableText);
  return read(`data/${set}/queries.jsonl`).map(({ query, expected }) => ({
    expected,
    found: index.search(query, 5).map(({ item }) => item.name),
  }));
}
