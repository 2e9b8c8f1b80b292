import type { FC } from "hono/jsx";
import type { SearchMode } from "../../measure/exchange.js";
import { toolId } from "../../measure/tool.js";
import type { Turn, TurnCall, TurnSearch } from "../../measure/view.js";
import type { TurnDetail } from "../../store/review/detail.js";
import { Badge, ToolLink } from "../components.js";
import { plural } from "../format.js";
import { useVisit } from "../visit.js";

const RESULTS_SHOWN = 10;
const MODES: Record<SearchMode, string> = {
  bm25: "BM25",
  regex: "regex",
  custom: "the app's search",
  prefilter: "the app's pre-filter",
  name: "by name",
  unknown: "unknown mode",
};

interface Told {
  detail: TurnDetail;
  /** For a review, where the descriptions stand beside the answers. */
  brief?: boolean;
}

function traceHref(template: string | undefined, traceId: string): string | undefined {
  const url = template?.replaceAll("{traceId}", encodeURIComponent(traceId));
  return url !== undefined && /^https?:\/\//i.test(url) ? url : undefined;
}

/** A link where the app has said how to make one. Otherwise the id, which one click selects. */
export const Trace: FC<{ id: string; shortcut?: string }> = ({ id, shortcut }) => {
  const href = traceHref(useVisit().traceUrl, id);
  if (href === undefined) return <code class="copyable">{id}</code>;
  return (
    <a href={href} target="_blank" rel="noreferrer" aria-keyshortcuts={shortcut}>
      {shortcut && <kbd>{shortcut}</kbd>} Open the trace
    </a>
  );
};

export const Request: FC<{ turn: Turn }> = ({ turn }) => {
  const { text, traceId, key, responseIds, id, searches, calls } = turn;
  if (text?.trim()) {
    return (
      <blockquote class="request" dir="auto" tabindex={text.length > 400 ? 0 : undefined}>
        {text}
      </blockquote>
    );
  }
  const keepsText = searches.some(({ query }) => query !== undefined) || calls.some((call) => call.arguments);
  return (
    <div class="notice stack">
      <p>
        {keepsText || text !== undefined ? (
          "The request held no text, or was not recorded."
        ) : (
          <>
            No text was kept: messages, queries and arguments are stored only with <code>captureText</code> on.
          </>
        )}
      </p>
      {traceId === undefined ? (
        <p>
          It has no trace either. Look for it in your own logs, by{" "}
          <code class="copyable">{key ?? responseIds[0] ?? id}</code>
        </p>
      ) : (
        <p>
          Read the request in its trace: <Trace id={traceId} shortcut="t" />
        </p>
      )}
    </div>
  );
};

function isNeeded({ fates }: TurnDetail, id: string): boolean {
  return fates.some(({ need }) => need.some((tool) => toolId(tool) === id));
}

function isCalled({ turn }: TurnDetail, id: string): boolean {
  return [...turn.calls, ...turn.builtinCalls].some((call) => toolId(call) === id);
}

const Description: FC<Told & { id: string }> = ({ detail, brief, id }) => {
  const description = detail.descriptions.get(id);
  return brief || !description ? null : (
    <p class="description" dir="auto">
      {description}
    </p>
  );
};

/** A tool's own view shows its failing turns and their guesses, so a review does not link to it. */
const Name: FC<{ id: string; brief?: boolean }> = ({ id, brief }) =>
  brief ? <code>{id}</code> : <ToolLink tool={id} />;

const Result: FC<Told & { id: string; rank: number }> = ({ detail, brief, id, rank }) => {
  const needed = isNeeded(detail, id);
  const isLookalike = !brief && rank === 1 && detail.lookalike !== undefined && toolId(detail.lookalike.got) === id;
  return (
    <li class={needed ? "needed" : undefined}>
      <span class="rank">{rank}</span>
      <div>
        <Name id={id} brief={brief} /> {needed && <Badge tone="good">needed</Badge>}{" "}
        {isCalled(detail, id) && <Badge tone={detail.unexpected.includes(id) ? "bad" : "plain"}>called</Badge>}{" "}
        {isLookalike && <Badge tone="warn">look-alike</Badge>}
        <Description detail={detail} brief={brief} id={id} />
      </div>
    </li>
  );
};

