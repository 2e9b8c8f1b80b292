import type { Context } from "hono";
import type { FC } from "hono/jsx";
import { OUTCOMES } from "../../measure/verdict.js";
import type { TurnFilter } from "../../store/review/filter.js";
import type { TurnList } from "../../store/review/listing.js";
import { Empty, Time } from "../components.js";
import { plural } from "../format.js";
import { show } from "../layout.js";
import { choiceIn, type Query, textIn } from "../scope.js";
import { type PageEnv, useVisit } from "../visit.js";
import { OUTCOME_NAMES } from "./outcome.js";
import { TURN_STYLES } from "./styles.js";
import { TurnTable } from "./table.js";

const PAGE = 50;
const GROUPS = { failed: "Any explained failure", lost: "Any loss in the search", passed_over: "Any tool passed over" };
const SORTS = { abandoned: "Abandoned", guessed: "With a guessed label", "thumbs-down": "With a bare thumbs-down" };
const TOOL_FIELDS = [
  ["tool", "Needed and not called"],
  ["called", "Called and not needed"],
  ["wanted", "Look-alike pair: wanted"],
  ["got", "Look-alike pair: ranked first"],
] as const;

function filterOf(query: Query): TurnFilter {
  const text = (name: string): string | undefined => textIn(query, name)?.trim() || undefined;
  return {
    outcome: choiceIn(query, "outcome", [...OUTCOMES, "failed", "lost", "passed_over"]),
    is: choiceIn(query, "is", ["abandoned", "guessed", "thumbs-down"]),
    tool: text("tool"),
    called: text("called"),
    wanted: text("wanted"),
    got: text("got"),
    q: text("q"),
  };
}

export async function showTurns(c: Context<PageEnv>): Promise<Response> {
  const { run, query, scope, link } = c.var.visit;
  const filter = filterOf(query);
  const probes = choiceIn(query, "probes", ["true", "false"]) === "true";
  const list = await run("listTurns", { ...scope, ...filter, probes, cursor: query.cursor, limit: PAGE });
  const [only, other] = list.items;
  if (list.byReference && only && !other && query.cursor === undefined)
    return c.redirect(link("turn", { id: only.id }));

  const isFiltered = probes || Object.values(filter).some((value) => value !== undefined);
  const lead = "One human message each, and every model call until the next. Newest first.";
  return show(
    c,
    { title: "Turns", lead, assets: [TURN_STYLES] },
    <>
      <Filters filter={filter} probes={probes} isFiltered={isFiltered} />
      {(filter.wanted === undefined) !== (filter.got === undefined) && (
        <p class="notice warn">A look-alike pair takes both tools, so that filter is not applied.</p>
      )}
      {list.items.length > 0 ? (
        <section class="card">
          <TurnTable turns={list.items} />
        </section>
      ) : (
        <Nothing isFiltered={isFiltered} goesOn={list.next !== undefined} />
      )}
      <Paging list={list} />
    </>,
  );
}

const Filters: FC<{ filter: TurnFilter; probes: boolean; isFiltered: boolean }> = ({ filter, probes, isFiltered }) => {
  const { link, query } = useVisit();
  return (
    <form
      class="card filters"
      role="search"
      action={link("turns", { agent: undefined, from: undefined, to: undefined })}
    >
      {["agent", "from", "to"].map((name) => query[name] && <input type="hidden" name={name} value={query[name]} />)}
      <div class="fields">
        <label class="wide">
          Search
          <input type="search" name="q" value={filter.q} placeholder="An id, a tool or words of the request" />
        </label>
        <Choice name="outcome" label="Outcome" names={{ ...GROUPS, ...OUTCOME_NAMES }} />
        <Choice name="is" label="Only turns" names={SORTS} />
        <label class="check">
          <input type="checkbox" name="probes" value="true" checked={probes} /> Probes
        </label>
        <div class="row">
          <button type="submit" class="primary">
            Show
          </button>
          {isFiltered && <a href={link("turns")}>Clear</a>}
        </div>
      </div>
      <details open={TOOL_FIELDS.some(([name]) => filter[name] !== undefined)}>
        <summary>By a tool's exact name</summary>
        <div class="fields">
          {TOOL_FIELDS.map(([name, label]) => (
            <label class="wide">
              {label}
              <input name={name} value={filter[name]} spellcheck={false} autocapitalize="off" />
            </label>
          ))}
        </div>
      </details>
    </form>
  );
};

const Choice: FC<{ name: string; label: string; names: Record<string, string> }> = ({ name, label, names }) => (
  <label>
    {label}
    <select name={name}>
      <option value="">Any</option>
      {Object.entries(names).map(([value, text]) => (
        <option value={value} selected={value === useVisit().query[name]}>
          {text}
        </option>
      ))}
    </select>
  </label>
);

const Nothing: FC<{ isFiltered: boolean; goesOn: boolean }> = ({ isFiltered, goesOn }) => {
  const { scope, query, link } = useVisit();
  if (goesOn) return <Empty title="Nothing found so far" />;
  if (Object.values(scope).some((value) => value !== undefined)) {
    return (
      <Empty title={isFiltered ? "No turn matches in this range" : "No turns in this range"}>
        <a href={link("turns", { ...query, agent: undefined, from: undefined, to: undefined, cursor: undefined })}>
          Look at all agents and all time
        </a>
      </Empty>
    );
  }
  return isFiltered ? (
    <Empty title="No turn matches">
      {query.q ? (
        <>
          Messages and queries can be searched only where <code>captureText</code> kept them.
        </>
      ) : (
        "A turn has an outcome, and tools that it needed, only once it has a label."
      )}
    </Empty>
  ) : (
    <Empty title="No turns yet">
      They appear as soon as a client that <code>sight.wrap()</code> returned, or the proxy, has made a model call.
    </Empty>
  );
};

const Paging: FC<{ list: TurnList }> = ({ list: { items, next, scanned, reached, byReference } }) => {
  const { link, query } = useVisit();
  const searched = !byReference && reached !== undefined && (query.q !== undefined || scanned > items.length);
  return (
    <nav class="row paging" aria-label="Pages">
      <p class="muted">
        {byReference && "These turns share that reference, whatever the filters and the range."}
        {searched && (
          <>
            Found {plural(items.length, "turn")} among {plural(scanned, "turn")}, back to <Time at={reached} />.{" "}
            {next === undefined && "There are no older ones."}
          </>
        )}
      </p>
      {query.cursor !== undefined && <a href={link("turns", { ...query, cursor: undefined })}>Back to the newest</a>}
      {next !== undefined && (
        <a class="button" rel="next" href={link("turns", { ...query, cursor: next })}>
          {items.length < PAGE ? "Look further back" : "Older turns"}
        </a>
      )}
    </nav>
  );
};
