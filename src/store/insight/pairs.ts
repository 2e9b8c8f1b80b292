import { groupBy, sum } from "../../measure/collections.js";
import { estimateOf } from "../../measure/estimate.js";
import { type Figures, figuresOf, onBasis } from "../../measure/figures.js";
import { isMeasured } from "../../measure/report.js";
import { commonest } from "../../watch/overview.js";
import { selectTotals } from "../rollups.js";
import { selectSample } from "../samples.js";
import type { Selection } from "../store.js";
import type { Workspace } from "../workspace.js";
import type { BasisName } from "./bases.js";

const PAIRS = 15;
const MATRIX_ROWS = 15;
const MATRIX_COLUMNS = 12;

/** One needed tool, and what was called for it. `""` is no tool. */
export interface MatrixRow {
  wanted: string;
  right: number;
  wrong: number;
  /** One for each column. */
  cells: number[];
}

export interface Pairs {
  basis: BasisName;
  hasEstimate: boolean;
  measured: boolean;
  turns: number;
  lookalikes: Omit<Figures["lookalikeRankedFirst"], "pairs"> & {
    distinct: number;
    /** `of` the turns that searched for the wanted tool. */
    pairs: { wanted: string; got: string; count: number; of: number }[];
  };
  /** The corner of the confusion matrix that holds the most mistakes. */
  matrix: { columns: string[]; rows: MatrixRow[]; confused: number; mistakes: number };
}

export async function selectPairs(workspace: Workspace, request: Selection & { basis?: BasisName }): Promise<Pairs> {
  const totals = await selectTotals(workspace.db, request, true);
  const estimate = estimateOf(await selectSample(workspace, request), Infinity);
  const wished = request.basis ?? "estimated";
  const unaudited = wished === "labelled" ? wished : "assumed";
  const audited = wished === "estimated" ? estimate : null;
  const figures = audited ?? figuresOf(onBasis(totals, unaudited), Infinity);

  const { pairs, ...counts } = figures.lookalikeRankedFirst;
  const searched = new Map(figures.by.tool.map(({ name, firstSearchRecall }) => [name, firstSearchRecall.total]));
  return {
    basis: audited ? "estimated" : unaudited,
    hasEstimate: estimate !== null,
    measured: isMeasured(totals),
    turns: figures.turns,
    lookalikes: {
      ...counts,
      distinct: pairs.length,
      pairs: pairs.slice(0, PAIRS).map((pair) => ({ ...pair, of: Math.round(searched.get(pair.wanted) ?? 0) })),
    },
    matrix: matrixOf(figures.confusion),
  };
}

function matrixOf(confusion: Figures["confusion"]): Pairs["matrix"] {
  const cells = confusion.map(({ wanted, called, count }) => ({ wanted: wanted ?? "", called: called ?? "", count }));
  const mistakes = cells.filter(({ wanted, called, count }) => wanted !== called && count > 0);
  const worst = commonest(
    mistakes.map(({ wanted, count }) => [wanted, count]),
    MATRIX_ROWS,
  );
  const columns = commonest(
    mistakes.filter(({ wanted }) => worst.includes(wanted)).map(({ called, count }) => [called, count]),
    MATRIX_COLUMNS,
  );
  const byWanted = groupBy(cells, ({ wanted }) => wanted);
  const rows = worst.map((wanted) => {
    const own = new Map(byWanted.get(wanted)?.map(({ called, count }) => [called, count]));
    const right = own.get(wanted) ?? 0;
    own.delete(wanted);
    return { wanted, right, wrong: sum(own.values()), cells: columns.map((called) => own.get(called) ?? 0) };
  });
  const confused = new Set(mistakes.map(({ wanted }) => wanted)).size;
  return { columns, rows, confused, mistakes: sum(mistakes.map(({ count }) => count)) };
}
