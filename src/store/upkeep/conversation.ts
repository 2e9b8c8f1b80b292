import { flatMap, isDefined } from "../../measure/collections.js";
import type { Exchange } from "../../measure/exchange.js";
import { mark } from "../../measure/lineage.js";
import { latestBearers, selectLookups, targetsOf } from "../lookups.js";
import type { TurnRow, Workspace } from "../workspace.js";
import { idsOf } from "./removal.js";

/** Of the exchanges that said the same as the one before a turn, so many are named as doubtful. */
const MAX_BEARERS = 10;

/** A turn that opens after an exchange, where one of the two is in the conversation. */
interface Link {
  opener: Exchange;
  previous: Exchange;
}

/** Gathers the exchanges that belong together: by the conversation's id, by what follows what, and by subagents. */
export class Conversation {
  readonly turns = new Set<TurnRow>();
  /** Those of the turns, and any that failed and names the conversation. */
  readonly exchanges = new Map<string, Exchange>();
  readonly #workspace: Workspace;
  readonly #until: number;
  readonly #names = new Set<string>();
  /** Links that rest on words alone, each with the exchanges that said those words. */
  #doubts: (Link & { bearers: string[] })[] = [];

  /** A turn that opens after the position `until` is left out. */
  constructor(workspace: Workspace, until: number) {
    this.#workspace = workspace;
    this.#until = until;
  }

  /** Adds these exchanges and all that they lead to. */
  async gather(ids: string[]): Promise<void> {
    for (let added = await this.#add(ids); added.length > 0; ) {
      added = await this.#add([...(await this.#relatives(added)), ...(await this.#neighbours(added))]);
    }
  }

  /** The turns that were left out because they may as well be another's. */
  async doubtful(): Promise<TurnRow[]> {
    const ids = flatMap(this.#doubts, ({ opener, bearers }) => (this.exchanges.has(opener.id) ? bearers : [opener.id]));
    return (await this.#workspace.turnsOf(ids)).filter((row) => !this.turns.has(row));
  }

  async #add(ids: string[]): Promise<Exchange[]> {
    const { exchanges } = this.#workspace;
    const isDue = ({ opens, position }: Exchange): boolean => !opens || position <= this.#until;
    const found = (await exchanges.load(ids)).filter(({ id }) => !this.exchanges.has(id));
    const failed = found.filter((exchange) => exchange.failure !== undefined && isDue(exchange));
    const rows = await this.#workspace.turnsOf(idsOf(found));
    await exchanges.load(flatMap(rows, (row) => row.exchanges));
    const due = rows.filter((row) => isDue(this.#workspace.membersOf(row)[0]));
    for (const row of due) this.turns.add(row);
    const added = [...failed, ...flatMap(due, (row) => this.#workspace.membersOf(row))];
    for (const exchange of added) this.exchanges.set(exchange.id, exchange);
    return added;
  }

  async #relatives(added: Exchange[]): Promise<string[]> {
    const { db } = this.#workspace;
    const names = added.map(({ conversation }) => conversation).filter(isDefined);
    const newNames = names.filter((name) => !this.#names.has(name));
    for (const name of names) this.#names.add(name);
    return [
      ...targetsOf(await selectLookups(db, "conversation", newNames)),
      ...targetsOf(await selectLookups(db, "child", idsOf(added))),
      ...added.map(({ parent }) => parent).filter(isDefined),
    ];
  }

  /** The turns before and after, where the link is sure. */
  async #neighbours(added: Exchange[]): Promise<string[]> {
    const { db, exchanges, placements } = this.#workspace;
    const later = targetsOf(await selectLookups(db, "next", idsOf(added)));
    const openers = await exchanges.load([...idsOf(added.filter(({ opens }) => opens)), ...later]);
    await exchanges.load((await placements.load(idsOf(openers))).map(({ previous_id }) => previous_id));
    const sure: Link[] = [];
    for (const opener of openers) {
      const previous = exchanges.get(placements.get(opener.id)?.previous_id ?? "");
      if (!previous || (this.exchanges.has(opener.id) && this.exchanges.has(previous.id))) continue;
      const token = opener.follows.find((each) => previous.marks.includes(each)) ?? "";
      if (!token.startsWith(mark("history", ""))) sure.push({ opener, previous });
      else
        this.#doubts.push({ opener, previous, bearers: await latestBearers(db, token, MAX_BEARERS, opener.position) });
    }
    // A doubt ends once nobody else is left who said the same.
    const isSettled = ({ bearers }: { bearers: string[] }): boolean =>
      bearers.length === 1 || (bearers.length < MAX_BEARERS && bearers.every((id) => this.exchanges.has(id)));
    sure.push(...this.#doubts.filter(isSettled));
    this.#doubts = this.#doubts.filter((doubt) => !isSettled(doubt));
    return flatMap(sure, ({ opener, previous }) => [opener.id, previous.id]);
  }
}
