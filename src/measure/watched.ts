import type { Assessment } from "./assessment.js";
import { timeAt } from "./order.js";
import { standingLists } from "./search-faults.js";
import { type Counter, subjectOf } from "./tally.js";
import { MINUTE } from "./time.js";
import type { Tool } from "./tool.js";
import { endedEmptyHanded, type TurnRecord } from "./turn.js";

/** What only a correction reveals. `reports` is no fault, and only shows that corrections were coming in. */
const REPORTED = ["miss", "passedOver", "reportedLookalike", "needlessTool", "reports"] as const;

/** What is watched for a change: each is a share of trials that end in a bad event. */
export type Watched =
  (typeof REPORTED)[number] | "lookalike" | "abandoned" | "emptySearch" | "failedSearch" | "noSearch";

export function needsReports(what: Watched): boolean {
  return REPORTED.some((each) => each === what);
}

/** An event is filed under the first of these ages, in minutes, that its label came within. Later ones are left out. */
export const LABEL_AGES = [0, 2, 5, 10, 15, 20, 30, 45, 60, 90, 120, 180, 240, 360, 540, 720, 1080, 1440];

/** Counts a turn's trials and events, in a form that a batch of late reviews cannot disturb. */
export function countWatched(counter: Counter, turn: TurnRecord, assessment: Assessment): void {
  const probe = turn.first.probe === true;
  if (turn.partial || turn.forced || (probe && assessment.evidence !== "known")) return;
  const age = probe ? 0 : ageOfReport(turn, assessment);
  // A turn that was only reviewed, or was reported late, counts exactly as it did before that.
  const { verdict, evidence } = age === undefined ? (assessment.unlabelled ?? assessment) : assessment;

  const count = (what: Watched, happened: boolean, seenAt: number | undefined, tool?: Tool): void => {
    counter.add("trials", what);
    if (happened && seenAt !== undefined) counter.add("events", subjectOf(what, seenAt));
    if (tool && happened && seenAt !== undefined) counter.add("toolEvents", subjectOf(what, seenAt, tool));
  };
  for (const { searchable, retrieved, offered, met, tool } of verdict?.fates ?? []) {
    if (searchable) count("miss", !retrieved, age, tool);
    if (offered) count("passedOver", !met, age, tool);
    counter.add("toolTrials", subjectOf("miss", tool), searchable);
    counter.add("toolTrials", subjectOf("passedOver", tool), offered);
  }
  count("reports", true, age);
  if (probe) return;

  if (verdict?.fates?.some((fate) => fate.searchable && fate.inFirstSearch !== undefined)) {
    const got = verdict.lookalike?.got;
    count("reportedLookalike", got !== undefined, age, got);
    // A model that picks the second result shows a look-alike with no label at all.
    if (evidence === "none") count("lookalike", got !== undefined, 0, got);
  }
  const pulledIn = turn.calls[0]?.tool ?? turn.reach.candidates([...turn.reach.retrieved])[0];
  count("needlessTool", verdict?.fates?.length === 0 && pulledIn !== undefined, age, pulledIn);

  const lists = standingLists(turn).map(({ id }) => id);
  // A pre-filter with no declared catalogue says nothing of which servers there are.
  counter.add(
    "lists",
    subjectOf(...lists.sort()),
    lists.length > 0 || turn.searches.every(({ mode }) => mode !== "prefilter"),
  );
  if (turn.reach.atStart.length > 0) count("noSearch", turn.searches.length === 0, 0);
  if (turn.searches.length === 0) return;
  // Labelled turns too: otherwise the past, which has had more labels, would always look better.
  count("abandoned", endedEmptyHanded(turn), 0);
  const isEmpty = turn.searches.some(({ state, results }) => state === "answered" && results.length === 0);
  count("emptySearch", isEmpty, 0);
  const hasFailed = turn.searches.some(({ state }) => state === "failed");
  count("failedSearch", hasFailed, 0);
}

function ageOfReport(turn: TurnRecord, { reportedAt, evidence }: Assessment): number | undefined {
  if (reportedAt === undefined || evidence !== "known") return undefined;
  const minutes = (timeAt(reportedAt) - timeAt(turn.first.position)) / MINUTE;
  return LABEL_AGES.find((age) => minutes <= age);
}
