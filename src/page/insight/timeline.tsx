import type { Child, FC } from "hono/jsx";
import type { DeployEvent, Timeline } from "../../store/insight/timeline.js";
import { Card, Empty, Time, ToolLink } from "../components.js";
import { count, plural } from "../format.js";
import { joined } from "../turns/outcome.js";
import { useVisit } from "../visit.js";
import type { Mark } from "./chart.js";

const TITLES = { catalogue: "Catalogue", model: "Model", prompt: "System prompt" };

export function marksOf({ events }: Timeline): Mark[] {
  return events.map(({ began }, index) => ({ at: began.from, label: String(index + 1) }));
}

function whatHappened({ kind, value, previous, difference }: DeployEvent): Child {
  if (kind === "prompt") return "changed within this hour";
  if (kind === "model") {
    return (
      <>
        <code>{value}</code> took over from <code>{previous}</code>
      </>
    );
  }
  const parts = Object.entries(difference ?? {}).filter(([, { total }]) => total > 0);
  if (parts.length === 0) return "a new version";
  return parts.map(([verb, { total, names }], index) => (
    <>
      {index > 0 && "; "}
      {verb}{" "}
      {joined([
        ...names.map((name) => <ToolLink tool={name} />),
        ...(total > names.length ? [`${count(total - names.length)} more`] : []),
      ])}
    </>
  ));
}

export const TimelineCard: FC<{ timeline: Timeline }> = ({ timeline: { events, earlier, varied } }) => {
  const { link, scope } = useVisit();
  const whose = (agent: string): string => (scope.agent === undefined ? ` of ${agent}` : "");
  return (
    <Card title="Timeline" note="When a new catalogue, model or system prompt took over most turns.">
      {events.length === 0 ? (
        <Empty title="None took over in this time" />
      ) : (
        <ol class="timeline">
          {events.map((event) => (
            <li>
              <div>
                <b>{TITLES[event.kind]}</b>
                {whose(event.agent)}: {whatHappened(event)}
              </div>
              <small>
                <Time at={event.began.from} /> ·{" "}
                <a href={link("changes", { agent: event.agent, since: event.began.from })}>Compare before and after</a>
              </small>
            </li>
          ))}
        </ol>
      )}
      {earlier > 0 && <small>And {plural(earlier, "other change")}. Narrow the range to see them.</small>}
      {varied.map(({ agent, kind }) => (
        <small>
          The {TITLES[kind].toLowerCase()}
          {whose(agent)} differs too much from turn to turn for its changes to be told.
        </small>
      ))}
    </Card>
  );
};
