import { setTimeout as sleep } from "node:timers/promises";
import { median, sum } from "../support/statistics.js";
import { Sender } from "./sender.js";

const SCRAPE_MS = 15_000;
const PARTS = 10;

/** Sends `turns` more as fast as they are taken, one sender for each agent, while the collectors are scraped. */
export async function fill(collectors, fleet, { turns, span, batch, progress }) {
  const senders = fleet.map((agent, index) => {
    const share = Math.floor((turns + index) / fleet.length);
    return new Sender(agent, share, span, batch);
  });
  const total = (what) => sum(senders.map(({ sent }) => sent[what]));
  const [start, cpu, retries] = [performance.now(), collectors.cpu(), collectors.retries];
  const parts = [];
  let part = { start, exchanges: 0, resident: [] };
  let stored = 0;

  const acknowledged = (exchanges, opened) => {
    stored += opened;
    part.exchanges += exchanges;
    part.resident.push(collectors.megabytes("VmRSS"));
    if (parts.length < PARTS - 1 && stored >= (turns * (parts.length + 1)) / PARTS) endPart();
  };
  const endPart = () => {
    const now = performance.now();
    const perSecond = (1000 * part.exchanges) / (now - part.start);
    parts.push({ perSecond, residentMb: median(part.resident) });
    progress(`${stored} of ${turns} turns, ${Math.round(perSecond)} exchanges a second`);
    part = { start: now, exchanges: 0, resident: [] };
  };

  const done = new AbortController();
  const sending = Promise.all(senders.map((sender) => send(collectors, sender, acknowledged)));
  await Promise.all([sending.finally(() => done.abort()), scrape(collectors, done.signal)]);
  if (part.exchanges > 0) endPart();

  const [seconds, exchanges] = [(performance.now() - start) / 1000, total("exchanges")];
  const used = Object.entries(collectors.cpu()).map(([name, time]) => [name, (time - cpu[name]) / exchanges]);
  return {
    sent: { turns: total("turns"), exchanges, labels: total("labels") },
    seconds,
    perSecond: exchanges / seconds,
    parts,
    cpuMicroseconds: Object.fromEntries(used),
    retries: collectors.retries - retries,
  };
}

/** One batch is under way at a time, as in the library. The labels of its turns go beside the next. */
async function send(collectors, sender, acknowledged) {
  const sendBatch = async (exchanges, opened) => {
    if (exchanges.length === 0) return;
    const { refused } = await collectors.json("/v1/collector/batches", `{"exchanges":[${exchanges.join()}]}`);
    if (refused) throw new Error(`the collector refused exchanges: ${refused.cause}`);
    acknowledged(exchanges.length, opened);
  };
  const sendLabel = async (label) => {
    const { status } = await collectors.json("/v1/collector/revisions", JSON.stringify({ label }));
    if (status !== "joined") throw new Error(`a label is ${status}, though its turn was acknowledged`);
  };
  for (let due = []; ; ) {
    const { exchanges, opened, labels } = sender.next();
    await Promise.all([sendBatch(exchanges, opened), ...due.map(sendLabel)]);
    if (exchanges.length === 0) return;
    due = labels;
  }
}

async function scrape(collectors, signal) {
  while (await sleep(SCRAPE_MS, true, { signal }).catch(() => false)) await collectors.counters();
}
