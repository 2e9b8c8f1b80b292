import { sum } from "../measure/collections.js";
import { inspect } from "../store/inspect.js";
import { describe, IN_MEMORY, isPostgres } from "../store/location.js";
import { withDeadline } from "../support/deadline.js";
import { messageOf } from "../support/errors.js";
import { plural } from "../support/numbers.js";
import { redactKeys } from "../support/redact.js";
import { type Evidence, gather, type Sample, type Scope } from "./evidence.js";
import type { Check, Finding, Result } from "./finding.js";
import { checkLabels } from "./labels.js";
import { checkDrops, checkEndpoints } from "./losses.js";
import { searchFindings } from "./searches.js";
import { toolFindings } from "./tools.js";
import { checkTraffic, HOW_TO_RECORD } from "./traffic.js";

const DEADLINE_MS = 60_000;

export interface Diagnosis {
  /** With no user or password. */
  store: string;
  status: "healthy" | "problems" | "no_store";
  /** Problems first. */
  findings: Finding[];
  /** The checks that found nothing, each with what it went by. */
  passed: { check: Check; seen: string }[];
  /** The checks that had nothing to go by. */
  skipped: Check[];
}

const EXAMINATIONS: [Check, (evidence: Evidence) => Result][] = [
  ["traffic", checkTraffic],
  ["endpoints", checkEndpoints],
  ["drops", checkDrops],
  ["tools", byAgent(toolFindings, "tools are deferred or few, and the catalogue is known")],
  ["searches", byAgent(searchFindings, "no search tool is undeclared, and no results are unreadable")],
  ["labels", checkLabels],
];

/** Never rejects: a store that cannot be read is a finding. */
export async function diagnose(location: string, scope: Scope = {}): Promise<Diagnosis> {
  const store = describe(location);
  const without = (finding: Finding): Diagnosis => {
    return { store, status: "no_store", findings: [finding], passed: [], skipped: EXAMINATIONS.map(([name]) => name) };
  };
  let evidence: Evidence | undefined;
  try {
    const reading = inspect(location, (workspace, migrations) =>
      gather(workspace, scope, migrations.has("0002-notices")),
    );
    evidence = await withDeadline(reading, DEADLINE_MS);
  } catch (error) {
    return without(unreadable(location, error));
  }
  if (!evidence) return without(absent(location));

  const diagnosis: Diagnosis = { store, status: "healthy", findings: [], passed: [], skipped: [] };
  for (const [check, examine] of EXAMINATIONS) {
    const { findings, passed } = examine(evidence);
    if (findings.length > 0) diagnosis.findings.push(...findings);
    else if (passed === undefined) diagnosis.skipped.push(check);
    else diagnosis.passed.push({ check, seen: passed });
  }
  diagnosis.findings.sort((a, b) => Number(b.level === "problem") - Number(a.level === "problem"));
  return diagnosis.findings[0]?.level === "problem" ? { ...diagnosis, status: "problems" } : diagnosis;
}

function byAgent(examine: (sample: Sample) => Finding[], passed: string): (evidence: Evidence) => Result {
  return ({ samples }) => {
    const turns = sum(samples.map((sample) => sample.turns.length));
    return {
      findings: samples.flatMap((sample) => examine(sample).map((finding) => ({ ...finding, agent: sample.agent }))),
      passed:
        turns > 0 ? `${passed} (the latest ${plural(turns, "turn")} of ${plural(samples.length, "agent")})` : undefined,
    };
  };
}

function absent(location: string): Finding {
  const where = isPostgres(location)
    ? "Give --store the URL that the app or the proxy has, with the same database and search_path."
    : "Give --store the file that the app or the proxy writes: by default toolsight.db in the folder that it runs in. On a read-only disk it keeps data in memory, and warns of that.";
  return {
    code: "no_store",
    level: "problem",
    seen:
      location === IN_MEMORY
        ? "A store in memory is seen only by the process that made it."
        : `There is no toolsight store at ${describe(location)}.`,
    fix: `${where} If nothing records yet: ${HOW_TO_RECORD}`,
  };
}

function unreadable(location: string, error: unknown): Finding {
  const cause = redactKeys(messageOf(error));
  const check = isPostgres(location)
    ? "Check that the server runs and can be reached from here, and the URL's user, password and database."
    : "Check that this is the store's file, and that you may write to it and its folder, as SQLite's locks require.";
  return {
    code: "store_unreadable",
    level: "problem",
    seen: `The store ${describe(location)} cannot be read: ${cause}.`,
    fix: cause.includes("newer version")
      ? "Run the version of toolsight that the app has."
      : `${check} An app that cannot open it either has printed a warning, and drops model calls once its queue is full.`,
  };
}
