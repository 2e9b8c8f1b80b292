import { createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import { readTurnsQuery } from "../api/input.js";
import type { TurnsQuery } from "../api/toolsight.js";
import { describePruned } from "../measure/pruned.js";
import { locate } from "../store/location.js";
import { SqlStore } from "../store/sql-store.js";
import { Export, type Format } from "../transfer/export/export.js";
import { setAside } from "../transfer/export/set-aside.js";
import { type LeftOut, SHAPES } from "../transfer/export/shapes.js";
import { checkStore } from "./existing-store.js";
import { isSameFile } from "./same-file.js";
import { number, plural, printable } from "./text.js";

const PAGE = 200;

const LEFT_OUT: Record<LeftOut, string> = {
  unlabelled: "with no label",
  guessed: "with a guessed label",
  unexplained: "whose label does not say which tools were expected",
  unscored: "partial or forced",
};

export type ExportKind = keyof typeof SHAPES;

export interface ExportFlags extends TurnsQuery {
  store: string;
  out?: string;
  format?: Format;
}

export async function runExport(kind: ExportKind, { store: name, out, format, ...query }: ExportFlags): Promise<void> {
  checkStore(name);
  const location = locate(name);
  const file = out === "-" ? undefined : out;
  if (file !== undefined && isSameFile(file, location)) {
    throw new Error("--out names the store itself");
  }
  if (/\.(xlsx?|ods)$/i.test(file ?? "")) throw new Error("--out: name a .csv file, which any spreadsheet opens");
  const selection = readTurnsQuery({ ...query, limit: PAGE });
  const store = new SqlStore(location);
  try {
    for (const warning of await store.open()) console.warn(warning);
    const written = format ?? (/\.csv$/i.test(file ?? "") ? "csv" : "jsonl");
    const text = new Export(store, selection, SHAPES[kind], written);
    const aside = file === undefined ? undefined : await setAside(file);
    if (aside !== undefined) console.error(printable(`${file} held labels, and is kept as ${aside}.`));
    if (file === undefined) await pipeline(process.stdout.isTTY ? forTerminal(text) : text, process.stdout);
    else await pipeline(text, createWriteStream(file));
    for (const line of remarksOn(text, kind, written)) console.error(line);
    const { pruned } = await store.run("answerable", selection);
    if (pruned) console.error(describePruned({ before: pruned.before }));
  } finally {
    await store.close();
  }
}

async function* forTerminal(pages: Export): AsyncGenerator<string> {
  for await (const page of pages) yield page.split(/\r?\n/).map(printable).join("\n");
}

function* remarksOn({ written, withoutText, leftOut }: Export, kind: ExportKind, format: Format): Generator<string> {
  yield `Wrote ${plural(written, kind === "turns" ? "turn" : "labelled request")}.`;
  if (leftOut.size > 0) {
    yield `Left out: ${[...leftOut].map(([reason, count]) => `${plural(count, "turn")} ${LEFT_OUT[reason]}`).join("; ")}.`;
  }
  if (withoutText > 0) {
    const which = withoutText === written ? "any of them" : `${number(withoutText)} of them`;
    yield `No text was kept for ${which}${kind === "regression" ? ", so they cannot be replayed" : ""}. To keep messages ` +
      "and queries, record with captureText, or import into a new store with --capture-text.";
  }
  if (kind === "turns" && format === "csv" && written > 0) {
    yield "To label a turn, write tools or none under `expected`, or yes under `confirmed`. Then import the sheet.";
  }
}
