import type { FC } from "hono/jsx";
import type { Rate } from "../../measure/rate.js";
import type { Report } from "../../measure/report.js";
import { RATE_TITLES } from "../../measure/tally.js";
import { InvalidInputError } from "../../support/errors.js";
import { Basis, RateFigure } from "../components.js";
import { count, plural } from "../format.js";
import type { Visit } from "../visit.js";

const SHOWN = ["retrievalRecall", "selectionAccuracy", "turnAccuracy"] as const;

export function progressOf({ sight, scope, query }: Visit): Promise<Report> {
  const precision = query.precision === undefined ? undefined : Number(query.precision);
  if (Number.isNaN(precision)) throw new InvalidInputError("precision must be a share, such as 0.05 for 5 points");
  return sight.report({ ...scope, precision, top: 1 });
}

export function points(share: number): string {
  return `±${Number((share * 100).toFixed(1))}`;
}

/** The interval on a line from none to all. */
const Band: FC<{ rate?: Rate }> = ({ rate }) => {
  const { value = null, low = null, high = null } = rate ?? {};
  return (
    <svg class="band" viewBox="0 0 1 1" preserveAspectRatio="none" aria-hidden="true">
      {value !== null && low !== null && high !== null && (
        <>
          <rect x={low} width={high - low} height={1} />
          <rect x={value * 0.988} width={0.012} height={1} />
        </>
      )}
    </svg>
  );
};

/** Before any answer, the forecast is for the worst case. */
function forecast(needed: number | null, precision: number, estimated: boolean): string {
  const wanted = `${points(precision)} points`;
  if (needed === null) return `Too few turns for ${wanted}`;
  return needed === 0
    ? `Within ${wanted}`
    : `${estimated ? "About" : "Up to"} ${plural(needed, "more review")} for ${wanted}`;
}

function groundsOf({ estimated, audit: { drawn, answered, known } }: Report): string {
  if (drawn === 0 && !estimated) return "It appears once a turn that an audit drew is reviewed.";
  const open = drawn > answered ? ` The intervals allow for any answer to the other ${count(drawn - answered)}.` : "";
  const inFull = known > 0 ? `, and ${plural(known, "turn")} with a known label counted in full` : "";
  return `${count(answered)} of ${plural(drawn, "draw")} reviewed${inFull}.${estimated ? open : ""}`;
}

export const Progress: FC<{ report: Report }> = ({ report }) => (
  <>
    {SHOWN.map((name) => (
      <div data-rate={name}>
        <h2>{RATE_TITLES[name]}</h2>
        <RateFigure rate={report.estimated?.[name]} large />
        <Band rate={report.estimated?.[name]} />
        <small>{forecast(report.audit.reviewsNeeded[name], report.audit.precision, report.estimated !== null)}</small>
      </div>
    ))}
    <p class="basis-note">
      <Basis name="estimated" /> {groundsOf(report)}
    </p>
  </>
);
