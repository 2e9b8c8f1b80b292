import type { Child, FC } from "hono/jsx";
import type { CatalogueChange, ToolEdit } from "../../store/insight/catalogue-change.js";
import { cut } from "../../support/cut.js";
import { Badge, Card, Empty, ToolLink } from "../components.js";
import { count, duration } from "../format.js";

const TONES = { added: "good", removed: "bad", edited: "warn" } as const;
const TEXT_SHOWN = 160;
const WORDS_AROUND = 8;
const AT_ONCE_MS = 5 * 60_000;

export function nearOnset(time: number, onset: number): string {
  const gap = Math.abs(time - onset);
  return gap <= AT_ONCE_MS ? "at the onset" : `${duration(gap)} ${time < onset ? "before" : "after"} the onset`;
}

export const CatalogueCard: FC<{ change?: CatalogueChange; onset: number }> = ({ change, onset }) => {
  if (!change) {
    return (
      <Card title="The catalogue's difference">
        <Empty title="No new catalogue took over within a day of the onset" />
      </Card>
    );
  }
  const { event, totals, edits } = change;

  const sizes = Object.entries(totals).map(([kind, total]) => `${count(total)} ${kind}`);
  const more = totals.added + totals.removed + totals.edited - edits.length;
  return (
    <Card
      title="The catalogue's difference"
      note={`${sizes.join(", ")}, ${event ? nearOnset(event.began.from, onset) : "between the commonest catalogues of the two sides"}.`}
    >
      <ul class="edits">
        {edits.map((edit) => (
          <li>
            <Badge tone={TONES[edit.kind]}>{edit.kind}</Badge>
            <div>
              <ToolLink tool={edit.name} />
              {textOf(edit)}
            </div>
          </li>
        ))}
      </ul>
      {more > 0 && <small>And {count(more)} more. Those that have a part in the drop come first.</small>}
    </Card>
  );
};

function textOf({ before, after }: ToolEdit): Child {
  if (!before || !after) return <p dir="auto">{cut((after ?? before)?.description ?? "", TEXT_SHOWN)}</p>;
  if (before.description !== after.description) return <Rewording was={before.description} is={after.description} />;
  if (before.deferred === after.deferred) return <p>Its arguments changed.</p>;
  return <p>{after.deferred ? "It is now deferred, and has to be found." : "It is no longer deferred."}</p>;
}

/** The words from the first that differs to the last, with a few on each side. */
const Rewording: FC<{ was: string; is: string }> = ({ was, is }) => {
  const [old = [], now = []] = [was, is].map((text) => text.match(/\S+\s*/g) ?? []);
  const shorter = Math.min(old.length, now.length);
  let [head, tail] = [0, 0];
  while (head < shorter && old[head] === now[head]) head++;
  while (head + tail < shorter && old.at(-1 - tail) === now.at(-1 - tail)) tail++;
  const text = (words: string[], from: number, to: number): string => cut(words.slice(from, to).join(""), TEXT_SHOWN);
  const [removed, added] = [old, now].map((words) => text(words, head, words.length - tail));
  return (
    <p dir="auto">
      {head > WORDS_AROUND && "…"}
      {text(now, Math.max(0, head - WORDS_AROUND), head)}
      {removed && <del>{removed}</del>} {added && <ins>{added}</ins>}
      {text(now, now.length - tail, now.length - tail + WORDS_AROUND)}
      {tail > WORDS_AROUND && "…"}
    </p>
  );
};
