import type { Child, FC } from "hono/jsx";
import type { Rates } from "../../measure/figures.js";
import { RATE_TITLES } from "../../measure/tally.js";
import { BASES, type BasisName, type OnBases, type Trend } from "../../store/insight/bases.js";
import { BASIS_NOTES, Basis, Card, Empty, RateFigure, ToolLink } from "../components.js";
import { useVisit } from "../visit.js";
import { Chart, type Mark } from "./chart.js";

const QUESTIONS = {
  retrievalRecall: "Did the search return the tool that was needed?",
  selectionAccuracy: "Once it was on offer, did the model call it?",
};

/** `""` is no tool. */
export const ToolOrNone: FC<{ name: string }> = ({ name }) =>
  name === "" ? <span class="muted">no tool</span> : <ToolLink tool={name} />;

export const BasisSwitch: FC<{ basis: BasisName; hasEstimate: boolean }> = ({ basis, hasEstimate }) => {
  const { link, path, query } = useVisit();
  return (
    <div class="row">
      <nav class="segments" aria-label="Basis">
        {BASES.filter((each) => hasEstimate || each !== "estimated").map((each) => (
          <a href={link(path, { ...query, basis: each })} aria-current={each === basis ? "true" : undefined}>
            {each}
          </a>
        ))}
      </nav>
      <small>{BASIS_NOTES[basis]}</small>
    </div>
  );
};

interface HeadlinesProps {
  rates: OnBases<Rates>;
  basis: BasisName;
  trends?: Record<keyof typeof QUESTIONS, Trend>;
  marks?: Mark[];
}

/** The two rates: large on the chosen basis, small on the others, and over time. */
export const Headlines: FC<HeadlinesProps> = ({ rates, basis, trends, marks }) => (
  <div class="columns">
    {(["retrievalRecall", "selectionAccuracy"] as const).map((rate) => {
      const title = RATE_TITLES[rate];
      const others = BASES.filter((each) => each !== basis && rates[each]?.[rate].total);
      const trend = trends?.[rate];
      return (
        <Card title={title} note={QUESTIONS[rate]}>
          <div class="headline">
            <RateFigure large rate={rates[basis]?.[rate]} basis={rates[basis] ? basis : undefined} />
            <div class="others">
              {others.map((each) => (
                <RateFigure rate={rates[each]?.[rate]} basis={each} />
              ))}
            </div>
          </div>
          {trend && trend.points.length > 0 && <Chart title={title} basis={basis} trend={trend} marks={marks} />}
        </Card>
      );
    })}
  </div>
);

export function noted(text: Child, basis: Parameters<typeof Basis>[0]["name"]): Child {
  return (
    <>
      {text} <Basis name={basis} />
    </>
  );
}

export const NoTurns: FC = () => {
  const { scope, link, path, query } = useVisit();
  if (Object.values(scope).some((value) => value !== undefined)) {
    return (
      <Empty title="No turns match this agent and range">
        <a href={link(path, { ...query, agent: undefined, from: undefined, to: undefined })}>Show all turns</a>
      </Empty>
    );
  }
  return (
    <Empty title="No turns yet">
      Call the model through <code>sight.wrap(client)</code> or <code>toolsight proxy</code>, on this store. If the app
      already does, <code>toolsight doctor</code> says why nothing arrives.
    </Empty>
  );
};
