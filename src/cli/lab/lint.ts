import type { SourceOptions } from "../../lab/input/options.js";
import { readCatalogue } from "../../lab/input/sources.js";
import { type Entry, readBaseline, writeBaseline } from "../../lab/lint/baseline.js";
import { type Provider, RULE_IDS, type RuleId } from "../../lab/lint/choices.js";
import { type Lint, lint } from "../../lab/lint/lint.js";
import { acceptAll, type LintReport, reportOf } from "../../lab/lint/report.js";
import type { Usage } from "../../lab/lint/usage.js";
import { openRanker } from "../../lab/rank/open.js";
import type { RankerOptions } from "../../lab/rank/options.js";
import { printableJson } from "../text.js";
import { formatLint } from "./lint-format.js";
import { withProgress } from "./progress.js";

export interface LintFlags extends SourceOptions, RankerOptions {
  store: string;
  rule?: RuleId[];
  skipRule?: RuleId[];
  failOn: LintReport["failOn"];
  baseline?: string;
  updateBaseline?: boolean;
  provider?: Provider[];
  pairs?: number;
  similarity?: number;
  topK: number;
  json?: boolean;
}

async function baselineOf({ baseline, updateBaseline }: LintFlags): Promise<Entry[]> {
  if (!baseline && updateBaseline) throw new Error("--update-baseline needs --baseline, to name the file");
  const entries = baseline ? await readBaseline(baseline) : [];
  if (!entries && !updateBaseline)
    throw new Error(`there is no baseline at ${baseline}. Make it with --update-baseline`);
  return entries ?? [];
}

async function usageOf(flags: LintFlags): Promise<Usage> {
  return (await import("../../lab/lint/usage.js")).readUsage(flags.store, flags);
}

async function run(source: string, flags: LintFlags, hasStore: boolean): Promise<Lint> {
  const rules = flags.rule ?? RULE_IDS.filter((rule) => !flags.skipRule?.includes(rule));
  if (flags.rule?.includes("stop-deferring") && !hasStore) throw new Error("the rule stop-deferring needs --store");
  const toolbox = await readCatalogue(source, flags);
  const usage = hasStore && rules.includes("stop-deferring") ? await usageOf(flags) : undefined;
  const { topK, pairs, similarity, provider: providers } = flags;
  const ranker = await openRanker(flags);
  try {
    const settings = { topK, pairs, similarity, providers, rules, usage };
    return await withProgress((onProgress) => lint(toolbox, ranker, settings, onProgress));
  } finally {
    await ranker.close();
  }
}

export async function lintCatalogue(source: string, flags: LintFlags, namesStore: boolean): Promise<void> {
  let baseline = await baselineOf(flags);
  const found = await run(source, flags, namesStore || /^store:/i.test(source));
  if (flags.baseline && flags.updateBaseline) {
    baseline = acceptAll(found, baseline);
    await writeBaseline(flags.baseline, baseline);
  }
  const report = reportOf(found, baseline, flags.failOn);
  console.log(flags.json ? printableJson(report) : formatLint(report, flags));
  process.exitCode = report.passed ? 0 : 2;
}
