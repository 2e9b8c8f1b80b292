import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { stringify } from "csv-stringify/sync";
import fc from "fast-check";
import { describe, expect } from "vitest";
import { newSight } from "../support/sight.js";
import { STORES, tempFolder } from "../support/stores.js";
import { importer, NOON } from "../transfer/harness.js";
import { readEverything } from "./afterwards.js";
import { bytesOf, renumbered, SIMULATED } from "./calls.js";
import { damage, damaged, edits, mutated, pick } from "./mutate.js";
import { jsonOf, wordsIn } from "./odd.js";
import { fuzz } from "./rounds.js";
import { SESSION } from "./sessions.js";

const WORDS = wordsIn("transfer", "providers/claude-code");
/** The engine's own words, where a reason of ours should be. */
const CRASH =
  /Cannot (?:read|convert|destructure|use 'in')|is not (?:a function|iterable)|call stack|Invalid \w+ (?:value|length)/;

const pair = ({ url, request, ...answer }) => ({
  at: NOON,
  agent: "support",
  conversation: "chat-#",
  request: { url, method: "POST", body: request },
  response: answer.reply
    ? { status: 200, headers: { "x-amzn-requestid": "request-#" }, body: answer.reply }
    : { status: 200, body: bytesOf(answer).toString("base64"), bodyEncoding: "base64" },
});
const harEntry = ({ url, request, ...answer }) => ({
  startedDateTime: NOON,
  request: { method: "POST", url, postData: { text: jsonOf(request) } },
  response: {
    status: 200,
    headers: [{ name: "content-type", value: "application/json" }],
    content: { text: bytesOf(answer).toString("base64"), encoding: "base64" },
  },
});
const labels = (reference) => [
  { reference, expected: ["send_message", ["a", "b"]], source: "reviewer", id: "label-#", at: NOON },
  { reference, missing: "create_event; draft_message", wrong: ["add_reminder"], at: 1_772_366_400 },
  { reference: "unseen-#", confirmed: true, wrongArguments: false, at: "3/1/2026 12:00 PM" },
];
const sheet = (reference) => [
  ["Reference", "Expected", "wrong", "confirmed", "source", "label id", "at"],
  [reference, "send_message or draft_message, create_event", "", "", "reviewer", "label-#", "13/03/2026 12:00"],
  [reference, "", "add_reminder", "", "user", "", "46000.5"],
  ["unseen-#", "none", "", "yes", "", "", NOON],
];

const asLines = (records) => records.map((record) => `${jsonOf(record)}\n`).join("");
const asCells = (row) => [row].flat().map((cell) => (typeof cell === "string" ? cell : jsonOf(cell)));
const asSheet = (delimiter) => (rows) => stringify(rows.map(asCells), { delimiter });

/** What each kind of file holds, and how it is written. */
const KINDS = [
  [({ calls }) => calls.map(pair), asLines],
  [({ calls }) => calls.map(({ request, reply }) => ({ request, response: reply })), jsonOf],
  [({ calls }) => ({ searchTools: ["find"], exchanges: calls.map(pair) }), jsonOf],
  [({ calls }) => ({ log: { version: "1.2", entries: calls.map(harEntry) } }), jsonOf],
  [() => SESSION, asLines],
  [() => SESSION, asLines],
  [({ turn }) => labels(turn), asLines],
  ...[",", ";", "\t"].map((delimiter) => [({ turn }) => sheet(turn), asSheet(delimiter)]),
];
const SAVED = [
  ...Array(4).fill((text) => text),
  (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`,
  (text) => Buffer.from(`\ufeff${text}`, "utf16le"),
  (text) => Buffer.from(text, "latin1"),
  gzipSync,
];

const files = fc.record({
  kind: fc.nat(),
  source: fc.nat(),
  changes: edits(WORDS, 8),
  saved: fc.nat(),
  bytes: damage(),
});

describe.each(STORES)("mutated files", ({ name, create }) => {
  fuzz(`are imported to ${name}, or skipped with a reason`, async (tryCases) => {
    const location = await create();
    const { read, store } = importer(location);
    const path = join(tempFolder(), "input");
    const totals = { calls: 0, labels: 0, skipped: 0 };
    await tryCases(files, 80, async ({ kind, source, changes, saved, bytes }) => {
      const [contentOf, write] = pick(KINDS, kind);
      const turn = (await store.turns({ probes: false, limit: 1 })).items[0]?.id ?? "none yet";
      const content = renumbered(contentOf({ calls: pick(SIMULATED, source), turn }));
      writeFileSync(path, damaged(pick(SAVED, saved)(write(mutated(content, changes))), bytes));

      const { calls, labels, skipped } = await read(path, { captureText: true });
      expect(skipped.listed.filter(({ reason }) => CRASH.test(reason))).toEqual([]);
      totals.calls += calls.new;
      totals.labels += labels.new;
      totals.skipped += skipped.count;
    });
    expect(Math.min(...Object.values(totals))).toBeGreaterThan(0);
    await readEverything(newSight({ store: location }));
  });
});
