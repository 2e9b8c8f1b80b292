import type { Context } from "hono";
import { QUEUES, type Queue } from "../../store/review/queues.js";
import { count } from "../format.js";
import { show } from "../layout.js";
import { choiceIn, type Query } from "../scope.js";
import type { PageEnv } from "../visit.js";
import { Key } from "./answers.js";
import { reviewAssets } from "./assets.js";
import { Progress, points, progressOf } from "./progress.js";

const QUEUE_NAMES: Record<Queue, string> = { audit: "Audit", "thumbs-down": "Thumbs-down", guessed: "Guessed" };
const PRECISIONS = [0.1, 0.05, 0.03];
const USUAL_DRAW = 50;

export function queueIn(query: Query): Queue {
  return choiceIn(query, "queue", QUEUES) ?? "audit";
}

/** It leases no turn, since a link from anywhere can ask for it. The script does that. */
export async function showReview(c: Context<PageEnv>): Promise<Response> {
  const { run, scope, query, link, now, viewer } = c.var.visit;
  const queue = queueIn(query);
  const report = await progressOf(c.var.visit);
  const lead = "Say what turns needed. Reviewing a random draw gives the true rates.";
  if (!viewer.mayReview) {
    return show(
      c,
      { title: "Review", lead, assets: reviewAssets(viewer) },
      <>
        <p class="notice">
          Your token only reads. To label turns,{" "}
          <a href={link("login", { next: "ui/review" })}>log in with a review token</a>.
        </p>
        <section class="card" aria-label="The estimate">
          <div id="estimate">
            <Progress report={report} />
          </div>
        </section>
      </>,
    );
  }
  const { waiting } = await run("reviewQueues", { ...scope, probes: false, queue, reviewer: "", skipped: [], now });
  return show(
    c,
    { title: "Review", lead, assets: reviewAssets(viewer) },
    <>
      <section class="card progress" aria-label="The estimate">
        <div id="estimate">
          <Progress report={report} />
        </div>
        <div class="drawing">
          <h2>
            Audit some turns <kbd aria-hidden="true">d</kbd>
          </h2>
          <form
            id="draw"
            class="row"
            data-then={queue === "audit" ? undefined : link("review", { ...query, queue: undefined })}
          >
            <input
              type="number"
              name="count"
              aria-label="Turns to draw"
              aria-keyshortcuts="d"
              value={USUAL_DRAW}
              min={1}
              max={10_000}
              required
            />
            <button type="submit">Draw at random</button>
          </form>
          <div class="row">
            <small id="aim">Aim for</small>
            <nav class="segments" aria-labelledby="aim">
              {PRECISIONS.map((precision) => (
                <a
                  href={link("review", { ...query, precision })}
                  aria-current={precision === report.audit.precision ? "true" : undefined}
                >
                  {points(precision)}
                </a>
              ))}
            </nav>
            <small>points</small>
          </div>
        </div>
      </section>
      <div class="row queues">
        <nav class="segments" aria-label="Queues">
          {QUEUES.map((each) => (
            <a href={link("review", { ...query, queue: each })} aria-current={each === queue ? "true" : undefined}>
              {QUEUE_NAMES[each]} <b data-waiting={each}>{count(waiting[each])}</b>
            </a>
          ))}
        </nav>
        <p id="status" role="status" />
        <Key name="u" id="undo" disabled>
          Undo
        </Key>
      </div>
      <p id="problem" class="notice bad" role="alert" hidden />
      <div id="desk" role="region" aria-label="The turn to review" tabindex={-1} aria-busy="true">
        <noscript>
          <p class="notice warn">Reviewing needs JavaScript.</p>
        </noscript>
      </div>
      <template id="stalled">
        <div class="empty">
          <Key name="a" data-retry>
            Try again
          </Key>
        </div>
      </template>
    </>,
  );
}
