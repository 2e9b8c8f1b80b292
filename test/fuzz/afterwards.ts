import { expect } from "vitest";
import { createApp } from "../../src/server/app.js";

const SAMPLE = /^\w+(?:\{(?:\w+="(?:[^"\\\n]|\\["\\n])*",?)*\})? -?[\d.]+(?:e[+-]?\d+)?$/;
/** Of each page, with different queries. */
const VISITS = 3;

/** Follows the page's own links. Returns the addresses that it met. */
async function crawl(app, starts) {
  const met = new Set<string>(starts);
  const visits = new Map();
  for (const address of met) {
    const url = new URL(address, "http://127.0.0.1");
    visits.set(url.pathname, (visits.get(url.pathname) ?? 0) + 1);
    if (visits.get(url.pathname) > VISITS && !starts.includes(address)) continue;
    const response = await app.request(url.href);
    const text = await response.text();
    expect(response.status, `${address}: ${/<main[^]*/.exec(text)?.[0] ?? text}`).toBeLessThan(500);
    for (const [, href] of text.matchAll(/href="([^"#]+)/g)) {
      const link = new URL(href.replaceAll("&amp;", "&").replaceAll("&#39;", "'"), url);
      if (link.origin === url.origin && link.pathname.startsWith("/ui")) met.add(link.pathname + link.search);
    }
  }
  return [...met];
}

/** All that was taken in can be labelled, reported, scraped and shown. Returns the report and the page's addresses. */
export async function readEverything(sight) {
  const { items } = await sight.turns({ limit: 1000 });
  for (const [index, { id, calls, searches }] of items.slice(0, 12).entries()) {
    const names = [...searches.flatMap(({ results }) => results), ...calls].map(({ name }) => name);
    await sight.correct(id, { expected: names.slice(index % 2, 2) }).catch((error) => {
      if (error.name !== "InvalidInputError") throw error;
    });
  }
  await sight.audit(3);

  const report = await sight.report();
  const figures = [];
  JSON.stringify(report, (key, value) => (typeof value === "number" && figures.push([key, value]), value));
  expect(figures.filter(([, value]) => !Number.isFinite(value))).toEqual([]);
  const lines = (await sight.metrics()).split("\n").filter((line) => line && !line.startsWith("# "));
  expect(lines.filter((line) => !SAMPLE.test(line))).toEqual([]);

  const turns = items.filter((_, index) => index % Math.ceil(items.length / 15) === 0);
  const pages = turns.map(({ id }) => `/ui/turn?${new URLSearchParams({ id })}`);
  return { report, addresses: await crawl(createApp(sight), ["/ui", "/ui?from=0", "/ui/turns?from=0", ...pages]) };
}
