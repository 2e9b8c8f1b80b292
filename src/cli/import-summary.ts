import { DEFAULT_STORE, describe, IN_MEMORY, isPostgres } from "../store/location.js";
import type { Note, Remarks, Summary } from "../transfer/summary.js";
import { number, paragraph, plural, print, printable, table } from "./text.js";

const SKIPPED_SHOWN = 50;
const LABELS_SHOWN = 10;

const NOTES: [Note, noun: string, text: string][] = [
  [
    "untimed",
    "call",
    "with no time: placed beside the nearest call that has one, or else at the time that the file was last changed.",
  ],
  ["noZone", "time", "with no zone: read as UTC."],
  ["noRequest", "call", "with no request saved: what tools were on offer is not known."],
  ["textNotAdded", "call", "already stored: left unchanged. To add text that was not kept, import into a new store."],
  ["thumbsDown", "label", "naming no tool: counted as a thumbs-down, in turn accuracy only."],
  ["notInCatalogue", "label", "with an expected tool that the turn's catalogue lacks: check the spelling."],
  ["unscored", "label", "on a partial or forced turn: in no rate."],
  ["withdrawn", "label", "withdrawn earlier: still withdrawn. To bring one back, give it a later `at`."],
  ["tooOld", "call", "from a time that the store has pruned: left out. Import those into a new store."],
  ["discarded", "label", "of an erased conversation, or dated in pruned time: left out."],
];

/** What was skipped, did not join or is in doubt, as `file:line: reason`, which editors can follow. */
export function formatRemarks({ skipped, unjoined, doubtful }: Summary): string[] {
  return [
    ...linesOf(skipped, "skipped", SKIPPED_SHOWN),
    ...linesOf(unjoined, "not joined", LABELS_SHOWN),
    ...linesOf(doubtful, "to check", LABELS_SHOWN),
  ];
}

function linesOf({ count, listed }: Remarks, verdict: string, limit: number): string[] {
  const lines = listed.slice(0, limit).map(({ file, line, part, reason }) => {
    const place = `${file}${line === undefined ? "" : `:${line}`}${part === undefined ? "" : ` (${part})`}`;
    return printable(`${place}: ${verdict}: ${reason}`);
  });
  return count > limit ? [...lines, `… and ${number(count - limit)} more ${verdict}; --json lists more`] : lines;
}

export function formatSummary(summary: Summary, store: string, keptText: boolean): string {
  const { files, calls, labels, skipped, notes } = summary;
  const some = (count: number, text: string): string[] => (count > 0 ? [`${number(count)} ${text}`] : []);
  const row = (name: string, count: number, ...details: string[]): string[][] =>
    count > 0 ? [[name, number(count), details.join(", ")]] : [];
  const days = [...new Set([calls.from, calls.to].map((time) => time?.slice(0, 10)))].join(" to ");
  const joining = [
    `${number(labels.joined)} joined`,
    ...some(labels.pending, "pending"),
    ...some(labels.ambiguous, "ambiguous"),
  ];
  const isEmpty = calls.read + labels.read === 0;

  const sections = [
    [
      isEmpty ? "Nothing was imported." : `Imported ${plural(files.read, "file")} into ${describe(store)}.`,
      ...table("lrl", [
        ...row("model calls", calls.read, `${number(calls.new)} new`, ...some(calls.failed, "failed"), days),
        ...row("labels", labels.read, `${number(labels.new)} new`, ...joining),
        ...row("blank rows", labels.blank, 'no label; for "no tool was needed", write none'),
        ...row("other requests", calls.other, "no model calls, the judge's calls, or polls with no news"),
        ...row("other files", files.passedOver, "passed over: no transcripts, traffic or labels"),
        ...row("skipped", skipped.count, "listed above"),
      ]),
    ],
    NOTES.flatMap(([note, noun, text]) => (notes[note] ? paragraph(`${plural(notes[note], noun)} ${text}`) : [])),
    store === IN_MEMORY || isEmpty ? [] : ["Next:", ...table("ll", nextSteps(summary, store, keptText))],
  ];
  return print(sections);
}

function nextSteps({ labels }: Summary, store: string, keptText: boolean): string[][] {
  const flag = store === DEFAULT_STORE ? "" : ` --store ${isPostgres(store) ? "URL" : shellWord(store)}`;
  const report = [`toolsight report${flag}`, "the figures"];
  if (labels.read === 0) {
    const sheet = `a sheet of turns to label${keptText ? "" : ", with no messages: those need --capture-text"}`;
    return [report, [`toolsight export${flag} --out turns.csv`, sheet]];
  }
  return labels.pending > 0 ? [report, [`toolsight doctor${flag}`, "why labels join nothing"]] : [report];
}

function shellWord(text: string): string {
  return /^[\w./:@-]+$/.test(text) ? text : `'${printable(text).replaceAll("'", "'\\''")}'`;
}
