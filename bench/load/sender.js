import { Conversation } from "./fleet.js";
import { randomFrom } from "./script.js";

const LABELLED = 0.02;

/**
 * One agent's host. It has as many conversations open as a batch holds, and each batch takes the next exchange of each.
 * So, as with real model calls, no two exchanges of a conversation reach the store together.
 */
export class Sender {
  sent = { turns: 0, exchanges: 0, labels: 0 };
  #agent;
  #random;
  #turns;
  #from;
  #step;
  #batch;
  #open = [];

  /** Its turns are spread evenly over the span, whose ends are in epoch milliseconds. */
  constructor(agent, turns, { from, to }, batch) {
    this.#agent = agent;
    this.#random = randomFrom(turns + agent.name.length);
    this.#turns = turns;
    this.#batch = batch;
    this.#from = from;
    this.#step = (to - from) / turns;
  }

  /** The exchanges as text, how many turns they open, and labels for some of the turns that they end. Empty once all is sent. */
  next() {
    const [exchanges, labels, before] = [[], [], this.sent.turns];
    const { patterns } = this.#agent;
    for (let place = 0; place < this.#batch; place++) {
      if (this.sent.turns === this.#turns && !this.#open[place]?.isMidTurn) continue;
      if (this.#open[place]?.isOver ?? true) this.#open[place] = new Conversation(this.#pick(patterns));
      const position = Math.floor(this.#from + this.sent.turns * this.#step) * 1000 + place;
      const { json, id, opens, ends } = this.#open[place].take(position);
      exchanges.push(json);
      this.sent.turns += Number(opens);
      if (ends && this.#random() < LABELLED) labels.push(this.#label(id, position + 60_000_000));
    }
    this.sent.exchanges += exchanges.length;
    this.sent.labels += labels.length;
    return { exchanges, opened: this.sent.turns - before, labels };
  }

  #label(reference, position) {
    const claim = this.#random() < 0.5 ? { confirmed: true } : { expected: [this.#pick(this.#agent.tools).name] };
    return { id: `label-${reference}`, reference, source: "user", claim, position, mayBeRetry: false };
  }

  #pick(items) {
    return items[Math.floor(this.#random() * items.length)];
  }
}
