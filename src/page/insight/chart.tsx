import type { FC } from "hono/jsx";
import { DAY } from "../../measure/time.js";
import type { Point, Trend } from "../../store/insight/bases.js";
import { axisOf, type Span } from "../../store/insight/series.js";
import { type BasisName, Empty, RateFigure, Table, Time } from "../components.js";
import { clock, count, day, duration, moment, percent } from "../format.js";
import { useVisit } from "../visit.js";

const [TOP, BOTTOM, HEIGHT] = [22, 152, 174];
const TICKS = 4;

/** A moment to point out. `label` is a number or a word. */
export interface Mark {
  at: number;
  label: string;
  isOnset?: boolean;
}

interface ChartProps {
  title: string;
  basis: BasisName;
  trend: Trend;
  marks?: Mark[];
}

/** Positions across are percentages, so that the chart fits any width and its text keeps its size. */
export const Chart: FC<ChartProps> = ({ title, basis, trend: { axis, points }, marks = [] }) => {
  const { now } = useVisit();
  if (points.length === 0) return <Empty title="Not measured yet" />;
  const { step } = axis;
  const span = { from: Math.floor(axis.from / step) * step, to: Math.ceil(axis.to / step) * step };
  const across = (length: number): string => `${((100 * length) / (span.to - span.from)).toFixed(2)}%`;
  const x = (time: number): string => across(time - span.from);
  const levels = levelsOf(points);
  const [least = 0, most = 1] = [levels[0], levels.at(-1)];
  const y = (share: number | null): number =>
    Math.round(10 * (BOTTOM - ((BOTTOM - TOP) * ((share ?? 0) - least)) / (most - least))) / 10;
  const middle = ({ from, to }: Span): string => x((from + to) / 2);

  return (
    <figure class="chart">
      <svg height={HEIGHT} role="img" aria-label={`${title}, ${basis}. ${summaryOf(points, now)}`}>
        {levels.map((level) => (
          <>
            <line class="grid" x1="0" x2="100%" y1={y(level)} y2={y(level)} />
            <text x="-6" y={y(level) + 4} text-anchor="end">
              {percent(level)}
            </text>
          </>
        ))}
        {ticksOf(span).map((time) => (
          <text x={x(time)} y={HEIGHT - 4} text-anchor="middle">
            {time % DAY === 0 ? day(time) : clock(time)}
          </text>
        ))}
        {points.map(({ from, to, rate }) => (
          <rect class="band" x={x(from)} width={across(to - from)} y={y(rate.high)} height={y(rate.low) - y(rate.high)}>
            <title>{`${moment(from, now)}: ${percent(rate.value ?? 0)}, n = ${count(rate.sample ?? rate.total)}`}</title>
          </rect>
        ))}
        {points.map((point, index) => {
          const last = points[index - 1];
          const [cx, cy] = [middle(point), y(point.rate.value)];
          return (
            <g class="series">
              {last?.to === point.from && <line x1={middle(last)} y1={y(last.rate.value)} x2={cx} y2={cy} />}
              <circle cx={cx} cy={cy} r="2.5" />
            </g>
          );
        })}
        {marks
          .filter(({ at }) => at >= span.from && at <= span.to)
          .map(({ at, label, isOnset }) => (
            <g class={isOnset ? "mark onset" : "mark"}>
              <line x1={x(at)} x2={x(at)} y1={isOnset ? TOP : 16} y2={BOTTOM} />
              {!isOnset && <circle cx={x(at)} cy="8" r="8" />}
              <text
                x={x(at)}
                dx={isOnset ? -5 : 0}
                y={isOnset ? BOTTOM - 6 : 12}
                text-anchor={isOnset ? "end" : "middle"}
              >
                {label}
              </text>
            </g>
          ))}
      </svg>
      <details>
        <summary>A point for every {duration(step).replace(/^1 /, "")}, shaded with its interval</summary>
        <Table
          label={`${title} over time`}
          rows={points}
          columns={[
            { head: "From", cell: ({ from }) => <Time at={from} /> },
            { head: `${title} (${basis})`, cell: ({ rate }) => <RateFigure rate={rate} /> },
          ]}
        />
      </details>
    </figure>
  );
};

/** Round shares, from below the lowest interval to above the highest. */
function levelsOf(points: Point[]): number[] {
  const low = 100 * Math.min(...points.map(({ rate }) => rate.low ?? 0));
  const high = 100 * Math.max(...points.map(({ rate }) => rate.high ?? 1));
  const step = [1, 2, 5, 10, 20].find((each) => Math.ceil(high / each) - Math.floor(low / each) <= TICKS) ?? 25;
  const last = Math.max(1, Math.ceil(high / step));
  const first = Math.min(last - 1, Math.floor(low / step));
  return Array.from({ length: last - first + 1 }, (_, index) => ((first + index) * step) / 100);
}

/** None so near the right edge that its label would be cut. */
function ticksOf(span: Span): number[] {
  const { step } = axisOf(span, TICKS + 0.9);
  const first = Math.ceil(span.from / step) * step;
  return Array.from({ length: TICKS + 2 }, (_, index) => first + index * step).filter(
    (time) => time <= span.to - (span.to - span.from) / 25,
  );
}

function summaryOf(points: Point[], now: number): string {
  const byValue = points.toSorted((a, b) => (a.rate.value ?? 0) - (b.rate.value ?? 0));
  const named = { First: points[0], Lowest: byValue[0], Highest: byValue.at(-1), Last: points.at(-1) };
  return Object.entries(named)
    .map(([name, point]) => point && `${name} ${percent(point.rate.value ?? 0)}, at ${moment(point.from, now)}.`)
    .join(" ");
}

/** A share as a length. The number beside it says the same, so it is hidden from screen readers. */
export const Bar: FC<{ share: number; tone?: "bad" }> = ({ share, tone }) => (
  <svg class={tone ? `bar ${tone}` : "bar"} aria-hidden="true">
    <rect width={`${(100 * Math.min(1, Math.max(0, share))).toFixed(1)}%`} height="100%" />
  </svg>
);
