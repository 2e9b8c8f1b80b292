import { median } from "../support/statistics.js";

const DAY = 86_400_000;
const AUDITED = 100;
const [PAGE_MS, SCRAPE_MS] = [1000, 200];

/** Draws an audit and answers half of it, so that there is an estimate to show and a turn to review. */
export async function audit(collectors) {
  const { items } = await collectors.json("/v1/audits", JSON.stringify({ count: AUDITED }));
  const answered = items.filter(({ label }) => !label).slice(0, AUDITED / 2);
  for (const { id } of answered)
    await collectors.json("/v1/labels", JSON.stringify({ reference: id, confirmed: true, source: "reviewer" }));
  return { labels: answered.length, turn: items[0].id };
}

/** Each is `[title, path or paths, limit, what its reply must hold]`. */
function readsOf({ tool, turn }) {
  const page = (title, path) => [title, `/ui${path}`, PAGE_MS, "</html>"];
  // The worst start for a range is far from the edges of both an hour and five minutes: the most turns are read singly.
  const ragged = Math.floor((Date.now() - DAY) / 3_600_000) * 3_600_000 + 32.5 * 60_000;
  return [
    ["scrape", "/metrics", SCRAPE_MS, "toolsight_store_up 1"],
    // A busy store renews its gauges after the scrape, and the next read waits for that.
    ["scrape, until the gauges are renewed", ["/metrics", "/v1/turns?limit=1"], SCRAPE_MS, '"items"'],
    ["report", "/v1/report", PAGE_MS, '"searchFaults"'],
    ["report, last day", `/v1/report?from=${ragged}`, PAGE_MS, '"searchFaults"'],
    page("overview", ""),
    page("overview, last day", `?from=${ragged}`),
    page("what changed", "/changes"),
    page("a tool", `/tool?name=${encodeURIComponent(tool)}`),
    page("look-alikes", "/pairs"),
    page("turns", "/turns"),
    page("failed turns", "/turns?outcome=failed"),
    page("turns, searched in vain", "/turns?q=nowhere-to-be-found"),
    page("a turn", `/turn?id=${turn}`),
    page("review", "/review"),
  ];
}

/** Before each read comes a write, so that none is answered from what an earlier one left behind. */
export async function timeReads(collectors, subjects, rounds, write) {
  const [url] = collectors.urls;
  const reads = readsOf(subjects).map(([title, path, limit, sign]) => ({ title, path, limit, sign, times: [] }));
  for (let round = 0; round < rounds; round++) {
    for (const { path, sign, times } of reads) {
      await write();
      // Waits for what the read before left running.
      await collectors.ask("/v1/turns?limit=1", undefined, url);
      const start = performance.now();
      let reply;
      for (const each of [path].flat()) reply = await collectors.ask(each, undefined, url);
      times.push(performance.now() - start);
      if (!reply.includes(sign)) throw new Error(`the reply to ${path} lacks ${sign}`);
    }
  }
  return reads.map(({ title, limit, times }) => ({ title, limit, ms: median(times), times }));
}
