import { expect, test } from "vitest";
import { HOUR, NOW, theft, world } from "./world.js";

/** Where the links with this text lead. */
const targets = (html, text) =>
  [...html.matchAll(/<a href="([^"]*)">([^<]*)<\/a>/g)]
    .filter(([, , words]) => words.replaceAll("&#39;", "'") === text)
    .map(([, href]) => `/${href.replaceAll("&amp;", "&").replace(/^(\.\.\/)+/, "")}`);
const turnsIn = (html) => html.match(/class="turn-link"/g)?.length ?? 0;

test("a count leads to as many turns as it says", async () => {
  const { play, html } = world();
  const expected = ["mail__send"];
  const turns = [
    { found: null, expected },
    { found: "unavailable", call: null, expected },
    { found: ["chat__post"], expected },
    { call: null, expected },
    { found: ["chat__post", "mail__send"], expected },
    { found: ["chat__post"], expected: [] },
  ];
  await play(turns.length, [5, 0], (index) => turns[index]);
  const follow = async (path, text) =>
    Promise.all(targets(await html(path), text).map(async (link) => turnsIn(await html(link))));

  expect(await follow("/ui", "3 lost in the search")).toEqual([3]);
  expect(await follow("/ui", "2 passed over by the model")).toEqual([2]);
  for (const cell of [1, 2, 3]) expect(await follow("/ui/pairs", String(cell))).toEqual([cell]);
  expect(await follow("/ui/tool?name=(nothing)", "called a tool and missed none")).toEqual([1]);
  expect(await follow("/ui/tool?name=(nothing)", "failed with no wrong call")).toEqual([3]);
  expect(await follow("/ui/tool?name=other", "the failing turns")).toEqual([6]);
});

test("the links of a past incident stay within it", async () => {
  const { play, html, read, clock } = world();
  await theft(play);
  await play(5, [-200, -201], () => ({ found: ["crm__blast"], expected: ["mail__send"] }));
  clock.now = NOW + 30 * 24 * HOUR;
  const page = await html(`/ui/changes?agent=office&check=tool_recall&since=${NOW - 6 * HOUR}`);
  for (const text of ["See the turns", "See them"]) expect(turnsIn(await html(targets(page, text)[0]))).toBe(24);
  expect(await read(targets(page, "Retrieval recall")[0])).toContain("Retrieval recall fell");
});

test("a basis that has no figures falls back, and one review does not head the list of tools", async () => {
  const { sight, play, read } = world();
  await theft(play);
  expect(await read("/ui/tool?name=mail__send&basis=estimated")).toMatch(/was needed\? 78.9% /);

  const [drawn] = await sight.audit(2);
  await sight.correct(drawn.id, { source: "reviewer", expected: ["chat__post"] });
  const overview = await read("/ui");
  expect(overview).toContain("1 of 2 draws reviewed, and the intervals allow for any answer to the rest");
  expect(overview).toContain("pick together. assumed Tool Recall Selection mail__send");
});
