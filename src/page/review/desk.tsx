import type { FC } from "hono/jsx";
import { isKnown } from "../../measure/label.js";
import { toolId } from "../../measure/tool.js";
import type { Turn } from "../../measure/view.js";
import { LEASE_MINUTES } from "../../store/review/claims.js";
import type { TurnDetail } from "../../store/review/detail.js";
import type { Queue, Queues } from "../../store/review/queues.js";
import type { Suggestion } from "../../store/review/tools.js";
import { cut } from "../../support/cut.js";
import { Card, Empty, Time } from "../components.js";
import { plural } from "../format.js";
import { LabelText, SOURCE_NAMES } from "../turns/labels.js";
import { Calls, Request, Searches, Trace } from "../turns/story.js";
import { useVisit } from "../visit.js";
import { Answers, Key } from "./answers.js";

const MOST_OF_NEIGHBOUR = 300;

/** Its words and calls alone: its outcome could rest on the very guess that is kept from the reviewer. */
const Neighbour: FC<{ name: string; turn?: Turn }> = ({ name, turn }) => {
  if (!turn || (!turn.text && turn.calls.length === 0)) return null;
  const called = [...new Set(turn.calls.map(toolId))].slice(0, 3).join(", ");
  return (
    <>
      <h3>{name}</h3>
      <p class="aside">
        {turn.text && <q dir="auto">{cut(turn.text, MOST_OF_NEIGHBOUR)}</q>}{" "}
        {called && (
          <small>
            called <code>{called}</code>
          </small>
        )}
      </p>
    </>
  );
};

/** One turn to review, beside the answers. */
export const Desk: FC<{ detail: TurnDetail; suggestions: Suggestion[] }> = ({ detail, suggestions }) => {
  const { turn, labels, drawn, parent, before, after } = detail;
  const { link } = useVisit();
  // What it needed is the question, so no guess marks the results as if that were known.
  const unmarked = { ...detail, fates: [], unexpected: [] };
  return (
    <div class="split">
      <section class="card" aria-label="The turn">
        <p class="row muted">
          <span>
            <Time at={Date.parse(turn.at)} /> · {turn.agent}
          </span>
          {turn.text && turn.traceId && <Trace id={turn.traceId} shortcut="t" />}
          {!drawn && (
            <a href={link("turn", { id: turn.id })} target="_blank">
              The whole turn
            </a>
          )}
        </p>
        <Neighbour name={before ? "The turn before" : "The turn that started it"} turn={before ?? parent} />
        <Request turn={turn} />
        <h3>Searched</h3>
        <Searches detail={unmarked} brief />
        <h3>Called</h3>
        <Calls detail={unmarked} brief />
        <Neighbour name="The turn after" turn={after[0]} />
        {labels.map((label) => (
          <div class="notice warn">
            <b>{isKnown(label.source) ? SOURCE_NAMES[label.source] : `Guess (${label.source})`}</b>
            <LabelText label={label} />
          </div>
        ))}
      </section>
      <Card title="Which tools did it need?">
        <Answers detail={detail} suggestions={suggestions}>
          <Key name="s" data-skip aria-describedby={drawn ? "skipping" : undefined}>
            Skip
          </Key>
        </Answers>
        {drawn && <small id="skipping">Skip only what you cannot tell: a skipped draw widens the interval.</small>}
      </Card>
    </div>
  );
};

const WHEN_EMPTY: Record<Queue, [string, string]> = {
  audit: ["No drawn turn is waiting", "Draw an audit: a random sample, once reviewed, is what gives true rates."],
  "thumbs-down": [
    "No bare thumbs-down is waiting",
    "Turns come here when a label says that they went wrong, but not what they needed.",
  ],
  guessed: [
    "No guessed label is waiting",
    "Turns come here when the judge labels them, or toolsight infers a label from the next message.",
  ],
};

export const EmptyDesk: FC<{ queue: Queue; queues: Queues }> = ({ queue, queues: { skipped, held } }) => {
  if (skipped + held === 0) return <Empty title={WHEN_EMPTY[queue][0]}>{WHEN_EMPTY[queue][1]}</Empty>;
  return (
    <Empty title="Nothing more for you here">
      <div class="stack">
        {held > 0 && (
          <p>
            Other reviewers hold {plural(held, "turn")}. One that is not answered comes back within {LEASE_MINUTES}{" "}
            minutes.
          </p>
        )}
        {skipped > 0 && (
          <p>
            You skipped {plural(skipped, "turn")}.{" "}
            {queue === "audit" && "The intervals allow for any answer to a skipped draw, so each one widens them."}
          </p>
        )}
        <p>
          <Key name="a" data-again>
            {skipped > 0 ? "Go through the skipped again" : "Look again"}
          </Key>
        </p>
      </div>
    </Empty>
  );
};
