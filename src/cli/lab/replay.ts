import { access, constants, writeFile } from "node:fs/promises";
import { basename, dirname } from "node:path";
import type { Curve } from "../../lab/curve/curve.js";
import type { SourceOptions } from "../../lab/input/options.js";
import { readCatalogue, readRequests } from "../../lab/input/sources.js";
import { openRanker } from "../../lab/rank/open.js";
import type { RankerOptions } from "../../lab/rank/options.js";
import { type ReplayReport, type ReportSettings, reportReplay } from "../../lab/replay/report.js";
import { InvalidInputError, messageOf } from "../../support/errors.js";
import { percent, plural, printableJson } from "../text.js";
import { withProgress } from "./progress.js";
import { type DrawnCurve, formatReplay } from "./replay-text.js";

export interface ReplayFlags extends SourceOptions, RankerOptions, Omit<ReportSettings, "misses"> {
  misses?: number;
  failUnder?: number;
  curve?: string;
  seed: number;
  json?: boolean;
}

export async function replay(catalogue: string, requests: string, flags: ReplayFlags): Promise<void> {
  const { curve: file, json, failUnder } = flags;
  // Read as a percentage, 0.9 would pass nearly everything.
  if (failUnder && failUnder < 1) throw new InvalidInputError("--fail-under takes a percentage: 90, not 0.9");
  if (file !== undefined) await writing(file, access(dirname(file), constants.W_OK));
  const toolbox = await readCatalogue(catalogue, flags);
  const set = await readRequests(requests, [toolbox], flags);
  const ranker = await openRanker(flags);
  const settings = { ...flags, misses: flags.misses ?? (json ? 100 : 5) };
  try {
    const report = await withProgress((tell) => reportReplay(toolbox, set, ranker, settings, tell));
    let curve: DrawnCurve | undefined;
    try {
      if (file !== undefined) {
        const { traceCurve } = await import("../../lab/curve/curve.js");
        const traced = await withProgress((tell) => traceCurve(toolbox.tools, set.requests, ranker, flags, tell));
        curve = await draw(traced, report, file);
      }
    } finally {
      // Without its curve, the report is still worth having, and may say what went wrong.
      console.log(json ? printableJson({ ...report, curve }) : formatReplay(report, curve));
    }
    if (failUnder !== undefined) holdTo(failUnder, report);
  } finally {
    await ranker.close();
  }
}

async function writing(file: string, work: Promise<void>): Promise<void> {
  await work.catch((error: unknown) => {
    throw new Error(`cannot write the curve to ${file}: ${messageOf(error)}`, { cause: error });
  });
}

async function draw(curve: Curve, report: ReplayReport, file: string): Promise<DrawnCurve> {
  const { ranker, topK, catalogue, retrievalRecall } = report;
  const meets = curve.points.at(-1)?.random.retrievalRecall.hits === retrievalRecall.hits;
  const apart = "The last point is not replay's own figure: the ranker's top results change when it is asked for more.";
  const drawn = { file, ...curve, caveats: meets ? curve.caveats : [...curve.caveats, apart] };
  const { drawCurve } = await import("../../lab/curve/svg.js");
  const svg = drawCurve(drawn, { ranker, topK, catalogue: basename(catalogue.source) });
  await writing(file, writeFile(file, svg));
  return drawn;
}

/** Having nothing to measure is no pass, and nor is deleting a tool that is hard to find. */
function holdTo(least: number, { retrievalRecall: { hits }, needs }: ReplayReport): void {
  const total = needs.searchable + needs.notInCatalogue;
  if (total > 0 && (100 * hits) / total >= least) return;
  const lacking =
    needs.notInCatalogue > 0 ? ` with ${plural(needs.notInCatalogue, "need")} that the catalogue lacks` : "";
  const recall = total > 0 ? `is ${percent(hits / total, 2)}${lacking}` : "could not be measured";
  console.error(`toolsight: retrieval recall ${recall}, and --fail-under asks for ${least}%`);
  process.exitCode = 2;
}
