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
  const passes = [await measurePass(names, options)];
  while (passes.length < options.passes) passes.push(await measurePass(names, { ...options, only: ours }));
  return passes[0].map((_, index) => pooled(passes.map((pass) => pass[index])));
}

/** Measures the works, with one set of processes for each SDK. */
async function measurePass(names, options) {
  const results = [];
  for (const sdk of ["anthropic", "openai"]) {
    const own = names.filter((name) => (WORKS[name].api ? "openai" : "anthropic") === sdk);
    if (own.length === 0) continue;
    await withProcesses(options.dist, async (processes) => {
      const variants = [...new Set(own.flatMap((name) => variantsFor(WORKS[name], options)))];
      const stage = await setUp(processes, sdk, variants, options);
      await prime(stage, WORKS[own[0]].api);
      for (const name of own) {
        options.progress(name);
        results.push(await measure(stage, name, options));
      }
    });
  }
  return results;
}

function variantsFor(work, { only }) {
  const all = Object.keys(VARIANTS).filter((name) => work.peers || !VARIANTS[name].peer);
  const wanted = only?.flatMap((name) => [name, VARIANTS[name].against ?? name, "bare"]);
  return all.filter((name) => wanted?.includes(name) ?? true);
}

async function setUp(processes, sdk, variants, { profile, progress }) {
  progress(`starting ${variants.join(", ")}`);
  const collector = await processes.toolsight("serve");
  // The address that clients and exporters are given. Their mocks answer in its place.
  const url = await serve((_, response) => response.writeHead(500).end());
  const agents = new Map();
  const start = async (name) => {
    const ours = name === "toolsight";
    const profiling = ours && profile ? ["--cpu-prof", "--cpu-prof-interval=200", `--cpu-prof-dir=${profile}`] : [];
    const agent = await processes.worker(AGENT, ["--expose-gc", ...profiling]);
    await agent.ask("start", { name, sdk, url, reachable: ours ? [collector.url] : [] });
    agents.set(name, agent);
  };
  await Promise.all(variants.map(start));
  const begin = (name, agent, work) =>
    agents.get(name).ask("begin", { work, agent, library: processes.library, store: collector.url });
  return { agents, begin, turns: turnsAt(collector.url) };
}

async function prime({ agents, begin }, api) {
  const primeOne = async ([name, agent]) => {
    await begin(name, "primer", { ...PRIMER, api: api && "responses" });
    await agent.ask("round", PRIMER.turns);
    if (name === "toolsight") await agent.ask("finish");
  };
  await Promise.all([...agents].map(primeOne));
}

async function measure({ agents, begin, turns }, name, options) {
  const work = WORKS[name];
  const variants = variantsFor(work, options);
  // Where the peers set a limit, all make the same calls between two flushes.
  const isCut = (variant) => VARIANTS[variant].peer && !work.beatsPeers;
  const sizes = Object.fromEntries(variants.map((variant) => [variant, isCut(variant) ? 1 : work.turns]));
  const round = async (variant) => {
    const { ms, calls, exports } = await agents.get(variant).ask("round", sizes[variant]);
    if (isExporter(variant) && exports === 0) throw new Error(`${variant} exported nothing in a round of ${name}`);
    return { perCall: ms / calls, perTurn: ms / sizes[variant] };
  };

  const exported = {};
  const warmUp = async (variant) => {
    await begin(variant, name, work);
    // A history holds tools and searches of its own, which would be taken for this turn's.
    if (isExporter(variant) && !work.history) exported[variant] = await agents.get(variant).ask("inspect");
    for (let count = 0; count < work.warmUp; count++) {
      const { perTurn } = await round(variant);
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
  if (made) assertVersions(assertArrived(made, await allTurns(turns, name)), work);
  return { name, turnsChecked: made?.length ?? 0, samples, exported };
}

function pooled(passes) {
  const [{ name, samples: first, exported }] = passes;
  const variants = Object.keys(first);
  const roundsOf = (variant) => passes.flatMap(({ samples }) => samples[variant] ?? []);
  const samples = Object.fromEntries(variants.map((variant) => [variant, roundsOf(variant)]));
  const summary = (variant) => [variant, { ...summarise(variant, samples), exported: exported[variant] }];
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
