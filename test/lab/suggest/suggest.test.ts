import { describe, expect, it } from "vitest";
import { formatSuggestions } from "../../../src/cli/lab/suggest-text.js";
import { gainOf } from "../../../src/lab/suggest/gain.js";
import { foldsOf } from "../../../src/lab/suggest/validate.js";
import { groupsOf } from "../../../src/measure/suggest/groups.js";
import { describeWithShared } from "../../support/shared.js";
import { publicSet, request, tool } from "../kit.js";
import { asking, hitRate, learn, shuffled, TOOLS } from "./world.js";

const REQUESTS = [...asking("umbrella", "get_weather", 15), ...asking("song", "play_music", 15)];

describe("the words", () => {
  it("go to the tool that was needed, after its own text", async () => {
    const { descriptions } = await learn([...asking("umbrella", "get_weather"), ...asking("song", "play_music", 6, 6)]);
    expect(Object.fromEntries(descriptions)).toEqual({
      get_weather: "Returns the meteorological outlook. [+umbrella umbrella]",
      play_music: "Starts audio playback. [+song song]",
    });
  });

  it("are not repeated for one request, nor borrowed from another tool's", async () => {
    const requests = [request("restaurant", "book_table"), ...asking("shipments restaurants", "send_mail")];
    const vouched = new Set(["restaurant"]);
    const { wordsOf } = await learn([...requests, request("somewhere", "track_parcel")], { vouched });
    expect([wordsOf("book_table"), wordsOf("track_parcel")]).toEqual([["restaurant"], []]);
  });

  it("leave alone a tool that its requests rank first, as far as each can be", async () => {
    const both = asking("umbrella outlook playback", ["get_weather", "play_music"]);
    expect((await learn(both)).additions).toEqual([]);
    expect((await learn([...both, request("umbrella", "get_weather")])).descriptions.size).toBe(1);
  });

  it("are the same after a second run, which says that it replaced them", async () => {
    const first = await learn(REQUESTS);
    const second = await learn(REQUESTS, { tools: first.mended });
    expect(second.mended).toEqual(first.mended);
    expect([first.replaced, second.replaced]).toEqual([0, 2]);
    expect(second.heldOut).toEqual(first.heldOut);
  });

  it("include the form of a description's word that users type", async () => {
    const { wordsOf } = await learn(asking("restaurant", "book_table", 2));
    expect(wordsOf("book_table")).toContain("restaurant");
  });

  it("come from the model's queries before the user's text, unless the text is asked for", async () => {
    const searches = [
      { mode: "regex", query: "(?i)\\bforecast.*" },
      { mode: "name", query: "walnut" },
    ];
    const requests = asking("umbrella", "get_weather").map((each) => ({ ...each, searches }));
    const wordsBy = async (queries) => [...new Set((await learn(requests, { queries })).wordsOf("get_weather"))];
    expect(await wordsBy("recorded")).toEqual(["forecast", "umbrella"]);
    expect(await wordsBy("text")).toEqual(["umbrella"]);
  });

  it("go to each need and alternative, and to no tool that is at hand or unknown", async () => {
    const tools = [...TOOLS, tool("at_hand", "Helps.", { deferred: false })];
    const needs = ["get_weather", ["book_table", "set_alarm"], "at_hand", "gone"];
    const { descriptions } = await learn(asking("picnic", needs), { tools });
    expect([...descriptions.keys()]).toEqual(["get_weather", "book_table", "set_alarm"]);
  });

  it("count for less when no-tool requests have them too", async () => {
    const own = asking("chat umbrella", "get_weather", 3);
    expect((await learn(own)).wordsOf("get_weather")[0]).toBe("chat");
    expect((await learn([...own, ...asking("chat", [], 12, 3)])).wordsOf("get_weather")[0]).toBe("umbrella");
  });

  it("are in a script without spaces only where the ranker reads it", async () => {
    const requests = asking("明天需要雨伞吗", "get_weather");
    const vouched = new Set(["雨伞"]);
    expect((await learn(requests, { vouched })).additions).toEqual([]);
    const unicode = await learn(requests, { vouched, anyScript: true, ranker: { unicode: true } });
    expect(unicode.wordsOf("get_weather")).toContain("雨伞");
    expect(unicode.heldOut.anyHit).toMatchObject({ won: 6, lost: 0 });
  });
});

