import { Hono } from "hono";
import { describe, expect, it } from "vitest";
import { percent } from "../../src/page/format.js";
import { timeIn } from "../../src/page/scope.js";
import { createApp } from "../../src/server/app.js";
import { arrivalsIn } from "../../src/store/insight/arrivals.js";
import { HOUR, NOW, theft, world } from "./world.js";

describe("the page", () => {
  it("keeps every link and asset under the prefix that it is mounted at", async () => {
    const { sight, play } = world();
    await theft(play);
    const host = new Hono().route("/ui/:team/sight", createApp(sight));
    const root = "http://localhost/ui/a/sight/ui";

    // One page of each kind is fetched, and all of its links are checked.
    const waiting = new Map([root, `${root}/`].map((url) => [url, url]));
    for (const url of waiting.values()) {
      const response = await host.request(url);
      expect([url, response.status]).toEqual([url, 200]);
      if (!response.headers.get("content-type").startsWith("text/html")) continue;
      for (const [, target] of (await response.text()).matchAll(/ (?:href|src|action)="([^"]*)"/g)) {
        const { href, origin, pathname } = new URL(target.replaceAll("&amp;", "&"), url);
        expect(href.slice(0, root.length)).toBe(root);
        if (!waiting.has(origin + pathname)) waiting.set(origin + pathname, href);
      }
    }
    expect([...waiting.keys()]).toEqual(expect.arrayContaining([`${root}/tool`, `${root}/turn`, `${root}/review`]));
  });

  it("leaves the host its own files under /ui, and works behind a middleware that reads bodies", async () => {
    const host = new Hono()
      .post("*", (c, next) => c.req.json().then(next))
      .route("/", createApp(world().sight))
      .get("/ui/assets/*", (c) => c.text("the host's"));
    const own = await host.request("/ui/assets/logo.svg");
    expect([await own.text(), own.headers.get("content-security-policy")]).toEqual(["the host's", null]);

    const body = '{"count":1}';
    const headers = { "content-type": "application/json", "content-length": String(body.length) };
    const drawn = await host.request("/ui/review-audit", { method: "POST", headers, body });
    expect(await drawn.json()).toEqual({ drawn: 0 });
  });

  it("allows nothing inline and nothing from outside", async () => {
    const { headers } = await world().app.request("/ui");
    expect(headers.get("content-security-policy")).toMatch(/^default-src 'none'(; [a-z-]+ '(self|none)')+$/);
  });

  it.each([
    ["/ui?from=yesterday", "from is"],
    ["/ui?from=2026-02-30", "from is"],
    ["/ui?from=1h&to=2h", "from must be before to"],
    ["/ui?agent=%00", "NUL"],
    ["/ui/changes?check=recall", "must be one of retrieval_recall"],
    ["/ui/changes?since=1h&at=2h", "since must be before"],
    ["/ui/tool", "name the tool"],
  ])("names what is wrong with %s", async (path, cause) => {
    const response = await world().app.request(path);
    expect([response.status, await response.text()]).toEqual([400, expect.stringContaining(cause)]);
  });

  it("says so when the store cannot answer", async () => {
    const { sight, app } = world();
    await sight.close();
    const response = await app.request("/ui");
    expect([response.status, await response.text()]).toEqual([503, expect.stringContaining("is closed")]);
  });

  it.each(["javascript:alert({traceId})", "https://traces.example/"])("refuses the trace URL %s", (traceUrl) => {
    expect(() => createApp(world().sight, { traceUrl })).toThrow("invalid trace URL");
  });

  it("reads a time as Grafana, Prometheus, a form or a person gives it", () => {
    const time = NOW - 24 * HOUR;
    const spellings = [time, time / 1000, "24h", "now-1d", "2026-03-05T12:00", "2026-03-05T13:00:00 01:00"];
    expect(spellings.map((from) => timeIn({ from: String(from) }, "from", NOW))).toEqual(spellings.map(() => time));
  });

  it("never rounds to all or none", () => {
    expect([0, 0.001, 0.999, 1].map((share) => percent(share))).toEqual(["0%", "<1%", ">99%", "100%"]);
  });
});

describe("arrivals", () => {
  const arrivals = (mixes) =>
    arrivalsIn(mixes.map((mix, from) => ({ from, to: from + 1, turns: new Map(Object.entries(mix)) })))?.map(
      ({ value, previous, began }) => [previous, value, began.from],
    );

  it("dates a gradual roll-out from its start, and sees a roll-back", () => {
    expect(arrivals([{ a: 40 }, { a: 40 }, { a: 35, b: 5 }, { a: 10, b: 30 }, { b: 40 }, { a: 40 }])).toEqual([
      ["a", "b", 2],
      ["b", "a", 5],
    ]);
  });

  it("takes a steady mix for no change", () => {
    expect(arrivals(Array.from({ length: 30 }, (_, at) => (at % 2 ? { a: 15, b: 8 } : { a: 8, b: 15 })))).toEqual([]);
  });

  it("gives up where users take turns, each with a value of their own", () => {
    expect(arrivals(Array.from({ length: 30 }, (_, user) => ({ [user]: 25 })))).toBeUndefined();
  });
});
