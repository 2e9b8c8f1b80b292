import { array, type Json, string } from "../providers/json.js";
import { keywordsOf, meaningOf, soundsConversational } from "./language.js";
import type { Random } from "./random.js";

/** How well a tool must fit for the model to stop searching, and to be called at all. */
const CONVINCING = 0.8;
const PASSABLE = 0.3;
const NOISE = 0.12;
const ANSWERS_CHAT_UNAIDED = 0.75;
const REWORDS_AT_ONCE = 0.15;

export interface Definition {
  name: string;
  description: string;
  input_schema: Json;
}

export interface Search {
  query: string;
  /** Absent if the search failed. */
  found?: Definition[];
}

export interface Decision {
  searches: Search[];
  call?: { name: string; input: Json };
  text: string;
}

export interface Situation {
  /** What the user asked for. */
  task: string;
  /** The tools that are not deferred. */
  atHand: readonly Definition[];
  /** Absent if the request has no search tool. */
  search?: (query: string) => Search;
  random: Random;
}

/**
 * Stands in for a language model. It searches in the user's words, tries plainer ones if nothing convinces it, and
 * calls the tool that reads most like the task. It is never told the right answer.
 */
export function decide({ task, atHand, search, random }: Situation): Decision {
  const chat = soundsConversational(task);
  if (chat && random.chance(ANSWERS_CHAT_UNAIDED)) return { searches: [], text: "That needs no tool. Here you are." };

  const meaning = meaningOf(task);
  let best: { tool: Definition; fit: number } | undefined;
  const consider = (tools: readonly Definition[]): void => {
    for (const tool of tools) {
      const fit = fitOf(tool, task, meaning) + random.between(-NOISE, NOISE);
      if (fit > (best?.fit ?? PASSABLE)) best = { tool, fit };
    }
  };

  consider(atHand);
  const [verbatim, reworded] = [keywordsOf(task).join(" "), [...meaning].join(" ")];
  const searches: Search[] = [];
  for (const query of new Set(random.chance(REWORDS_AT_ONCE) ? [reworded, verbatim] : [verbatim, reworded])) {
    if (!search || (best && best.fit >= CONVINCING)) break;
    const result = search(query);
    searches.push(result);
    consider(result.found ?? []);
  }

  if (!best || (chat && best.fit < CONVINCING)) return { searches, text: "I found no tool for that." };
  return { searches, call: { name: best.tool.name, input: argumentsFor(best.tool, task) }, text: "I will do that." };
}

/** Mostly how much of the tool's name the task says, and partly how much of the task its description says. */
function fitOf({ name, description }: Definition, task: string, meaning: Set<string>): number {
  const action = meaningOf(name.replace(/^.*__/, ""));
  const said = new Set(keywordsOf(`${name} ${description}`));
  return (
    0.7 * shareOf([...action], meaning) +
    0.4 * shareOf([...meaning], meaningOf(`${name} ${description}`)) +
    0.3 * shareOf(keywordsOf(task), said)
  );
}

function shareOf(words: string[], among: Set<string>): number {
  return words.filter((word) => among.has(word)).length / Math.max(1, words.length);
}

/** Only the choice of tool is simulated, so each required argument just gets the task. */
function argumentsFor({ input_schema }: Definition, task: string): Json {
  const required = array(input_schema.required).flatMap((key) => string(key) ?? []);
  return Object.fromEntries(required.map((key) => [key, task]));
}
