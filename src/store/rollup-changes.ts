import { groupBy, heldIn } from "../measure/collections.js";
import { timeAt } from "../measure/order.js";
import type { Count, Slice, Tally } from "../measure/tally.js";
import { appendToJournal, type Entry, takeJournal } from "./journal.js";
import { pack, unpack } from "./packing.js";
import { type Db, decode, inChunks, type RollupRow } from "./schema.js";
import { FINEST_GRAIN, facetIn, grainsOf, SECTION, sectionOf } from "./sections.js";
import { facetKey, type PackedSums, Sums } from "./sums.js";

type Cell = Omit<RollupRow, "body">;

interface Place {
  sums: Sums;
  facet: string;
}

const KEY = ["grain", "section", "bucket", "probe", "agent"] as const;

/** Gathers a transaction's additions and subtractions, so that they are written at once. */
export class RollupChanges {
  readonly #entries = new Map<string, Omit<Entry, "sums"> & { sums: Sums }>();
  /** By the finest bucket and the slice, and then by section. For speed: most of a batch shares a few. */
  readonly #places = new Map<string, Place[]>();

  add(position: number, { slice, counts }: Tally, sign: 1 | -1): void {
    const key = `${Math.floor(timeAt(position) / FINEST_GRAIN)} ${slice.probe} ${slice.agent}\n${facetKey(slice)}`;
    const places = heldIn(this.#places, key, () => []);
    for (const { 0: name, 1: subject, 2: value } of counts) {
      const section = sectionOf(name);
      const { sums, facet } = (places[section] ??= this.#place(section, position, slice));
      sums.add(facet, name, subject, sign * value);
    }
  }

  /** For speed, a count that both have in the same place is left alone, as most are when a turn grows. */
  replace(position: number, former: Tally | undefined, tally: Tally): void {
    const cancels = former !== undefined && isSameSlice(former.slice, tally.slice);
    const without = ({ slice, counts }: Tally, other: Tally): Tally => ({
      slice,
      counts: cancels ? counts.filter((count, index) => !isSameCount(count, other.counts[index])) : counts,
    });
    if (former) this.add(position, without(former, tally), -1);
    this.add(position, without(tally, former ?? tally), 1);
  }

  /** A second copy, of the turns that audits count in full. */
  addAudited(position: number, { slice, counts }: Tally, sign: 1 | -1): void {
    const { sums, facet } = this.#place(SECTION.audited, position, { ...slice, probe: false });
    for (const [name, subject, value] of counts) sums.add(facet, name, subject, sign * value);
  }

  async write(db: Db): Promise<void> {
    const entries = [...this.#entries.values()]
      .map(({ sums, ...place }) => ({ ...place, sums: sums.packed() }))
      .filter(({ sums }) => sums.runs.length > 0);
    if (entries.length === 0 || (await appendToJournal(db, entries))) return;
    await fold(db, [...(await takeJournal(db)), ...entries]);
  }

  #place(section: number, position: number, slice: Slice): Place {
    const grain = grainsOf(section).at(-1) ?? FINEST_GRAIN;
    const [bucket, probe, agent] = [Math.floor(timeAt(position) / grain) * grain, Number(slice.probe), slice.agent];
    const key = `${section} ${bucket} ${probe} ${agent}`;
    const { sums } = heldIn(this.#entries, key, () => ({ section, bucket, probe, agent, sums: new Sums() }));
    return { sums, facet: facetKey(facetIn(section, slice)) };
  }
}

function isSameSlice(a: Slice, b: Slice): boolean {
  return a.agent === b.agent && a.probe === b.probe && facetKey(a) === facetKey(b);
}

function isSameCount(a: Count, b: Count | undefined): boolean {
  return a[2] === b?.[2] && a[0] === b[0] && a[1] === b[1];
}

/** Afterwards the rows of the rollups hold every count. */
export async function foldJournal(db: Db): Promise<void> {
  await fold(db, await takeJournal(db));
}

async function fold(db: Db, entries: Entry[]): Promise<void> {
  for (const [section, own] of groupBy(entries, (entry) => entry.section)) {
    for (const grain of grainsOf(section)) {
      const placed = own.map((entry) => ({
        ...entry,
        grain: grain / 1000,
        bucket: Math.floor(entry.bucket / grain) * grain,
      }));
      await inChunks(groupBy(placed, keyOf).values(), (cells) => rewrite(db, cells));
    }
  }
}

function keyOf({ bucket, probe, agent }: Omit<Cell, "grain" | "section">): string {
  return `${bucket} ${probe} ${agent}`;
}

/** Takes the entries of each of some rows, all of one grain and section. */
async function rewrite(db: Db, groups: (Entry & Cell)[][]): Promise<[]> {
  const cells = groups.flatMap((group) => group.slice(0, 1));
  const stored = await db
    .selectFrom("toolsight_rollups")
    .select(["bucket", "probe", "agent", "body"])
    .where((eb) => eb.and({ grain: cells[0]?.grain, section: cells[0]?.section }))
    .where("bucket", "in", [...new Set(cells.map(({ bucket }) => bucket))])
    .where("agent", "in", [...new Set(cells.map(({ agent }) => agent))])
    .execute();
  const bodies = new Map(stored.map((row) => [keyOf(row), row.body]));

  const rows: RollupRow[] = [];
  for (const [index, { sums: _, ...cell }] of cells.entries()) {
    const sums = new Sums();
    const body = bodies.get(keyOf(cell));
    if (body) sums.merge(decode<PackedSums>(unpack(body)));
    for (const entry of groups[index] ?? []) sums.merge(entry.sums);
    const packed = sums.packed();
    if (packed.runs.length > 0) rows.push({ ...cell, body: pack(JSON.stringify(packed)) });
    else if (body) {
      await db
        .deleteFrom("toolsight_rollups")
        .where((eb) => eb.and(cell))
        .execute();
    }
  }
  await inChunks(rows, (chunk) =>
    db
      .insertInto("toolsight_rollups")
      .values(chunk)
      .onConflict((conflict) => conflict.columns(KEY).doUpdateSet((eb) => ({ body: eb.ref("excluded.body") })))
      .execute(),
  );
  return [];
}
