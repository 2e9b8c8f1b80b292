import { allTurns, assertArrived, turnsAt } from "../support/arrivals.js";
import { serve } from "../support/loopback.js";
import { withProcesses } from "../support/processes.js";
import { inTurn, median, quantile, sum } from "../support/statistics.js";
import { ALTERNATING } from "../traffic/catalogues.js";
import { VARIANTS } from "./variants.js";
import { WORKS } from "./works.js";

const AGENT = new URL("agent.js", import.meta.url);
/** A round of large requests is too few calls for the compiler, so every process first makes many small ones. */
const PRIMER = { tools: 12, turns: 6000 };
/** Some peers are ten times as slow as the bare call, so their rounds are fewer, and cut to about this much CPU. */
const PEER_ROUND_MS = 200;
const PEER_ROUNDS = 5;

/** Each pass has new processes, since how well V8 compiles one differs by more than the smaller limits. Peers run in the first. */
export async function measureCpu(names, options) {
  const ours = (options.only ?? Object.keys(VARIANTS)).filter((name) => !VARIANTS[name].peer);
  const passes = names.map(() => []);
  for (let pass = 0; pass < options.passes; pass++) {
    for (const [index, name] of names.entries()) {
      options.progress(name);
      const variants = variantsFor(WORKS[name], pass === 0 ? options.only : ours);
      const run = async (processes) => measure(await setUp(processes, name, variants, options), name, options);
      passes[index].push(await withProcesses(options.dist, run));
    }
  }
  return passes.map(pooled);
}

function variantsFor(work, only) {
  const all = Object.keys(VARIANTS).filter((name) => work.peers || !VARIANTS[name].peer);
  const wanted = only?.flatMap((name) => [name, VARIANTS[name].against ?? name, "bare"]);
  return all.filter((name) => wanted?.includes(name) ?? true);
}

/** A process has one client for life, as an app has. A second one would throw away much of what V8 had compiled. */
async function setUp(processes, name, variants, { profile }) {
  const { api } = WORKS[name];
  const collector = await processes.toolsight("serve");
  // The address that clients and exporters are given. Their mocks answer in its place.
  const url = await serve((_, response) => response.writeHead(500).end());
  const settings = { agent: name, library: processes.library, store: collector.url };
  const start = async (variant) => {
    const ours = variant === "toolsight";
    const profiling = ours && profile ? ["--cpu-prof", "--cpu-prof-interval=200", `--cpu-prof-dir=${profile}`] : [];
    const agent = await processes.worker(AGENT, ["--expose-gc", ...profiling]);
    const reachable = ours ? [collector.url] : [];
    await agent.ask("start", { name: variant, sdk: api ? "openai" : "anthropic", url, reachable, settings });
    await agent.ask("begin", { ...PRIMER, api: api && "responses" });
    await agent.ask("round", PRIMER.turns);
    return [variant, agent];
  };
  return { agents: new Map(await Promise.all(variants.map(start))), turns: turnsAt(collector.url) };
}

async function measure({ agents, turns }, name, options) {
  const work = WORKS[name];
  const variants = [...agents.keys()];
  // Where the peers set a limit, all make the same calls between two flushes.
  const isCut = (variant) => VARIANTS[variant].peer && !work.beatsPeers;
  const sizes = Object.fromEntries(variants.map((variant) => [variant, isCut(variant) ? 1 : work.turns]));
  const round = async (variant) => {
    const { ms, calls, exports } = await agents.get(variant).ask("round", sizes[variant]);
    if (isExporter(variant) && exports === 0) throw new Error(`${variant} exported nothing in a round of ${name}`);
    return { perCall: ms / calls, perTurn: ms / sizes[variant] };
  };

  const exported = {};
  const early = Object.fromEntries(variants.map((variant) => [variant, []]));
  const warmUp = async (variant) => {
    await agents.get(variant).ask("begin", work);
    // A history holds tools and searches of its own, which would be taken for this turn's.
    if (isExporter(variant) && !work.history) exported[variant] = await agents.get(variant).ask("inspect");
    for (let count = 0; count < work.warmUp; count++) {
      const { perCall, perTurn } = await round(variant);
      early[variant].push(perCall);
      if (isCut(variant)) sizes[variant] = Math.min(work.turns, Math.ceil(PEER_ROUND_MS / perTurn));
    }
  };
  await Promise.all(variants.map(warmUp));

  const samples = Object.fromEntries(variants.map((variant) => [variant, []]));
  for (let count = 0; count < options.rounds; count++) {
    const running = variants.filter((variant) => count < PEER_ROUNDS || !isCut(variant));
    for (const variant of inTurn(running, count)) samples[variant].push((await round(variant)).perCall);
  }

  const made = variants.includes("toolsight") ? await agents.get("toolsight").ask("finish") : undefined;
  if (made) assertVersions(assertArrived(made.flat(), await allTurns(turns, name)).slice(-made.at(-1).length), work);
  return { name, turnsChecked: made?.flat().length ?? 0, early, samples, exported };
}

function pooled(passes) {
  const [{ name, samples: first, exported }] = passes;
  const variants = Object.keys(first);
  const roundsOf = (kind) =>
    Object.fromEntries(variants.map((variant) => [variant, passes.flatMap((pass) => pass[kind][variant] ?? [])]));
  const [early, samples] = [roundsOf("early"), roundsOf("samples")];
  const summary = (variant) => [
    variant,
    { ...summarise(variant, samples), warmingUp: summarise(variant, early).mean, exported: exported[variant] },
  ];
  const turnsChecked = sum(passes.map((pass) => pass.turnsChecked));
  return { name, turnsChecked, variants: Object.fromEntries(variants.map(summary)) };
}

const isExporter = (variant) => VARIANTS[variant].peer && VARIANTS[variant].against;

function assertVersions(versions, { alternate }) {
  const before = new Set(versions.slice(0, -1));
  const sent = alternate ? ALTERNATING : 1;
  if (before.size !== sent) throw new Error(`${sent} catalogues were sent, and ${before.size} versions arrived`);
  if (before.has(versions.at(-1))) throw new Error("A tool was edited in place, and the version did not change");
}

/** Each round is set against the bare call of the same round, which takes out the machine's drift. */
function summarise(variant, samples) {
  const rounds = samples[variant];
  const bare = samples[VARIANTS[variant].against]?.slice(0, rounds.length);
  if (!bare) return { ms: median(rounds), rounds };
  const shares = rounds.map((ms, index) => ms / bare[index] - 1);
  return {
    ms: median(rounds),
    addedMs: median(shares) * median(bare),
    added: median(shares),
    quartiles: [quantile(shares, 0.25), quantile(shares, 0.75)],
    mean: sum(rounds) / sum(bare) - 1,
    rounds,
  };
}
