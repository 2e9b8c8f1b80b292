import type { Child, FC } from "hono/jsx";
import { toolId } from "../../measure/tool.js";
import type { Turn } from "../../measure/view.js";
import { cut } from "../../support/cut.js";
import { Table, Time } from "../components.js";
import { useVisit } from "../visit.js";
import { OutcomeBadge } from "./outcome.js";

const MOST_CHARACTERS = 160;
const MOST_TOOLS = 3;

/** By its request; else by its first query; else by its id. */
export const TurnLink: FC<{ turn: Turn }> = ({ turn }) => {
  const text = turn.text?.trim() || turn.searches.find(({ query }) => query)?.query;
  return (
    <a class="turn-link" dir="auto" href={useVisit().link("turn", { id: turn.id })}>
      {text ? cut(text, MOST_CHARACTERS) : <code>{turn.id}</code>}
    </a>
  );
};

function names(heading: string, ids: string[] | undefined): Child {
  if (!ids) return undefined;
  const all = [...new Set(ids)];
  return (
    <div class="names" data-heading={heading}>
      {all.length === 0 && <span class="muted">no tool</span>}
      {all.slice(0, MOST_TOOLS).map((id) => (
        <code>{id}</code>
      ))}
      {all.length > MOST_TOOLS && <small>and {all.length - MOST_TOOLS} more</small>}
    </div>
  );
}

/** A view that uses it needs `TURN_STYLES` among its assets. */
export const TurnTable: FC<{ turns: Turn[]; label?: string }> = ({ turns, label = "Turns" }) => {
  const showsAgent = new Set(turns.map(({ agent }) => agent)).size > 1;
  const when = ({ at, agent }: Turn): Child => (
    <span class="muted">
      <Time at={Date.parse(at)} /> {showsAgent && <small class="agent">{agent}</small>}
    </span>
  );
  const needed = (turn: Turn): string[] | undefined => turn.label?.expected?.map((need) => [need].flat().join(" or "));
  return (
    <div class="turns">
      <Table
        label={label}
        rows={turns}
        columns={[
          { head: "Time", cell: when },
          { head: "Request", cell: (turn) => <TurnLink turn={turn} /> },
          { head: "Called", cell: (turn) => names("Called", [...turn.calls, ...turn.builtinCalls].map(toolId)) },
          { head: "Needed", cell: (turn) => names("Needed", needed(turn)) },
          { head: "Outcome", cell: (turn) => <OutcomeBadge turn={turn} /> },
        ]}
      />
    </div>
  );
};
