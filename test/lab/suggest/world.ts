import { createHash } from "node:crypto";
import { openRanker } from "../../../src/lab/rank/open.js";
import { recallOf } from "../../../src/lab/replay/recall.js";
import { replay } from "../../../src/lab/replay/run.js";
import { suggest } from "../../../src/lab/suggest/suggest.js";
import { request, tool } from "../kit.js";

const SETTINGS = { topK: 5, queries: "recorded", fillers: true } as const;

export const TOOLS = [
  tool("get_weather", "Returns the meteorological outlook."),
  tool("send_mail", "Dispatches a message."),
  tool("book_table", "Reserves seats at restaurants."),
  tool("convert_money", "Applies an exchange rate."),
  tool("play_music", "Starts audio playback."),
  tool("track_parcel", "Locates a shipment."),
  tool("list_files", "Enumerates a directory."),
  tool("set_alarm", "Schedules a timer."),
];

/** No two share a word, so requests that differ in these are distinct. */
const ASIDES = [
  "quickly before lunch,kindly after work,somehow during holidays,maybe near home,honestly around noon",
  "perhaps until evening,simply without fuss,urgently while driving,ideally next weekend,possibly right away",
  "certainly despite delays,gladly towards dusk,briefly between meetings,finally once more,surely whenever convenient",
].flatMap((line) => line.split(","));

/** Distinct requests that all hold `phrase`. */
export const asking = (phrase, tools, count = 6, from = 0) =>
  ASIDES.slice(from, from + count).map((aside) => request(`${phrase}, ${aside}`, tools));

export async function learn(requests, { tools = TOOLS, ranker = {}, ...settings }: Record<string, any> = {}) {
  const found = await suggest(tools, requests, await openRanker(ranker), { ...SETTINGS, ...settings });
  const wordsOf = (name) => found.additions.find((each) => each.tool === name)?.words ?? [];
  const mended = tools.map((each) => ({ ...each, description: found.descriptions.get(each.id) ?? each.description }));
  return { ...found, wordsOf, mended };
}

export async function hitRate(tools, requests) {
  const replayed = await replay(tools, requests, await openRanker({}), SETTINGS);
  return recallOf(replayed.map(({ verdict }) => verdict)).anyHit.value;
}

export function shuffled(items, seed) {
  const hash = ({ id }) => createHash("sha256").update(`${seed} ${id}`).digest().readUInt32BE();
  return items
    .map((item) => ({ item, key: hash(item) }))
    .sort((a, b) => a.key - b.key)
    .map(({ item }) => item);
}
