import { describe, expect, it } from "vitest";
import { STORES } from "../support/stores.js";
import { BM25, deferred } from "../support/traffic.js";
import { HOUR, NOW, TOOLS, theft, world } from "./world.js";

const ONSET = NOW - 6 * HOUR;

describe.each(STORES)("the page on $name", ({ create }) => {
  it("says on every view that an empty store is empty", async () => {
    const { read } = world({ store: await create() });
    expect(await read("/ui")).toContain("No turns yet");
    expect(await read("/ui/pairs")).toContain("No turns yet");
    expect(await read("/ui?agent=nobody")).toContain("No turns match");
    expect(await read(`/ui/changes?since=${ONSET}`)).toContain("No turns to compare");
    expect(await read("/ui/tool?name=a%25%5C")).toContain("No such tool");
  });

  it("follows a theft through every view", async () => {
    const { sight, play, read } = world({ store: await create() });
    await theft(play);

    const overview = await read("/ui");
    expect(overview).toContain("One tool's retrieval recall mail__send Changed 100% → 0%");
    expect(overview).toMatch(/Needed, and in the catalogue 114 100% 24 lost in the search Retrieved[^0-9]*90 79%/);
    expect(overview).toContain("Catalogue of office: added crm__blast 6 Mar, 06:00");

    const changes = await read("/ui/changes?agent=office&check=tool_recall");
    expect(changes).toContain("Retrieval recall of mail__send fell from 100% to 0% around 6 Mar, 06:00");
    expect(changes).toContain(
      "crm__blast, added at the onset, took requests that needed mail__send: it was called in 24",
    );
    expect(changes).toContain("1 added, 0 removed, 0 edited");
    expect(changes).toContain("The search Retrieval recall Failed");
    expect(changes).toMatch(/Servers by extra misses.* mail \+24 search/);

    expect(await read("/ui/tool?name=mail__send")).toMatch(/lacks letter 24 , which the other has landlord 24 With/);
    const thief = await read("/ui/tool?name=crm__blast");
    expect(thief).toContain("it only takes requests from others");
    expect(thief).toContain("Turns that called it and did not need it");
    expect(await read("/ui/tool?name=MAIL")).toContain("Did you mean mail__send or mail__read?");
    expect(await read("/ui/pairs")).toMatch(/mail__send crm__blast 24 of 114.* mail__send 90 24 24/);

    for (const { id } of await sight.audit(30)) await sight.confirm(id, { source: "reviewer" });
    const { estimated } = await sight.report();
    const figure = `${(100 * estimated.retrievalRecall.value).toFixed(1)}%`;
    for (const path of ["/ui", "/ui/tool?name=mail__send"]) {
      const text = await read(path);
      expect(text).toMatch(new RegExp(`was needed\\? ${figure} [^a-z]*interval [^a-z]*n [^a-z]*estimated`));
      expect(text).toContain("Retrieval recall (estimated)");
    }
  });
});

describe("the overview", () => {
  it("shows no rate until a label has come", async () => {
    const { play, read } = world();
    await play(20, [5, 0], () => ({}));
    for (const path of ["/ui", "/ui?basis=labelled", "/ui/tool?name=mail__send", `/ui/changes?since=${NOW - HOUR}`]) {
      const text = await read(path);
      expect(text).toMatch(/not measured yet/i);
      expect(text).not.toContain("100");
    }
  });

  it("shows how often the judge agrees with reviewers", async () => {
    const { sight, play, read } = world();
    await play(2, [5, 0], () => ({}));
    const { items } = await sight.turns();
    for (const { id } of items) await sight.confirm(id, { source: "judge" });
    expect(await read("/ui")).not.toContain("Agreement");
    await sight.confirm(items[0].id, { source: "reviewer" });
    await sight.correct(items[1].id, { source: "reviewer", expected: ["chat__post"] });
    expect(await read("/ui")).toMatch(/The judge 50% .* 100% .* 0% /);
  });

  it("puts new models and prompts on the timeline, and not a date in the prompt", async () => {
    const { play, read } = world();
    const dated = (text, index) => `${text} It is ${new Date(NOW + index * 40 * HOUR).toUTCString()}.`;
    await play(30, [9, 6], (index) => ({ model: "old", system: dated("Help.", index) }));
    await play(30, [6, 3], (index) => ({ model: "new", system: dated("Help.", index) }));
    await play(30, [3, 0], (index) => ({ model: "new", system: dated("Be brief.", index) }));
    expect(await read("/ui?agent=office")).toContain(
      "most turns. Model: new took over from old 6 Mar, 06:00 · Compare before and after " +
        "System prompt: changed within this hour 6 Mar, 09:00 · Compare before and after Search faults",
    );
  });

  it("lists no change where every user has a prompt of their own", async () => {
    const { play, read } = world();
    const name = (index) => String(index).replace(/\d/g, (digit) => "ghijklmnop"[digit]);
    await play(80, [9, 0], (index) => ({ system: `You help ${name(index)}.` }));
    expect(await read("/ui")).toContain("None took over in this time The system prompt of office differs too much");
  });
});

