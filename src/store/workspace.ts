import { hash } from "node:crypto";
import { type Assessment, assess } from "../measure/assessment.js";
import type { Catalogue } from "../measure/catalogue.js";
import { flatMap, isDefined } from "../measure/collections.js";
import type { Exchange } from "../measure/exchange.js";
import { canBeRedirected, hasMentions, inferLabel, type Sequel } from "../measure/inference.js";
import { type Label, standingLabel } from "../measure/label.js";
import type { Members } from "../measure/lineage.js";
import type { Carry } from "../measure/reach.js";
import { RunningTotals, type Tally, type Total } from "../measure/tally.js";
import { assembleTurn, endedEmptyHanded, type TurnRecord } from "../measure/turn.js";
import { PACKED, unpackRows } from "./bodies.js";
import { type CatalogueCache, selectExchanges, selectRevisions } from "./facts.js";
import { selectLookups, targetsOf } from "./lookups.js";
import { type Db, inChunks } from "./schema.js";
import type { ChangedVerdict, Written } from "./store.js";

/** More ids than these lie in most shards, so to name those would spare none, and cost a search for each pair. */
const FEW_IDS = 8;

/** What is stored of a turn: which facts make it up, and what it last added to the rollups. */
export interface TurnRow {
  id: string;
  position: number;
  exchanges: string[];
  /** The id of the exchange before each of those, or the empty string. */
  previous: string[];
  labels: string[];
  /** Another turn that bears the same reference is more likely to be meant. */
  secondary?: true;
  /** What the turn before left loaded, where the provider holds the history. */
  inherited?: Carry;
  tally?: Tally;
  /** The version of the definitions that made the tally. */
  definitions?: number;
  /** Counters that were told more than the tally now says. */
  overcounted?: Total[];
  /** The gist of the verdict that a write last returned, while it rests on a label. */
  announced?: string;
  tags?: string[];
  /** An audit counts it in full, so its tally is also in the rollups of the estimate. */
  audited?: true;
}

/** Where an exchange stands. */
export interface Placement {
  exchange_id: string;
  previous_id: string;
  turn_id: string;
}

export function placementsOf({ id, exchanges, previous }: TurnRow): Placement[] {
  return exchanges.map((exchange_id, index) => ({ exchange_id, previous_id: previous[index] ?? "", turn_id: id }));
}

export interface JudgedTurn {
  row: TurnRow;
  turn: TurnRecord;
  assessment: Assessment;
}

/** Rows by id, fetched in bulk and at most once in a transaction. */
class Rows<Row> {
  readonly #rows = new Map<string, Row | undefined>();
  readonly #fetch: (ids: string[]) => Promise<Row[]>;
  readonly #idOf: (row: Row) => string;

  constructor(fetch: (ids: string[]) => Promise<Row[]>, idOf: (row: Row) => string) {
    this.#fetch = fetch;
    this.#idOf = idOf;
  }

