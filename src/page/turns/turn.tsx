import type { Context } from "hono";
import type { Child, FC } from "hono/jsx";
import { describePruned } from "../../measure/pruned.js";
import { toolId } from "../../measure/tool.js";
import type { Turn } from "../../measure/view.js";
import type { TurnDetail } from "../../store/review/detail.js";
import { InvalidInputError } from "../../support/errors.js";
import { Badge, Card, Time } from "../components.js";
import { count } from "../format.js";
import { show, showError } from "../layout.js";
import { reviewAssets } from "../review/assets.js";
import { textIn } from "../scope.js";
import { type PageEnv, useVisit } from "../visit.js";
import { LabelText, SOURCE_NAMES } from "./labels.js";
import { Finding, OutcomeBadge } from "./outcome.js";
import { Calls, Request, Searches, Trace } from "./story.js";
import { TurnLink } from "./table.js";

export async function showTurn(c: Context<PageEnv>): Promise<Response> {
  const { run, query, link, viewer } = c.var.visit;
  const reference = textIn(query, "id")?.trim();
  if (!reference) throw new InvalidInputError("id is missing: give a turn's id, or a response id, trace id or key");
  const [id, other] = await run("turnsNamed", reference);
  if (other !== undefined) return c.redirect(link("turns", { q: reference }));
  const detail = id === undefined ? undefined : await run("turnDetail", { id });
  if (!detail) {
    const { pruned } = await run("answerable", {});
    return showError(
      c,
      404,
      "No such turn",
      `No stored turn goes by ${reference}.${pruned ? ` ${describePruned(pruned)}` : ""}`,
    );
  }

  const { turn } = detail;
  const lead = (
    <>
      <Time at={Date.parse(turn.at)} /> · {turn.agent} · {turn.model}{" "}
      {turn.flags.includes("probe") && <Badge>probe</Badge>}{" "}
      {turn.flags.includes("under_way") && <Badge>under way</Badge>}
    </>
  );
  return show(
    c,
    { title: "Turn", lead, under: "turns", picker: false, assets: reviewAssets(viewer) },
    <>
      <Finding detail={detail} />
      <div class="split">
        <div class="pane">
          <Card title="Request">
            <Request turn={turn} />
          </Card>
          <Card title="Searches">
            <Searches detail={detail} />
            {turn.loop && (
              <p class="notice warn">
                It kept finding <code>{toolId(turn.loop)}</code>, and never called it.
              </p>
            )}
          </Card>
          <Card title="Calls">
            <Calls detail={detail} />
          </Card>
        </div>
        <div class="pane">
          <Card title="Labels" id="labelling">
            <Labels detail={detail} />
            <p id="problem" class="notice bad" role="alert" hidden />
            <details class="labeller" data-of={turn.id} hidden={!viewer.mayReview}>
              <summary class="button" aria-keyshortcuts="l">
                <kbd>l</kbd> Label this turn
              </summary>
              <div />
            </details>
          </Card>
          <Neighbours detail={detail} />
          <Facts turn={turn} />
        </div>
      </div>
    </>,
  );
}

const Labels: FC<{ detail: TurnDetail }> = ({ detail: { labels, turn, drawn } }) => (
  <>
    {labels.length === 0 && <p class="muted">It has none.</p>}
    {labels.map((label) => (
      <div class="label">
        <div class="row">
          <b>{SOURCE_NAMES[label.source]}</b>
          <small>
            <Time at={Date.parse(label.at)} />
          </small>
          {labels.length > 1 && <Badge>{label.id === turn.label?.id ? "decides" : "outranked"}</Badge>}
          {label.source === "reviewer" && useVisit().viewer.mayReview && (
            <button type="button" class="quiet" data-withdraw={label.id}>
              Withdraw
            </button>
          )}
        </div>
        <LabelText label={label} />
        {label.evidence && <a href={useVisit().link("turn", { id: label.evidence.turn })}>See that message</a>}
      </div>
    ))}
    {drawn && <p class="muted">An audit drew this turn, and awaits its review.</p>}
  </>
);

const Neighbours: FC<{ detail: TurnDetail }> = ({ detail: { parent, before, after } }) => {
  const all: [string, Turn | undefined][] = [
    ["Started by", parent],
    ["Before", before],
    ...after.map((turn): [string, Turn] => ["After", turn]),
  ];
  if (all.every(([, turn]) => !turn)) return null;
  return (
    <Card title="Conversation">
      <dl class="facts">
        {all.map(
          ([name, turn]) =>
            turn && (
              <>
                <dt>{name}</dt>
                <dd>
                  <TurnLink turn={turn} /> {turn.outcome && <OutcomeBadge turn={turn} />}
                </dd>
              </>
            ),
        )}
      </dl>
    </Card>
  );
};

const Facts: FC<{ turn: Turn }> = ({ turn }) => {
  const code = (text: string | undefined): Child => text && <code class="copyable">{text}</code>;
  const { input, output, cacheRead } = turn.usage;
  const facts: [string, Child][] = [
    ["Trace", turn.traceId && <Trace id={turn.traceId} />],
    ["Id", code(turn.id)],
    ["Key", code(turn.key)],
    ["Conversation", code(turn.conversation)],
    ["Catalogue", code(turn.catalogue)],
    ["Tokens", `${count(input)} in${cacheRead > 0 ? ` (${count(cacheRead)} cached)` : ""}, ${count(output)} out`],
  ];
  return (
    <Card title="Details">
      <dl class="facts">
        {facts.map(
          ([name, value]) =>
            value && (
              <>
                <dt>{name}</dt>
                <dd>{value}</dd>
              </>
            ),
        )}
      </dl>
    </Card>
  );
};
