import { randomBytes } from "node:crypto";
import { buffer } from "node:stream/consumers";
import { gunzipSync } from "node:zlib";
import { serve } from "../support/loopback.js";
import { openSight } from "../support/sight.js";
import { ANSWER, anthropic, messageOf } from "../traffic/anthropic.js";
import { readMessages, readTools } from "../traffic/data.js";
import { requestOf, Script } from "./script.js";

const AGENTS = ["support", "sales", "research", "operations"];
const MODELS = ["claude-simulated-large", "claude-simulated-small"];
const CONVERSATIONS = 500;
const ENDPOINT = "http://127.0.0.1/v1/messages";
/** What no two conversations may share. */
const OWN = /((?<=_01)\w{22}(?=")|(?<=history:)\w{16}|(?<="position":)\d+)/;

/**
 * Agents, each with its tools and its patterns of conversations. Those are what the library itself made of simulated
 * model calls, so a sender has only to put in new ids and times.
 */
export async function fleetOf(library, toolsEach) {
  const [all, messages] = [readTools(AGENTS.length * toolsEach), readMessages()];
  const fleet = [];
  for (const [index, name] of AGENTS.entries()) {
    const tools = all.slice(index * toolsEach, (index + 1) * toolsEach);
    const agent = { name, tools, sent: JSON.stringify([...anthropic.always, ...tools.map(anthropic.define)]) };
    fleet.push({ ...agent, patterns: await patternsOf(library, agent, new Script(tools, messages, index + 1)) });
  }
  return fleet;
}

/** One real call, so that the library sends the agent's catalogue. It is the same turn in every run. */
export async function introduce(library, { name, sent }, store) {
  const { sight, flush } = await openSight({ library, store, agent: name });
  const reply = { ...messageOf(ANSWER, "end_turn"), id: `msg_${name}_0123456789abcdef` };
  await call(sight, requestOf([{ role: "user", content: "Hello" }], sent, MODELS[0]), reply);
  await flush();
  await sight.close();
}

async function call(sight, body, reply) {
  const tapped = sight.fetch(async () => Response.json(reply));
  await (await tapped(ENDPOINT, { method: "POST", body })).json();
}

async function patternsOf(library, { name, sent }, script) {
  const made = new Map();
  const { sight, flush } = await openSight({ library, store: await recorder(made), agent: name });
  const conversations = [];
  for (let count = 0; count < CONVERSATIONS; count++) {
    const [model, ids] = [MODELS[count % MODELS.length], []];
    for (const { messages, reply } of script.conversation()) {
      await call(sight, requestOf(messages, sent, model), { ...reply, model });
      ids.push(reply.id);
    }
    conversations.push(ids);
    if (count % 20 === 0) await flush();
  }
  await flush();
  await sight.close();
  return conversations.map((ids) => ids.map((id) => patternOf(made.get(id))));
}

/** Stands in for a collector, and keeps the exchanges that it is sent. */
function recorder(made) {
  return serve(async (request, response) => {
    const bytes = await buffer(request);
    const { exchanges = [], nonce } = JSON.parse(request.headers["content-encoding"] ? gunzipSync(bytes) : bytes);
    for (const exchange of exchanges) made.set(exchange.id, exchange);
    response.setHeader("content-type", "application/json").end(JSON.stringify({ stored: exchanges.length, nonce }));
  });
}

function patternOf(exchange) {
  const { id, opens, position, awaiting = false } = exchange;
  // Every second part is one to replace.
  return { parts: JSON.stringify(exchange).split(OWN), id, position: String(position), opens, ends: !awaiting };
}

let pool = { letters: "", digits: "", at: 0 };

/** For speed, random text is drawn in bulk. */
function randomLike({ length }) {
  if (pool.at + length > pool.letters.length) {
    const letters = randomBytes(48_000).toString("base64").replace(/\W/g, "");
    pool = { letters, digits: randomBytes(32_000).toString("hex"), at: 0 };
  }
  pool.at += length;
  return (length === 16 ? pool.digits : pool.letters).slice(pool.at - length, pool.at);
}

/** A pattern, played with ids of its own. */
export class Conversation {
  #pattern;
  #ids = new Map();
  #next = 0;

  constructor(pattern) {
    this.#pattern = pattern;
  }

  get isOver() {
    return this.#next === this.#pattern.length;
  }

  get isMidTurn() {
    return !this.isOver && !this.#pattern[this.#next].opens;
  }

  take(at) {
    const { parts, id, position, opens, ends } = this.#pattern[this.#next++];
    let json = "";
    for (const [index, part] of parts.entries())
      json += index % 2 === 0 ? part : part === position ? at : this.#own(part);
    return { json, opens, ends, id: id.slice(0, -22) + this.#own(id.slice(-22)) };
  }

  #own(part) {
    if (!this.#ids.has(part)) this.#ids.set(part, randomLike(part));
    return this.#ids.get(part);
  }
}
