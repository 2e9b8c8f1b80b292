import { randomBytes } from "node:crypto";
import { anthropic, blocksOf, messageOf } from "../traffic/anthropic.js";

/** Seeded, so that every run has the same mix. */
export function randomFrom(seed) {
  let state = seed * 7919 + 1;
  return () => (state = (state * 48_271) % 2_147_483_647) / 2_147_483_647;
}

/** As long as a provider's, and as random. */
const newId = () => `01${randomBytes(18).toString("base64").replace(/\W/g, "x").slice(0, 22)}`;

const RESULTS = 5;

/** Writes one agent's simulated conversations. A tool's share of the requests goes with one over its rank. */
export class Script {
  #tools;
  #messages;
  #random;

  constructor(tools, messages, seed) {
    this.#tools = tools;
    this.#messages = messages;
    this.#random = randomFrom(seed);
  }

  /** Each model call of a conversation of one to four turns: its messages, and the reply. */
  *conversation() {
    const history = [];
    const turns = 1 + Math.floor(4 * this.#random());
    for (let turn = 0; turn < turns; turn++) {
      history.push({ role: "user", content: this.#messages[Math.floor(this.#random() * this.#messages.length)] });
      for (const content of this.#replies()) {
        const call = content.find(({ type }) => type === "tool_use");
        yield { messages: history, reply: { ...messageOf(content, call ? "tool_use" : "end_turn"), ...this.#own() } };
        history.push({ role: "assistant", content });
        if (call)
          history.push({ role: "user", content: [{ type: "tool_result", tool_use_id: call.id, content: "ok" }] });
      }
    }
  }

  /** Of 100 turns, 15 use no tool, 5 search and call nothing, 60 search and make one call, and 20 make two. */
  #replies() {
    const answer = { type: "text", text: `Here is what I have for you, under reference ${newId()}.` };
    const kind = this.#random();
    if (kind < 0.15) return [[answer]];
    const found = this.#results();
    const called = found[this.#random() < 0.8 ? 0 : 1 + Math.floor(this.#random() * (RESULTS - 1))];
    const scene = { query: "find what fits", found: kind < 0.16 ? [] : found, called: called.name, input: {} };
    const blocks = blocksOf(scene, "").map(ownIds());
    if (kind < 0.2) return [[...blocks.slice(0, -1), answer]];
    const another = { type: "tool_use", id: `toolu_${newId()}`, name: found.at(-1).name, input: {} };
    return kind < 0.8 ? [blocks, [answer]] : [blocks, [another], [answer]];
  }

  #results() {
    const found = new Set();
    while (found.size < RESULTS) found.add(this.#tools[Math.floor((this.#tools.length + 1) ** this.#random()) - 1]);
    return [...found];
  }

  #own() {
    const tokens = (most) => Math.floor(most * this.#random());
    const usage = { input_tokens: tokens(4000), cache_read_input_tokens: tokens(20_000), output_tokens: tokens(800) };
    return { id: `msg_${newId()}`, usage };
  }
}

/** Gives a search and a call an id each. */
function ownIds() {
  const search = `srvtoolu_${newId()}`;
  return (block) => {
    if (block.type === "server_tool_use") return { ...block, id: search };
    if (block.type === "tool_use") return { ...block, id: `toolu_${newId()}` };
    return block.tool_use_id ? { ...block, tool_use_id: search } : block;
  };
}

/** A request as text. The tools are text already, since they are nearly all of it. */
export function requestOf(messages, tools, model) {
  return `${JSON.stringify({ ...anthropic.request(messages), model }).slice(0, -1)},"tools":${tools}}`;
}
