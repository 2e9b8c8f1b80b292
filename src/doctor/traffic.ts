import { sum } from "../measure/collections.js";
import { Totals } from "../measure/figures.js";
import { tallyExchange } from "../measure/scoring.js";
import { DAY } from "../measure/time.js";
import { number, plural, some } from "../support/numbers.js";
import type { Evidence } from "./evidence.js";
import { type Finding, type Result, when } from "./finding.js";

/** So many failures in a row are an outage, and no passing overload. */
const FAILING_RUN = 10;
const UNREADABLE_SHARE = 0.05;

export const HOW_TO_RECORD =
  "Library: call the model through what sight.wrap(client) returns, or give the client sight.fetch(); a script must await sight.close(). Proxy: set the agent's base URL to the address that toolsight proxy prints. Collector: an agent whose token or address is refused warns in its own log.";

const STILL_WRITES = `If the agent has run since, check that it still writes to this store. ${HOW_TO_RECORD}`;

const CURES: [cause: RegExp, cure: string][] = [
  [/^http_40[13]$/, "The provider refuses the key."],
  [/^http_404$/, "Check the base URL (the proxy's --upstream) and the model's name."],
  [/^http_4(?:00|13|22)$/, "The provider rejects the request, and its reply to the app says why."],
  [/^http_(?:429|5\d\d)$|_error$/, "The provider is limiting calls or failing."],
  [/^network$/, "The provider cannot be reached: check the base URL (the proxy's --upstream)."],
  [/^(?:aborted|truncated)$/, "Replies end early: read each stream to its end, and check time-outs."],
  [/^unreadable$/, "The replies are not in the format that their path stands for: see docs/capture.md."],
];

export function checkTraffic(evidence: Evidence): Result {
  const { traffic, lastTurnAt } = evidence;
  const [turns, calls] = [traffic.count("turns"), traffic.count("exchanges")];
  if (turns === 0) return { findings: [whyNoTurns(evidence)] };
  if (lastTurnAt === undefined) return { findings: [failingNow(evidence) ?? allPruned(turns)] };
  return {
    findings: [failingNow, unreadable, partial, quiet].flatMap((check) => check(evidence) ?? []),
    passed: `${plural(turns, "turn")} from ${plural(calls, "model call")}, the latest at ${when(lastTurnAt)}`,
  };
}

/** The rollups count turns, and none is there. */
function allPruned(turns: number): Finding {
  return {
    code: "nothing_lately",
    level: "note",
    seen: `Retention has pruned every turn, and none has come since. The figures of ${plural(turns, "turn")} are kept.`,
    fix: STILL_WRITES,
  };
}

function whyNoTurns({ traffic, probes, everything, agent, from, lastTurnAt, notices }: Evidence): Finding {
  const failed = traffic.count("failures");
  if (failed > 0)
    return failing(`No turns: ${number(failed)} of ${plural(traffic.count("exchanges"), "model call")}`, traffic);
  if (probes.count("exchanges") > 0) {
    return {
      code: "only_probes",
      level: "problem",
      seen: `All traffic is marked as probes (${plural(probes.count("turns"), "turn")}), which the figures leave out.`,
      fix: "See them with toolsight report --probes. Mark only test traffic: by probe in sight.context(), or by the proxy's probe header.",
    };
  }
  if (from !== undefined && lastTurnAt !== undefined) {
    return {
      code: "nothing_lately",
      level: "problem",
      seen: `No turns since ${when(from)}. The latest was at ${when(lastTurnAt)}.`,
      fix: `Give an earlier --from. ${STILL_WRITES}`,
    };
  }
  const others = [...new Set(everything.named("exchanges").map((total) => total.agent))].sort();
  if (agent !== undefined && others.length > 0 && !others.includes(agent)) {
    return {
      code: "no_traffic",
      level: "problem",
      seen: `No model calls of the agent ${agent}. The store has those of: ${some(others)}.`,
      fix: "Give one of those as --agent, or leave it out. Traffic gets its name from the agent option (the proxy's --agent).",
    };
  }
  const seen = `The store holds no model calls${from === undefined ? "" : ` since ${when(from)}`}.`;
  const fix = notices?.length
    ? "Calls do reach toolsight, and are not recorded: the other findings say why."
    : `${HOW_TO_RECORD} Transcripts and logs: toolsight import PATH.`;
  return { code: "no_traffic", level: "problem", seen, fix };
}

function failing(subject: string, totals: Totals): Finding {
  const causes = totals.ranking("failures");
  const removed = totals.count("removedToolFailures");
  const cures = CURES.flatMap(([pattern, cure]) => (causes.some(([cause]) => pattern.test(cause)) ? [cure] : []));
  if (removed > 0) {
    cures.push(`In ${plural(removed, "request")} the history refers to a removed tool; toolsight report names it.`);
  }
  return {
    code: "calls_failing",
    level: "problem",
    seen: `${subject} failed (${some(causes.map(([cause, count]) => `${number(count)} ${cause}`))}).`,
    fix: ["A failed call makes no turn.", ...cures].join(" "),
  };
}

function failingNow({ latestCalls }: Evidence): Finding | undefined {
  const end = latestCalls.findIndex(({ failure }) => failure === undefined);
  const run = end === -1 ? latestCalls : latestCalls.slice(0, end);
  if (run.length < FAILING_RUN) return undefined;
  const totals = run
    .map(tallyExchange)
    .flatMap(({ slice, counts }) => counts.map(([name, subject, value]) => ({ ...slice, name, subject, value })));
  return failing(`The latest ${plural(run.length, "model call")} all`, new Totals(totals));
}

function unreadable({ latestCalls }: Evidence): Finding | undefined {
  const count = latestCalls.filter(({ failure }) => failure === "unreadable").length;
  if (count <= UNREADABLE_SHARE * latestCalls.length) return undefined;
  return {
    code: "unreadable_replies",
    level: "problem",
    seen: `The replies to ${number(count)} of the latest ${plural(latestCalls.length, "model call")} could not be read.`,
    fix: "Something between the app and the provider may answer in another format than the path stands for. Record on its provider's side. The formats are in docs/capture.md.",
  };
}

function partial({ samples }: Evidence): Finding | undefined {
  const all = sum(samples.map(({ turns }) => turns.length));
  const count = sum(samples.map(({ turns }) => turns.filter((turn) => turn.partial).length));
  if (count <= all / 2) return undefined;
  return {
    code: "partial_turns",
    level: "problem",
    seen: `${number(count)} of the latest ${plural(all, "turn")} lack their first model call, and so enter no rate.`,
    fix: "Send every call of a conversation through a wrapped client or the proxy, and have all processes write to one store.",
  };
}

function quiet({ now, lastTurnAt = now }: Evidence): Finding | undefined {
  if (now - lastTurnAt < DAY) return undefined;
  return {
    code: "nothing_lately",
    level: "note",
    seen: `The latest turn was ${plural(Math.floor((now - lastTurnAt) / DAY), "day")} ago, at ${when(lastTurnAt)}.`,
    fix: `Dashboards show recent windows only, and toolsight report shows all time. ${STILL_WRITES}`,
  };
}