  /** Those of `ids` that exist, each once and in order. */
  async load(ids: Iterable<string>): Promise<Row[]> {
    const wanted = [...new Set(ids)].filter((id) => id !== "");
    const missing = wanted.filter((id) => !this.#rows.has(id));
    for (const id of missing) this.#rows.set(id, undefined);
    for (const row of await inChunks(missing, this.#fetch)) this.set(row);
    return wanted.map((id) => this.get(id)).filter(isDefined);
  }

  get(id: string): Row | undefined {
    return this.#rows.get(id);
  }

  set(row: Row): void {
    this.#rows.set(this.#idOf(row), row);
  }

  delete(id: string): void {
    this.#rows.set(id, undefined);
  }

  forget(id: string): void {
    this.#rows.delete(id);
  }
}

/** One transaction's view of the store. Writing and reading judge a turn by the same path, so they cannot differ. */
export class Workspace {
  readonly db: Db;
  readonly exchanges: Rows<Exchange>;
  readonly placements: Rows<Placement>;
  readonly turns: Rows<TurnRow>;
  /** The standing revision of each label that is not withdrawn. */
  readonly labels: Rows<Label>;
  /** What this transaction counted for the first time anywhere. */
  readonly firstSeen = new RunningTotals();
  /** Those that it changed. */
  readonly verdicts: ChangedVerdict[] = [];
  /** By the id of an exchange, the turns that open after it. It is loaded only once the links are made. */
  readonly openers: Rows<{ id: string; next: string[] }>;
  readonly #shards: number;
  readonly #catalogues: CatalogueCache;

  constructor(db: Db, shards: number, catalogues: CatalogueCache) {
    this.db = db;
    this.#shards = shards;
    this.#catalogues = catalogues;
    const byId = ({ id }: { id: string }): string => id;
    this.exchanges = new Rows((ids) => selectExchanges(db, ids), byId);
    this.turns = new Rows((ids) => this.#selectTurns(ids), byId);
    this.labels = new Rows((ids) => this.#selectLabels(ids), byId);
    this.placements = new Rows(
      (ids) => this.#selectPlacements(ids),
      (row) => row.exchange_id,
    );
    this.openers = new Rows(async (ids) => {
      const found = await selectLookups(db, "next", ids);
      return [...found].map(([id, rows]) => ({ id, next: rows.map(({ target }) => target) }));
    }, byId);
  }

  /** In the same transaction, with nothing loaded. Work on many turns takes one for each part, to bound its memory. */
  fresh(): Workspace {
    return new Workspace(this.db, this.#shards, this.#catalogues);
  }

  /** What a write returns, once all is derived. */
  written<T>(result: T): Written<T> {
    return { result, firstSeen: this.firstSeen.all(), verdicts: this.verdicts };
  }

  /** An exchange that the store has just taken. Nothing is derived from it yet, so nothing need be looked for. */
  welcome(exchange: Exchange): void {
    this.exchanges.set(exchange);
    this.placements.delete(exchange.id);
    this.turns.delete(exchange.id);
    this.openers.delete(exchange.id);
  }

  shardOf(id: string): number {
    return this.#shards === 1 ? 0 : Number.parseInt(hash("sha256", id, "hex").slice(0, 8), 16) % this.#shards;
  }

  shardsOf(ids: string[]): number[] {
    return [...new Set(ids.map((id) => this.shardOf(id)))];
  }

  catalogues(ids: string[]): Promise<Map<string, Catalogue>> {
    return this.#catalogues.load(this.db, ids);
  }

  /** The turns that hold these exchanges. */
  async turnsOf(exchanges: Iterable<string>): Promise<TurnRow[]> {
    return this.turns.load((await this.placements.load(exchanges)).map(({ turn_id }) => turn_id));
  }

  /** The exchanges of a turn whose exchanges are loaded. */
  membersOf(row: TurnRow): Members {
    const [first, ...rest] = row.exchanges.map((id) => this.exchanges.get(id)).filter(isDefined);
    if (!first) throw new Error(`turn ${row.id} has lost its exchanges`);
    return [first, ...rest];
  }

  /** Loads what the rows need, and returns the function that assembles one. */
  async assembler(rows: TurnRow[]): Promise<(row: TurnRow) => TurnRecord> {
    const exchanges = await this.exchanges.load(flatMap(rows, (row) => row.exchanges));
    const catalogues = await this.catalogues(flatMap(exchanges, (exchange) => exchange.catalogues));
    return (row) => assembleTurn(this.membersOf(row), (id) => catalogues.get(id), row.inherited);
  }

  /** The turns that open right after each of `rows`. */
  async followers(rows: TurnRow[]): Promise<(row: TurnRow) => TurnRow[]> {
    const openers = await this.openers.load(flatMap(rows, (row) => row.exchanges));
    await this.turns.load(flatMap(openers, ({ next }) => next));
    return (row) =>
      flatMap(row.exchanges, (id) => this.openers.get(id)?.next ?? [])
        .map((id) => this.turns.get(id))
        .filter(isDefined);
  }

  /** Loads in bulk what most turns need, so that they can be judged a few at a time without a statement for each few. */
  async prepareToJudge(rows: TurnRow[]): Promise<void> {
    await this.assembler(rows);
    await this.labels.load(flatMap(rows, (row) => row.labels));
    await this.followers(rows);
  }

  async judge(rows: TurnRow[]): Promise<JudgedTurn[]> {
    const assemble = await this.assembler(rows);
    await this.labels.load(rows.flatMap((row) => row.labels));
    const turns = rows.map((row) => ({ row, turn: assemble(row) }));

    const open = turns.filter(({ turn }) => endedEmptyHanded(turn) || canBeRedirected(turn));
    const followersOf = await this.followers(open.map(({ row }) => row));
    const assembleNext = await this.assembler(open.flatMap(({ row }) => followersOf(row)));
    const inferred = await this.#infer(open, followersOf);
    return turns.map(({ row, turn }) => {
      const labels = [...row.labels.map((id) => this.labels.get(id)), inferred.get(row.id)].filter(isDefined);
      const followers = endedEmptyHanded(turn) ? followersOf(row) : [];
      const calledNext = followers.flatMap((next) => assembleNext(next).calls.map((call) => call.tool));
      return { row, turn, assessment: assess(turn, labels, calledNext) };
    });
  }

  /** The inferred label of each turn that has one, by the turn's id. The followers' exchanges are loaded. */
  async #infer(
    turns: Omit<JudgedTurn, "assessment">[],
    followersOf: (row: TurnRow) => TurnRow[],
  ): Promise<Map<string, Label>> {
    const redirectable = turns.filter(({ turn }) => canBeRedirected(turn));
    const followers = redirectable.flatMap(({ row }) => followersOf(row));
    const mentions = (row: TurnRow, late: boolean): boolean => this.membersOf(row).some((it) => hasMentions(it, late));
    const calls = ({ steps }: Exchange): boolean => steps.some(({ type }) => type === "call");
    const questions = followers.filter((row) => !this.membersOf(row).some(calls));
    const answersOf = await this.followers(questions);
    const assemble = await this.assembler([...followers, ...questions.flatMap(answersOf)]);
    const sequelsOf = (next: TurnRow): Sequel[] =>
      mentions(next, false)
        ? [{ next: assemble(next) }]
        : answersOf(next)
            .filter((answer) => mentions(answer, true))
            .map((answer) => ({ next: assemble(next), answer: assemble(answer) }));

    const labels = redirectable.flatMap(({ row, turn }) => inferLabel(turn, followersOf(row).flatMap(sequelsOf)) ?? []);
    // A withdrawal under its id takes it back, and a label under its id takes its place.
    const revised = await selectRevisions(
      this.db,
      labels.map(({ id }) => id),
    );
    return new Map(labels.filter(({ id }) => !revised.get(id)?.length).map((label) => [label.reference, label]));
  }

  async #selectTurns(ids: string[]): Promise<TurnRow[]> {
    const rows = await this.db
      .selectFrom("toolsight_turns")
      .select(PACKED)
      .$if(ids.length <= FEW_IDS, (query) => query.where("shard", "in", this.shardsOf(ids)))
      .where("id", "in", ids)
      .execute();
    return unpackRows(this.db, rows);
  }

  /** The first exchange of a turn has the turn's id, and any other has a row that leads there. */
  async #selectPlacements(ids: string[]): Promise<Placement[]> {
    const own = await this.turns.load(ids);
    const later = ids.filter((id) => !this.turns.get(id));
    const others = await this.turns.load(targetsOf(await selectLookups(this.db, "turn", later)));
    const wanted = new Set(ids);
    return flatMap([...own, ...others], placementsOf).filter(({ exchange_id }) => wanted.has(exchange_id));
  }

  async #selectLabels(ids: string[]): Promise<Label[]> {
    return [...(await selectRevisions(this.db, ids)).values()].map(standingLabel).filter(isDefined);
  }
}
