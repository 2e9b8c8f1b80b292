import type { FC } from "hono/jsx";
import { moment } from "./format.js";
import type { Query } from "./scope.js";
import { useVisit } from "./visit.js";

const AGES = ["1h", "24h", "7d", "30d"];
/** These name a place within one agent's range, and mean nothing in another. */
const PLACES = { cursor: undefined, at: undefined, since: undefined };

/** Chooses the agent and the range, and keeps the view's other parameters. It needs no script. */
export const Picker: FC<{ agents: string[]; ages: boolean }> = ({ agents, ages }) => {
  const { link, path, query, scope, now } = useVisit();
  const kept: Query = { ...query, ...PLACES };
  const isCustom = query.to !== undefined || (query.from !== undefined && !AGES.includes(query.from));
  const ends = [scope.from, scope.to].map((time) => (time === undefined ? undefined : moment(time, now)));
  return (
    <div class="picker">
      {(agents.length > 1 || scope.agent !== undefined) && (
        <details class="menu">
          <summary>
            <span class="muted">Agent</span> {scope.agent ?? "all"}
          </summary>
          <div>
            {[undefined, ...agents].map((agent) => (
              <a href={link(path, { ...kept, agent })} aria-current={agent === scope.agent ? "true" : undefined}>
                {agent ?? "All agents"}
              </a>
            ))}
          </div>
        </details>
      )}
      {ages && (
        <nav class="segments" aria-label="Time range">
          {[...AGES, undefined].map((from) => (
            <a
              href={link(path, { ...kept, from, to: undefined })}
              aria-current={!isCustom && from === query.from ? "true" : undefined}
            >
              {from ?? "All"}
            </a>
          ))}
        </nav>
      )}
      <details class="menu">
        <summary>{isCustom ? `${ends[0] ?? "The start"} to ${ends[1] ?? "now"}` : "Range"}</summary>
        <form action={link(path, { agent: undefined, from: undefined, to: undefined })}>
          {Object.entries({ ...kept, from: undefined, to: undefined }).map(
            ([name, value]) => value !== undefined && <input type="hidden" name={name} value={value} />,
          )}
          <End name="from" label="From (UTC)" time={scope.from} />
          <End name="to" label="To (UTC)" time={scope.to} />
          <button type="submit">Show</button>
        </form>
      </details>
    </div>
  );
};

const End: FC<{ name: string; label: string; time?: number }> = ({ name, label, time }) => (
  <label>
    {label}
    <input
      type="datetime-local"
      name={name}
      value={time === undefined ? "" : new Date(time).toISOString().slice(0, 16)}
    />
  </label>
);
