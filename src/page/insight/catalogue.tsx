import type { Child, FC } from "hono/jsx";
import type { CatalogueChange, ToolEdit } from "../../store/insight/catalogue-change.js";
import { Badge, Card, Empty, ToolLink } from "../components.js";
import { count, duration } from "../format.js";
import { cut } from "../turns/table.js";

const TONES = { added: "good", removed: "bad", edited: "warn" } as const;
const TEXT_SHOWN = 280;
const AT_ONCE_MS = 5 * 60_000;

export const CatalogueCard: FC<{ change?: CatalogueChange; onset: number }> = ({ change, onset }) => {
  if (!change) {
    return (
      <Card title="The catalogue's difference">
        <Empty title="No new catalogue took over within a day of the onset" />
      </Card>
    );
  }
  const { event, totals, edits } = change;
  const gap = (event?.began.from ?? onset) - onset;
  const when = Math.abs(gap) <= AT_ONCE_MS ? "at" : `${duration(Math.abs(gap))} ${gap < 0 ? "before" : "after"}`;
  const sizes = Object.entries(totals).map(([kind, total]) => `${count(total)} ${kind}`);
  const more = totals.added + totals.removed + totals.edited - edits.length;
  return (
    <Card
      title="The catalogue's difference"
      note={`${sizes.join(", ")}, ${event ? `${when} the onset` : "between the commonest catalogues of the two sides"}.`}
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
  if (before.description !== after.description) {
    // Both start a little before the first difference, which may be far into a long description.
    let same = 0;
    while (before.description[same] === after.description[same]) same++;
    const start = same < TEXT_SHOWN / 2 ? 0 : before.description.lastIndexOf(" ", same - 40) + 1;
    const from = (text: string): string => (start > 0 ? "…" : "") + cut(text.slice(start), TEXT_SHOWN);
    return (
      <>
        <p>
          Was: <del>{from(before.description)}</del>
        </p>
        <p>
          Now: <ins>{from(after.description)}</ins>
        </p>
      </>
    );
  }
  if (before.deferred === after.deferred) return <p>Its arguments changed.</p>;
  return <p>{after.deferred ? "It is now deferred, and has to be found." : "It is no longer deferred."}</p>;
}