/** What a search was given besides its query. Arguments that were cut short are no JSON, and are shown as kept. */
function besidesQuery({ query, arguments: all = "{}" }: Omit<TurnSearch, "results">): string {
  try {
    const others = Object.entries(JSON.parse(all)).filter(([, value]) => value !== query);
    return others.map(([name, value]) => `${name}: ${JSON.stringify(value)}`).join(", ");
  } catch {
    return all;
  }
}

const Query: FC<{ search: Omit<TurnSearch, "results">; note: string }> = ({ search, note }) => (
  <p>
    {search.query && <q dir="auto">{search.query}</q>}{" "}
    <small>{[MODES[search.mode], besidesQuery(search), note].filter(Boolean).join(" · ")}</small>
  </p>
);

const Search: FC<Told & { search: TurnSearch }> = ({ search, ...told }) => {
  const results = search.results.map((tool, index) => ({ id: toolId(tool), rank: index + 1 }));
  const shown = results.filter(
    ({ id, rank }) => rank <= RESULTS_SHOWN || isNeeded(told.detail, id) || isCalled(told.detail, id),
  );
  const rest = results.filter((result) => !shown.includes(result));
  const list = (some: typeof results): ReturnType<FC> => (
    <ol class="results">
      {some.map((result) => (
        <Result {...told} {...result} />
      ))}
    </ol>
  );
  return (
    <div class="stack">
      <Query search={search} note={search.error === undefined ? plural(results.length, "result") : "failed"} />
      {search.error !== undefined && <p class="notice bad">It returned an error: {search.error}</p>}
      {shown.length > 0 && list(shown)}
      {rest.length > 0 && (
        <details>
          <summary>{plural(rest.length, "other result")}</summary>
          {list(rest)}
        </details>
      )}
      {search.namedMisses?.map((tool) => (
        <p class="notice warn">
          The query names <code>{toolId(tool)}</code>, and the results lack it.
        </p>
      ))}
    </div>
  );
};

export const Searches: FC<Told> = ({ detail, brief }) => {
  const { searches, pendingSearches } = detail.turn;
  const unfound = brief
    ? []
    : detail.fates.filter(({ retrieved, met }) => !retrieved && !met).map(({ tool }) => toolId(tool));
  const whereabouts = (id: string): string =>
    detail.absent.includes(id)
      ? "not in the catalogue"
      : detail.atHand.includes(id)
        ? "at hand without a search"
        : "not returned";
  return (
    <>
      {searches.length + pendingSearches.length === 0 && <p class="muted">It made no search.</p>}
      {searches.map((search) => (
        <Search detail={detail} brief={brief} search={search} />
      ))}
      {pendingSearches.map((search) => (
        <Query search={search} note="its result was not seen" />
      ))}
      {unfound.length > 0 && (
        <ul class="results unfound">
          {unfound.map((id) => (
            <li class="needed">
              <span class="rank">–</span>
              <div>
                <ToolLink tool={id} /> <Badge tone="good">needed</Badge> <small>{whereabouts(id)}</small>
                <Description detail={detail} id={id} />
              </div>
            </li>
          ))}
        </ul>
      )}
    </>
  );
};

export const Calls: FC<Told> = ({ detail, brief }) => {
  const { calls, builtinCalls, searches, flags } = detail.turn;
  const all: TurnCall[] = [...calls, ...builtinCalls];
  if (all.length === 0)
    return <p class="muted">It {flags.includes("under_way") ? "has so far " : ""}called no tool.</p>;
  const retrieved = new Set(searches.flatMap(({ results }) => results.map(toolId)));
  return (
    <ol class="results">
      {all.map((call, index) => {
        const id = toolId(call);
        return (
          <li>
            <span class="rank">{index + 1}</span>
            <div>
              <Name id={id} brief={brief} /> {isNeeded(detail, id) && <Badge tone="good">needed</Badge>}{" "}
              {detail.unexpected.includes(id) && <Badge tone="bad">not needed</Badge>}{" "}
              {detail.absent.includes(id) && <Badge tone="bad">not in the catalogue</Badge>}{" "}
              {call.failed && <Badge tone="warn">returned an error</Badge>}{" "}
              {call.invalidArguments && <Badge tone="warn">arguments break the schema</Badge>}{" "}
              {call.fromCode && <Badge>from code</Badge>} {index >= calls.length && <Badge>the provider's own</Badge>}
              <Description detail={detail} brief={brief || retrieved.has(id)} id={id} />
              {call.arguments !== undefined && call.arguments !== "{}" && <pre>{call.arguments}</pre>}
            </div>
          </li>
        );
      })}
    </ol>
  );
};
