import type { SourceOptions } from "../../lab/input/options.js";
import { readCatalogue, readRequests } from "../../lab/input/sources.js";
import { readText } from "../../lab/input/text.js";
import { openRanker } from "../../lab/rank/open.js";
import type { RankerOptions } from "../../lab/rank/options.js";
import { APPROXIMATION } from "../../lab/replay/report.js";
import { type SuggestSettings, suggest } from "../../lab/suggest/suggest.js";
import { isCollector, isPostgres, locate } from "../../store/location.js";
import { printableJson } from "../text.js";
import { withProgress } from "./progress.js";
import { checkOut, writeOut } from "./suggest-out.js";
import { formatSuggestions, isWorrying, type SuggestReport, warningOn } from "./suggest-text.js";

export interface SuggestFlags extends SourceOptions, RankerOptions, Omit<SuggestSettings, "vouched" | "anyScript"> {
  out: string;
  store: string;
  vocabulary?: string;
  showUnlisted?: boolean;
  json?: boolean;
}

export async function runSuggest(catalogue: string, requests: string, flags: SuggestFlags): Promise<void> {
  const { out, vocabulary } = flags;
  // The catalogue itself may be named, since all of its text is kept.
  checkOut(out, {
    "the requests": requests,
    "the vocabulary": vocabulary,
    "the ranker": flags.ranker,
    "the store": isPostgres(flags.store) || isCollector(flags.store) ? undefined : locate(flags.store),
  });
  const toolbox = await readCatalogue(catalogue, flags);
  const set = await readRequests(requests, [toolbox], flags);
  const vouched = vocabulary === undefined ? undefined : await readVocabulary(vocabulary);
  const ranker = await openRanker(flags);
  try {
    const settings = { ...flags, vouched, anyScript: flags.unicode };
    const { descriptions, unlisted, ...found } = await withProgress((tell) =>
      suggest(toolbox.tools, set.requests, ranker, settings, tell),
    );
    writeOut(out, toolbox.rewrite(descriptions));
    const report: SuggestReport = {
      out,
      warning: warningOn(found),
      catalogue: { source: toolbox.source, tools: toolbox.tools.length },
      requests: { source: set.source, total: set.requests.length },
      ranker: ranker.name,
      topK: flags.topK,
      caveat: APPROXIMATION,
      ...found,
      unlisted: { total: unlisted.length, words: flags.showUnlisted ? unlisted : undefined },
      notes: [...(toolbox.notes ?? []), ...set.notes, ...(ranker.notes?.() ?? [])],
    };
    console.log(flags.json ? printableJson(report) : formatSuggestions(report));
    if (isWorrying(report)) process.exitCode = 2;
  } finally {
    await ranker.close();
  }
}

/** A system's word list gives names a capital, so only what is in lower case, or wholly in capitals, counts. */
async function readVocabulary(path: string): Promise<Set<string>> {
  const { text } = await readText(path);
  const entries = text.normalize("NFKC").split(/[\s,;"]+/);
  const words = entries.filter((entry) => /^[\p{L}\p{M}]+$/u.test(entry) && !/^\p{Lu}\p{Ll}+$/u.test(entry));
  if (words.length === 0) throw new Error(`--vocabulary: ${path} has no word in lower case`);
  return new Set(words.map((word) => word.toLowerCase()));
}
