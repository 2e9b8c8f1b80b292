import { createApp } from "../../src/server/app.js";
import { newSight } from "../support/sight.js";
import { BM25, conversation, DONE, deferred, search, use } from "../support/traffic.js";

export const HOUR = 3_600_000;
export const NOW = Date.UTC(2026, 2, 6, 12);
export const TOOLS = [BM25, deferred("mail__send"), deferred("mail__read"), deferred("chat__post")];

/** An agent whose turns are backdated, and its page. */
export function world(options = {}) {
  const clock = { now: NOW };
  const sight = newSight({ agent: "office", captureText: true, now: () => clock.now, ...options });
  const app = createApp(sight);

  /** Plays `count` turns evenly between two ages in hours. A turn with `expected` is corrected at once. */
  async function play(count, [from, to], turnAt) {
    for (let index = 0; index < count; index++) {
      clock.now = Math.round(NOW - HOUR * (from - ((from - to) * index) / count));
      const { found = ["mail__send"], call = found?.[0], query = "send mail", expected, ...request } = turnAt(index);
      const blocks = [...(found ? search(found, query) : []), call ? use(call) : DONE];
      const { id } = await conversation(sight, { tools: TOOLS, ...request }).say("Please help.", blocks);
      if (expected) await sight.correct(id, { expected });
    }
    clock.now = NOW;
  }

  const html = async (path) => (await app.request(path)).text();
  return { sight, app, clock, play, html, read: async (path) => textOf(await html(path)) };
}

/** What a reader sees. */
function textOf(html) {
  return html
    .replace(/<\/?(?:a|b|mark|code|time|strong)\b[^>]*>/g, "")
    .replace(/<[^>]+>/g, " ")
    .replaceAll("&#39;", "'")
    .replace(/\s+/g, " ");
}

const THIEF = deferred("crm__blast", { description: "Write a letter to anyone." });

/** A good day, and then six hours in which a new tool takes the requests of mail__send. */
export async function theft(play, thief = THIEF, more = {}) {
  await play(90, [30, 6], (index) => ({ ...more, expected: index % 9 === 0 && ["mail__send"] }));
  const stolen = { found: [thief.name], query: "letter landlord mail", expected: ["mail__send"] };
  await play(24, [6, 0], () => ({ ...more, tools: [...TOOLS, thief], ...stolen }));
}