describe("fillers", () => {
  const spare = Array.from({ length: 21 }, (_, place) => tool(`spare${place}`, "Idles."));
  const tools = [...TOOLS, tool("chatty", "You, you, you, you."), ...spare];
  const saying = (words) => REQUESTS.map((each) => ({ ...each, text: `${words} ${each.text}` }));
  const filled = ({ additions }) => additions.filter(({ fillers }) => fillers.length > 0).map((each) => each.tool);
  const about = { out: "", warning: null, catalogue: { tools: 30 }, requests: { total: 30 }, notes: [], caveat: "" };
  const textOf = (found) => formatSuggestions({ ...found, ...about }).replace(/\s+/g, " ");

  it("take the weight off a word that draws every request to one tool, through tools that are not needed", async () => {
    const found = await learn(saying("you you"), { tools, topK: 1 });
    expect(found.fillerTrial).toMatchObject({ won: 30, lost: 0 });
    expect(filled(found)).toHaveLength(14);
    expect(filled(found)).not.toContain("get_weather");
    expect(await hitRate(found.mended, [request("you", "chatty")])).toBe(0);
    expect(textOf(found)).toMatch(/and fillers for 14.* also got these: you\. They say nothing.* gave \+100\.0 points/);
  });

  it("are left out where held-out requests gain nothing by them", async () => {
    const found = await learn(saying("you you"), { tools });
    expect([filled(found), found.fillerTrial.won]).toEqual([[], 0]);
    expect(textOf(found)).toContain("and left out: they gave +0.0 points");
  });

  it("are not tried when turned off, nor for another ranker", async () => {
    for (const settings of [{ fillers: false }, { ranker: { ranker: "regex" } }]) {
      const found = await learn(saying("you you"), { tools, topK: 1, ...settings });
      expect([filled(found), found.fillerTrial]).toEqual([[], null]);
    }
  });
});

describe("the held-out gain", () => {
  it("is paired, with its n and an interval", async () => {
    const { heldOut } = await learn([...REQUESTS, request("umbrella poem", [])]);
    expect(heldOut).toMatchObject({ verdict: "helps", losers: [], noToolWithCandidates: { won: 1 } });
    expect(heldOut.anyHit).toMatchObject({ before: { hits: 0, total: 30 }, after: { hits: 30 }, change: { value: 1 } });
    expect(heldOut.anyHit.change.low).toBeCloseTo(0.773, 2);
  });

  it("is none for a word that only copies of the request could teach", async () => {
    const copies = ["umbrella", "Umbrella?", "an umbrella please"].map((text) => request(text, "get_weather"));
    const { heldOut, wordsOf } = await learn(copies, { vouched: new Set(["umbrella"]) });
    expect(wordsOf("get_weather")).toContain("umbrella");
    expect(heldOut).toMatchObject({ verdict: "too_few", anyHit: { won: 0, distinct: 1 } });
  });

  it("names a tool that loses though it got no words, and who took its requests", async () => {
    const robbed = Array.from({ length: 12 }, () => request("umbrella shipment", "track_parcel"));
    const requests = [...asking("umbrella", "get_weather", 15), ...robbed];
    const tools = TOOLS.map((each) => ({
      ...each,
      description: each.description.replace("Locates", "Locates ".repeat(9)),
    }));
    const { heldOut } = await learn(requests, { tools, topK: 1 });
    expect(heldOut.losers).toMatchObject([
      { tool: "track_parcel", lost: 12, takers: ["get_weather"], beyondNoise: false },
    ]);
  });

  it("has no figure with no requests", async () => {
    expect((await learn([])).heldOut).toMatchObject({ verdict: "too_few", anyHit: { change: null } });
  });

  it("keeps near-identical requests in one fold", () => {
    const texts = [
      "Refund order 123 for the blue lamp",
      "play jazz",
      "refund order 987, for blue lamps today",
      "播放音乐",
    ];
    const groups = groupsOf([...texts, "播放音乐吧", "今天天气"]);
    expect(groups).toEqual([0, 1, 0, 3, 3, 5]);
    expect(foldsOf(groups.map((group) => ({ group, tools: [] })))).toEqual([0, 1, 0, 2, 2, 3]);
  });

  it("is no surer for copies of its trials", () => {
    const trials = Array.from({ length: 40 }, (_, group) => ({
      group,
      before: group < 10,
      after: group > 3 && group < 25,
    }));
    const { change } = gainOf(trials);
    const copied = gainOf([...trials, ...trials, ...trials]).change;
    expect(change.value).toBe(11 / 40);
    expect(copied.low).toBeCloseTo(change.low, 6);
    expect(copied.high).toBeCloseTo(change.high, 6);
  });
});

describeWithShared("data/metatool", "on MetaTool", () => {
  it("lifts hit@5 on other requests from 43% to at least 67.5%, with 15 of the users' words at most", async () => {
    const { tools, requests } = await publicSet("metatool");
    const all = shuffled(requests, 0);
    const [given, others] = [all.slice(0, 1000), all.slice(1000)];
    const { mended, heldOut } = await learn(given, { tools });
    expect(heldOut.anyHit.before.value).toBeLessThan(0.48);
    expect(await hitRate(mended, others)).toBeGreaterThanOrEqual(0.675);

    const typed = new Set(given.flatMap(({ text }) => text.toLowerCase().match(/[a-z]+/g)));
    for (const [place, { description }] of tools.entries()) {
      expect(mended[place].description.startsWith(description)).toBe(true);
      const tail = mended[place].description.slice(description.length);
      expect((tail.match(/\S+/g) ?? []).length).toBeLessThanOrEqual(15);
      expect((tail.match(/\w+/g) ?? []).filter((word) => !typed.has(word))).toEqual([]);
    }
  });
});