describe("what changed", () => {
  it("says plainly that nothing has", async () => {
    const { play, read } = world();
    await play(40, [30, 0], (index) => ({ expected: index % 5 === 0 && ["mail__send"] }));
    expect(await read("/ui/changes")).toContain("Nothing has changed.");
    expect(await read("/ui/changes?check=searching")).toContain("Turns that searched: nothing has changed.");
  });

  it("keeps an incident at its link once it is mended and long past", async () => {
    const { play, read, clock } = world();
    await theft(play);
    await play(100, [0, -40], (index) => ({ expected: index % 9 === 0 && ["mail__send"] }));
    clock.now = NOW + 30 * 24 * HOUR;
    const link = "/ui/changes?agent=office&check=tool_recall";
    expect(await read(link)).toContain("No turns to compare");
    expect(await read(`${link}&at=${NOW - 1}`)).toContain("fell from 100% to 0%");
    expect(await read(`${link}&since=${ONSET}`)).toMatch(/fell from 100% to .* crm__blast, added at the onset/);
  });

  const wrong = { found: ["chat__post", "mail__send"], expected: ["mail__send"] };
  const edited = [BM25, deferred("mail__send", { description: "Gone quiet." }), ...TOOLS.slice(2)];
  it.each([
    ["selection_accuracy", wrong, "Selection accuracy fell from 100% to 0%", "Selection accuracy Failed"],
    ["tool_selection", wrong, "Selection accuracy of mail__send fell", "chat__post took requests"],
    [
      "retrieval_recall",
      { ...wrong, found: [], tools: edited },
      "recall fell",
      "edited mail__send Does mail__send. Gone quiet.",
    ],
    ["lookalikes", { found: wrong.found, call: "mail__send" }, "first rose from 0% to 100%", "ranked first in 30"],
    ["no_tool_requests", { expected: [] }, "none was needed rose", "took requests that needed no tool"],
    ["abandoned_turns", { call: null, model: "lazy" }, "Abandoned turns rose from 0% to 100%", "lazy not in use 100%"],
    ["empty_searches", { found: [], query: "zebra" }, "empty search rose from 0% to 100%", "zebra"],
    ["failed_searches", { found: "unavailable", call: null }, "failed search rose", "Check the search back end"],
    ["searching", { found: null }, "Turns that searched fell from 100% to 0%", "By model"],
    [
      "server_tools",
      { tools: TOOLS.slice(0, 3), expected: ["chat__post"] },
      "tools of chat fell from 100% to 0%",
      "The catalogue Failed About 30",
    ],
  ])("explains %s", async (check, bad, headline, cause) => {
    const { play, read } = world();
    await play(130, [30, 6], (index) => ({ expected: index % 20 === 0 && ["mail__send"] }));
    await play(30, [6, 0], () => bad);
    const text = await read(`/ui/changes?check=${check}`);
    expect(text).toContain(headline);
    expect(text).toContain(cause);
    expect(text).not.toMatch(/NaN|undefined|Infinity/);
  });
});

describe("a tool", () => {
  it("says why it cannot give the words, with no text kept, and still describes a tool that was removed", async () => {
    const { play, read } = world({ captureText: false });
    await theft(play);
    await play(1, [0, -1], () => ({}));
    const text = await read("/ui/tool?name=crm__blast");
    expect(text).toContain("No longer in the catalogue.");
    expect(text).toContain("Write a letter to anyone.");
    expect(text).toContain("No query text is kept");
  });
});
