import { hash } from "node:crypto";
import { readFileSync } from "node:fs";
import { readJsonLines } from "../support/shared.js";
import { newSight } from "../support/sight.js";
import { conversation, DONE, result, use } from "../support/traffic.js";

const byteOf = (text, at = 0) => hash("sha256", text, "buffer")[at];
/** The detector is tuned on one half, and only measured on the other. */
export const halfOf = (id) => (byteOf(id) % 2 === 0 ? "tuning" : "held out");

/** Plays two turns for each case through the public API, and returns the label that each first turn gets. */
export async function labelsOf(cases) {
  const sight = newSight();
  const ids = [];
  for (const { request, first, reply, followUp, second, before = {}, after = {} } of cases) {
    const tools = [...new Set([first, second])].map((name) => ({ name, input_schema: { type: "object" } }));
    const chat = conversation(sight, { tools });
    const [one, two] = [use(first, before), use(second, after)];
    ids.push((await chat.say(request, [one])).id);
    await chat.answer([result(one)], [reply ? { type: "text", text: reply } : DONE]);
    await chat.say(followUp, [two]);
  }
  await sight.flush();
  const labels = new Map();
  let cursor;
  do {
    const page = await sight.turns({ limit: 500, cursor });
    for (const { id, label } of page.items) labels.set(id, label);
    cursor = page.next;
  } while (cursor);
  return ids.map((id) => labels.get(id));
}

function rowsOf(file) {
  const lines = readFileSync(new URL(file, import.meta.url), "utf8").split("\n");
  return lines.filter((line) => /^[^#]/.test(line)).map((line) => line.split(" | "));
}

export function independent(sign) {
  const rows = rowsOf("independent.txt").filter(([own]) => own === sign);
  return rows.map(([, request, first, followUp, second]) => ({ request, first, followUp, second }));
}

export function written(repeat) {
  const rows = rowsOf("written.txt");
  const cases = rows.map(([request, first, value, redirection, second, negative, other = second]) => {
    const shared = { id: request, request, first, ...(repeat && { before: { value }, after: { value } }) };
    return [
      { ...shared, followUp: redirection, second },
      { ...shared, followUp: negative, second: other },
    ];
  });
  return { redirections: cases.map(([it]) => it), negatives: cases.map(([, it]) => it) };
}

/** How well a STAR tool's name fits a text. */
const fit = (name, text) => name.split("_").filter((word) => text.toLowerCase().includes(word)).length;

/**
 * The dialogues are real and the calls simulated. The first is the recorded one, else the tool that best fits what was
 * said. The agent then always goes on to another: the one that best fits the follow-up, or one at random.
 */
export function dialogues(file, { choice, repeat, replies }) {
  const names = readJsonLines("data/follow-ups/catalogue.jsonl").map(({ name }) => name);
  return readJsonLines(`data/follow-ups/${file}.jsonl`).map((row) => {
    const { id, label, previous_user: request, assistant_or_tool: reply, follow_up: followUp } = row;
    const shuffled = names.toSorted((a, b) => byteOf(id + a) - byteOf(id + b));
    const best = (among, text) => among.toSorted((a, b) => fit(b, text) - fit(a, text))[0];
    const first = row.tools_called?.at(-1) ?? best(shuffled, label === "wrong_tool" ? reply : `${request} ${reply}`);
    const others = shuffled.filter((name) => name !== first);
    const second = choice === "best" ? best(others, followUp) : others[0];
    const values = repeat ? { before: { request }, after: { request } } : {};
    return { id, label, request: request || "Hello", reply: replies && reply, followUp, first, second, ...values };
  });
}
