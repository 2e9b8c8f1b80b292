// What `toolsight serve` takes from many senders at once, and the memory that it needs. Linux only. The traffic is made up.
// Usage: node bench/collector.js [--dist dist] [--store URL] [--seconds 15] [scenario…]
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { Agent, request } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { gzipSync } from "node:zlib";

const text = { type: "string" };
const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: { dist: { ...text, default: "dist" }, store: text, seconds: { ...text, default: "15" } },
});
const MIB = 1024 * 1024;
/** What Node gives its heap in a container of 512 MB. */
const HEAP = "--max-old-space-size=256";
const TICK_MICROSECONDS = 10_000;

function exchange(index) {
  const id = `msg_${randomUUID()}`;
  const found = [0, 1, 2, 3, 4].map((rank) => ({ name: `server__tool_${(index + rank * 7) % 200}` }));
  const steps = [
    { type: "search", id: `srvtoolu_${id}`, mode: "bm25" },
    { type: "result", id: `srvtoolu_${id}`, found },
    { type: "call", id: `toolu_${id}`, tool: found[0] },
  ];
  const usage = { input: 1200, output: 80, cacheRead: 0, cacheWrite: 0 };
  const names = { agent: "support", api: "anthropic.messages", model: "model", responseId: id };
  const links = { opens: true, follows: [], marks: [id, `toolu_${id}`], catalogues: [] };
  return { id, position: Date.now() * 1000, ...names, ...links, results: [], steps, usage };
}

let made = 0;
const batch = (size) => () => JSON.stringify({ exchanges: Array.from({ length: size }, () => exchange(made++)) });
const fixed = (body) => () => body;
const padded = (padding) => `{"exchanges":[${JSON.stringify(exchange(0))}],"padding":${padding}}`;
const withText = () =>
  Array.from({ length: 4 }, (_, index) => ({ ...exchange(index), text: `語${"x".repeat(7 * MIB)}` }));

/** Each gives groups of `[senders, body]`. A sender has one request under way at a time. */
const SCENARIOS = {
  single: () => [[200, batch(1)]],
  small: () => [[200, batch(10)]],
  large: () => [[4, batch(500)]],
  flood: () => [[500, fixed(Buffer.from(batch(500)()))]],
  huge: () => [
    [10, fixed(Buffer.from(JSON.stringify({ exchanges: withText() })))],
    [20, batch(10)],
  ],
  swelling: () => [
    [20, fixed(gzipSync(padded(`"語${"x".repeat(31 * MIB)}"`)))],
    [20, fixed(gzipSync(padded(`[${"{},".repeat(1_450_000)}{}]`)))],
    [20, batch(10)],
  ],
};

function post(url, agent, body) {
  const isGzip = body[0] === 0x1f;
  const headers = { "content-type": "application/json", ...(isGzip && { "content-encoding": "gzip" }) };
  return new Promise((resolve) => {
    const sending = request(`${url}/v1/collector/batches`, { method: "POST", agent, headers }, (response) => {
      let reply = "";
      response.on("data", (chunk) => (reply += chunk));
      response.on("close", () => resolve({ status: response.statusCode, reply }));
    });
    // A refusal may come before the body is written, and the socket's error after the request has ended.
    sending.on("socket", (socket) => sending.reusedSocket || socket.on("error", () => undefined));
    sending.on("error", () => resolve({ status: "cut off" })).end(body);
  });
}

async function measure(name) {
  const groups = SCENARIOS[name]();
  const folder = mkdtempSync(join(tmpdir(), "toolsight-"));
  const args = [HEAP, join(flags.dist, "src/cli/main.js"), "serve", "--port", "0"];
  const env = { TOOLSIGHT_STORE: flags.store ?? join(folder, "toolsight.db"), TOOLSIGHT_LOG_LEVEL: "error" };
  const child = spawn(process.execPath, args, { env, stdio: ["ignore", "pipe", "inherit"] });
  const exited = once(child, "exit");
  const [url] = /http:[^ ]+\d/.exec(String(await once(child.stdout, "data")));
  const megabytes = (field) =>
    Math.round(new RegExp(`${field}:\\s+(\\d+)`).exec(readFileSync(`/proc/${child.pid}/status`, "utf8"))[1] / 1024);
  const cpu = (path) => {
    const fields = readFileSync(`/proc/${child.pid}/${path}`, "utf8").split(" ");
    return (Number(fields[13]) + Number(fields[14])) * TICK_MICROSECONDS;
  };
  const times = () => [cpu(`task/${child.pid}/stat`), cpu("stat")];

  const agent = new Agent({ keepAlive: true });
  const [statuses, resident] = [{}, []];
  let stored = 0;
  const [before, start] = [times(), performance.now()];
  const end = start + flags.seconds * 1000;
  const sender = async (body) => {
    while (performance.now() < end) {
      const { status, reply } = await post(url, agent, body());
      statuses[status] = (statuses[status] ?? 0) + 1;
      if (status === 200) stored += JSON.parse(reply).stored;
      else await sleep(1000 * Math.random());
    }
  };
  const watch = setInterval(() => child.signalCode ?? resident.push(megabytes("VmRSS")), (flags.seconds * 1000) / 5);
  await Promise.all(groups.flatMap(([senders, body]) => Array.from({ length: senders }, () => sender(body))));
  const seconds = (performance.now() - start) / 1000;
  clearInterval(watch);

  try {
    const [intake, all] = times().map((time, index) => Math.round((time - before[index]) / stored));
    const commits = /^toolsight_collector_commits_total (\d+)/m.exec(await (await fetch(`${url}/metrics`)).text())?.[1];
    const perCommit = commits && Math.round(stored / commits);
    const memory = { peakMb: megabytes("VmHWM"), residentMb: resident };
    return {
      name,
      perSecond: Math.round(stored / seconds),
      perCommit,
      cpuMicroseconds: { intake, all },
      ...memory,
      statuses,
    };
  } catch {
    return { name, died: child.signalCode ?? child.exitCode, statuses };
  } finally {
    agent.destroy();
    child.kill();
    await exited;
    rmSync(folder, { recursive: true });
  }
}

for (const name of positionals.length > 0 ? positionals : Object.keys(SCENARIOS)) {
  console.log(JSON.stringify(await measure(name)));
}
