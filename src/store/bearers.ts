import { flatMap, groupBy } from "../measure/collections.js";
import type { Exchange } from "../measure/exchange.js";
import { choosePrevious, isShared } from "../measure/lineage.js";
import type { Positioned } from "../measure/order.js";
import { KEY, LOOKUP, selectLookups } from "./lookups.js";
import { type Db, inChunks } from "./schema.js";

/** Only so many exchanges on either side in time are weighed; more than one matters only for ties. */
const NEIGHBOURS = 8;

/** Finds the exchanges that bear marks, in bulk. */
export class Bearers {
  readonly #db: Db;
  /** Holds all the bearers of a mark, or lacks the mark. */
  readonly #known = new Map<string, Positioned[]>();

  constructor(db: Db) {
    this.#db = db;
  }

  /**
   * Loads the ids that new exchanges bear, and the first that each follows. For speed it comes before their own rows are
   * written, so that the store need not give those back.
   */
  async welcome(fresh: Exchange[]): Promise<void> {
    await this.#loadIds(flatMap(fresh, ({ marks, follows }) => [...marks, ...follows.slice(0, 1)]));
    for (const { id, position, marks } of fresh) {
      for (const token of new Set(marks)) this.#known.get(token)?.push({ id, position });
    }
  }

  async #loadIds(tokens: string[]): Promise<void> {
    const wanted = tokens.filter((token) => !isShared(token) && !this.#known.has(token));
    const found = await selectLookups(this.#db, "mark", wanted);
    for (const token of wanted) this.#known.set(token, (found.get(token) ?? []).map(bearerOf));
  }

  /** Loads what these exchanges look for. Marks past an id that is found can never matter. */
  async loadFollowed(exchanges: Exchange[]): Promise<void> {
    const unfound = (exchange: Exchange): string[] => {
      const found = exchange.follows.findIndex((token) => choosePrevious(exchange, token, this.loaded(token)));
      return exchange.follows.slice(0, found < 0 ? undefined : found);
    };
    await this.#loadIds(flatMap(exchanges, unfound));
    await inChunks(new Set(flatMap(exchanges, unfound).filter(isShared)), (tokens) => this.#loadShared(tokens));
  }

  loaded(token: string): Positioned[] {
    return this.#known.get(token) ?? [];
  }

  /** Of a mark with too many bearers to load, the nearest in time. */
  async near(position: number, token: string): Promise<Positioned[]> {
    const known = this.#known.get(token);
    if (known) return known;
    const nearest = this.#db
      .selectFrom("toolsight_lookups")
      .select(["target as id", "position"])
      .where("key", "=", KEY.mark(token))
      .limit(NEIGHBOURS);
    const before = await nearest.where("position", "<=", position).orderBy("position", "desc").execute();
    if (before.some((bearer) => bearer.position < position)) return before;
    return [...before, ...(await nearest.where("position", ">", position).orderBy("position").execute())];
  }

  /** A shared mark may have any number of bearers. The one that the limit cuts off is left out, and the rest go on. */
  async #loadShared(tokens: string[]): Promise<[]> {
    let left = tokens.map((token) => ({ token, key: KEY.mark(token) }));
    while (left.length > 0) {
      const limit = 2 * left.length + NEIGHBOURS;
      const keys = left.map(({ key }) => key);
      const query = this.#db.selectFrom("toolsight_lookups").select(LOOKUP).where("key", "in", keys);
      const rows = await query.orderBy("key").limit(limit).execute();
      const byKey = groupBy(rows, ({ hashed }) => hashed);
      const cut = BigInt(rows[limit - 1]?.hashed ?? 2n ** 63n);
      for (const { token, key } of left) {
        if (BigInt(key) < cut) this.#known.set(token, (byKey.get(key) ?? []).map(bearerOf));
      }
      left = left.filter(({ key }) => BigInt(key) > cut);
    }
    return [];
  }
}

function bearerOf({ target, position }: { target: string; position: number }): Positioned {
  return { id: target, position };
}
