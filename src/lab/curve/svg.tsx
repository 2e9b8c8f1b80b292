import type { FC } from "hono/jsx";
import type { Rate } from "../../measure/rate.js";
import { cut } from "../../support/cut.js";
import { number, percent, plural } from "../../support/numbers.js";
import { APPROXIMATION } from "../replay/report.js";
import type { Curve, CurvePoint } from "./curve.js";
import { FILLERS, type Fillers } from "./lineup.js";

const WIDTH = 720;
const [LEFT, RIGHT, TOP, BOTTOM] = [60, 648, 104, 372];
const MARGIN = 20;
const [FOOT, LEADING] = [434, 16];
const LEVELS = [0, 0.2, 0.4, 0.6, 0.8, 1];
/** The least room between the labels of two sizes. */
const LABEL_ROOM = 46;
const NAMES: Record<Fillers, string> = { random: "Random fillers", lookalike: "Nearest look-alikes" };

// It paints its own ground, since a page's theme need not be the system's. Dashes and shapes repeat the colours.
const STYLE = `
.curve { --ground: #fff; --ink: #1b1f24; --soft: #57606a; --grid: #d8dee4; --random: #0b62c4; --lookalike: #b84a00;
  font: 13px system-ui, sans-serif }
@media (prefers-color-scheme: dark) {
  .curve { --ground: #14181d; --ink: #e8ecf1; --soft: #a3adb8; --grid: #343c45; --random: #6cb2ff; --lookalike: #ffa35c }
}
.curve .ground { fill: var(--ground) }
.curve text { fill: var(--soft) }
.curve .strong { fill: var(--ink); font-weight: 600 }
.curve .grid { stroke: var(--grid) }
.curve .random { fill: var(--random); stroke: var(--random) }
.curve .lookalike { fill: var(--lookalike); stroke: var(--lookalike) }
`;

export interface Caption {
  ranker: string;
  topK: number;
  catalogue: string;
}

const tenth = (value: number): number => Math.round(10 * value) / 10;
const y = (share: number | null): number => tenth(BOTTOM - (BOTTOM - TOP) * (share ?? 0));
const shown = (share: number | null): string => percent(share ?? 0);
const reading = ({ value, low, high }: Rate): string => `${shown(value)} (${shown(low)} to ${shown(high)})`;

/** XML cannot hold most control characters even when escaped, and others would turn the text round. */
function legible(text: string, most: number): string {
  return cut(text, most).replace(/[\p{Cc}\p{Cs}\p{Bidi_Control}\ufffe\uffff]/gu, "\ufffd");
}

const Marker: FC<{ fillers: Fillers; x: number; y: number }> = ({ fillers, x, y }) =>
  fillers === "random" ? <circle cx={x} cy={y} r="3" /> : <path d={`M${x} ${y}m0-4 4 4-4 4-4-4z`} />;

const Line: FC<{ fillers: Fillers; points: string[] }> = ({ fillers, points }) => (
  <polyline points={points.join(" ")} fill="none" stroke-width="2" stroke-dasharray={fillers === "random" ? 0 : 5} />
);

interface SeriesProps {
  fillers: Fillers;
  points: CurvePoint[];
  x: (size: number) => number;
}

const Series: FC<SeriesProps> = ({ fillers, points, x }) => {
  const along = (part: "value" | "low" | "high"): string[] =>
    points.map((point) => `${x(point.size)},${y(point[fillers].retrievalRecall[part])}`);
  return (
    <g class={fillers}>
      <polygon points={[...along("high"), ...along("low").reverse()].join(" ")} opacity="0.18" />
      <Line fillers={fillers} points={along("value")} />
      {points.map(({ size, [fillers]: { retrievalRecall } }) => (
        <g>
          <title>{`${NAMES[fillers]}, ${plural(size, "tool")}: ${reading(retrievalRecall)}`}</title>
          <Marker fillers={fillers} x={x(size)} y={y(retrievalRecall.value)} />
        </g>
      ))}
    </g>
  );
};

