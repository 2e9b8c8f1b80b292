import type { Child, FC, PropsWithChildren } from "hono/jsx";
import type { Rate } from "../measure/rate.js";
import { type Tool, toolId } from "../measure/tool.js";
import { count, interval, moment, percent } from "./format.js";
import { useVisit } from "./visit.js";

export type BasisName = "estimated" | "labelled" | "assumed" | "probe" | "label-free";

export const BASIS_NOTES: Record<BasisName, string> = {
  estimated: "From random audits: the best estimate of the truth. Its counts are weighted.",
  labelled: "Labelled turns only. Too low where users mostly report failures.",
  assumed: "All turns, taking silence for success. A ceiling.",
  probe: "Probe turns, whose needs are known.",
  "label-free": "Seen in the traffic itself. It needs no label.",
};

export const Basis: FC<{ name: BasisName }> = ({ name }) => (
  <span class={`basis ${name}`} title={BASIS_NOTES[name]}>
    {name}
  </span>
);

/** Leave out `basis` only where a heading gives it. With no trials, or no rate, it says that nothing is measured. */
export const RateFigure: FC<{ rate?: Rate | null; basis?: BasisName; large?: boolean }> = ({ rate, basis, large }) => (
  <span class={large ? "rate large" : "rate"}>
    {rate && rate.value !== null ? (
      <>
        <b>{percent(rate.value, large ? 1 : 0)}</b>{" "}
        <small>
          <span class="unseen">95% interval </span>
          {interval(rate.low ?? 0, rate.high ?? 1)} · n&nbsp;=&nbsp;
          {count(rate.sample ?? rate.total)}
        </small>
      </>
    ) : (
      <span class="muted">not measured yet</span>
    )}{" "}
    {basis && <Basis name={basis} />}
  </span>
);

export const ToolLink: FC<{ tool: Tool | string }> = ({ tool }) => {
  const name = typeof tool === "string" ? tool : toolId(tool);
  return (
    <a class="tool" href={useVisit().link("tool", { name })}>
      {name}
    </a>
  );
};

export const Time: FC<{ at: number }> = ({ at }) => (
  <time datetime={new Date(at).toISOString()}>{moment(at, useVisit().now)}</time>
);

export type Tone = "good" | "bad" | "warn" | "plain";

export const Badge: FC<PropsWithChildren<{ tone?: Tone }>> = ({ tone = "plain", children }) => (
  <span class={`badge ${tone}`}>{children}</span>
);

export const Card: FC<PropsWithChildren<{ title: Child; note?: Child; id?: string }>> = (props) => (
  <section class="card" id={props.id}>
    <header>
      <h2>{props.title}</h2>
      {props.note && <p>{props.note}</p>}
    </header>
    {props.children}
  </section>
);

export interface Column<Row> {
  head: Child;
  cell: (row: Row) => Child;
  numeric?: boolean;
}

interface TableProps<Row> {
  /** Names it for a screen reader. */
  label: string;
  columns: Column<Row>[];
  rows: Row[];
  /** On a narrow screen, each row becomes a list of headings and values. Otherwise it scrolls, also by keyboard. */
  folds?: boolean;
}

export function Table<Row>({ label, columns, rows, folds }: TableProps<Row>): ReturnType<FC> {
  return (
    <div class="scroll" role="region" aria-label={label} tabindex={0}>
      <table class={folds ? "folds" : undefined}>
        <thead>
          <tr>
            {columns.map(({ head, numeric }) => (
              <th scope="col" class={numeric ? "numeric" : undefined}>
                {head}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr>
              {columns.map(({ head, cell, numeric }) => (
                <td
                  class={numeric ? "numeric" : undefined}
                  data-head={folds && typeof head === "string" ? head : undefined}
                >
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

export const Empty: FC<PropsWithChildren<{ title: string }>> = ({ title, children }) => (
  <div class="empty">
    <strong>{title}</strong>
    {children && <div>{children}</div>}
  </div>
);