const Legend: FC<{ fillers: Fillers; x: number }> = ({ fillers, x }) => (
  <>
    <g class={fillers}>
      <Line fillers={fillers} points={[`${x},78`, `${x + 35},78`]} />
      <Marker fillers={fillers} x={x + 17.5} y={78} />
    </g>
    <text class="strong" x={x + 43} y="82">
      {NAMES[fillers]}
    </text>
  </>
);

function descriptionOf({ points, method }: Curve): string {
  const line = (fillers: Fillers): string =>
    points.map((point) => `${shown(point[fillers].retrievalRecall.value)} at ${number(point.size)}`).join(", ");
  return [...FILLERS.map((fillers) => `${NAMES[fillers]}: ${line(fillers)} tools.`), ...method].join(" ");
}

/** A whole SVG file, which needs no font, script or other file. */
export function drawCurve(curve: Curve, { ranker, topK, catalogue }: Caption): string {
  const { points, seed, caveats } = curve;
  const [first, last] = [points[0], points.at(-1)];
  if (!first || !last?.random.retrievalRecall.total) {
    throw new Error("there is no curve to draw, since no request needs a tool that a search could find");
  }
  const span = Math.log(last.size / first.size);
  const x = (size: number): number =>
    span === 0 ? (LEFT + RIGHT) / 2 : tenth(LEFT + ((RIGHT - LEFT) * Math.log(size / first.size)) / span);
  const labelled = points.filter(({ size }) => size === last.size || x(last.size) - x(size) >= LABEL_ROOM);
  const whole = last.random.retrievalRecall;
  const title = `Retrieval recall in the top ${number(topK)}, by catalogue size`;
  const basis = `Each point rests on the same ${plural(whole.total, "need")}. Bands are 95% intervals. Seed ${seed}.`;
  const footnotes = [basis, ...caveats, APPROXIMATION];
  const height = FOOT + LEADING * footnotes.length;

  const svg = (
    <svg
      xmlns="http://www.w3.org/2000/svg"
      class="curve"
      viewBox={`0 0 ${WIDTH} ${height}`}
      width={WIDTH}
      height={height}
      role="img"
      aria-labelledby="curve-title"
      aria-describedby="curve-description"
    >
      <title id="curve-title">{title}</title>
      <desc id="curve-description">{descriptionOf(curve)}</desc>
      <style>{STYLE}</style>
      <rect class="ground" width={WIDTH} height={height} rx="8" />
      <text class="strong" x={MARGIN} y="30" font-size="17">
        {title}
      </text>
      <text x={MARGIN} y="52">{`${legible(ranker, 50)} on ${legible(catalogue, 40)}`}</text>
      {FILLERS.map((fillers, index) => (
        <Legend fillers={fillers} x={LEFT + 190 * index} />
      ))}
      {LEVELS.map((level) => (
        <>
          <line class="grid" x1={LEFT} x2={RIGHT} y1={y(level)} y2={y(level)} />
          <text x={LEFT - 9} y={y(level) + 4} text-anchor="end">{`${Math.round(100 * level)}%`}</text>
        </>
      ))}
      {points.map(({ size }) => (
        <line class="grid" x1={x(size)} x2={x(size)} y1={BOTTOM} y2={BOTTOM + 5} />
      ))}
      {labelled.map(({ size }) => (
        <text x={x(size)} y={BOTTOM + 20} text-anchor="middle">
          {number(size)}
        </text>
      ))}
      <text x={(LEFT + RIGHT) / 2} y={BOTTOM + 40} text-anchor="middle">
        Tools to search (log scale)
      </text>
      {FILLERS.map((fillers) => (
        <Series fillers={fillers} points={points} x={x} />
      ))}
      <text class="strong" x={x(last.size) + 8} y={y(whole.value) + 4}>
        {shown(whole.value)}
      </text>
      {footnotes.map((note, line) => (
        <text x={MARGIN} y={FOOT + LEADING * line} font-size="12">
          {note}
        </text>
      ))}
    </svg>
  );
  // oxlint-disable-next-line typescript/no-base-to-string -- an element of hono's renders itself
  return `${svg.toString()}\n`;
}
