import { byPosition, type Positioned, timeAt } from "../../measure/order.js";
import { toolId } from "../../measure/tool.js";
import type { TurnRecord } from "../../measure/turn.js";
import type { Turn } from "../../measure/view.js";
import { InvalidInputError } from "../../support/errors.js";
import { unpackRows } from "../bodies.js";
import { turnsNamedBy } from "../joining.js";
import type { Selection } from "../store.js";
import { newestTurns } from "../turn-rows.js";
import type { TurnRow, Workspace } from "../workspace.js";
import { type TurnFilter, tagsAsked, testsAsked } from "./filter.js";
import { shownTurn } from "./shown.js";
import { taggedTurns } from "./tagged.js";

/** The store's thread also takes in traffic, so one request reads no more turns than this. */
const MOST_SCANNED = 2000;
const SCANNED_AT_ONCE = 250;

export interface ListRequest extends Selection, TurnFilter {
  limit: number;
  cursor?: string;
}

export interface TurnList {
  items: Turn[];
  /** Where to go on from, while there are older turns to look at. */
  next?: string;
  /** `q` is an id or a reference of these turns, which are then listed whatever else was asked. */
  byReference?: true;
  /** How many turns were looked at, and the time of the oldest. */
  scanned: number;
  reached?: number;
}

/** Newest first. */
export async function listTurns(workspace: Workspace, request: ListRequest): Promise<TurnList> {
  const { q = "", limit, cursor } = request;
  const before = cursor === undefined ? undefined : readCursor(cursor);
  const bearers = await turnsBearing(workspace, q.trim(), limit + 1, before);
  const list: TurnList = { items: [], scanned: 0, ...(bearers.length > 0 && { byReference: true }) };
  const filter = list.byReference ? { probes: false } : request;
  const [tags, tests] = [tagsAsked(filter), testsAsked(filter)];
  const words = list.byReference ? [] : (q.toLowerCase().match(/\S+/g) ?? []);
  const size = words.length + tests.length > 0 || tags.length > 1 ? SCANNED_AT_ONCE : limit + 1;

  const found: TurnRow[] = [];
  let last: TurnRow | undefined;
  scan: for await (const page of list.byReference ? [bearers] : pagesOf(workspace, request, tags[0], size, before)) {
    const tagged = page.filter(
      ({ tags: own = [] }) => tags.every((tag) => own.includes(tag)) && tests.every((test) => test(own)),
    );
    const passing = new Set(words.length > 0 ? await mentioning(workspace.fresh(), tagged, words) : tagged);
    for (const row of page) {
      if (last && (list.scanned === MOST_SCANNED || (found.length === limit && passing.has(row)))) {
        list.next = `${last.position}-${last.id}`;
        break scan;
      }
      if (passing.has(row)) found.push(row);
      list.scanned++;
      last = row;
    }
  }
  const items = (await workspace.judge(found)).map(shownTurn);
  return { ...list, items, reached: last && timeAt(last.position) };
}

/** The turns that a response id, tool-call id, trace id, key or label id names, newest first. */
export async function turnsBearing(
  workspace: Workspace,
  reference: string,
  limit: number,
  before?: Positioned,
): Promise<TurnRow[]> {
  if (reference === "") return [];
  const bearers = (await turnsNamedBy(workspace, [reference]))(reference);
  const earlier = bearers.filter((row) => !before || byPosition(row, before) < 0).sort((a, b) => byPosition(b, a));
  if (earlier.length > 0) return earlier.slice(0, limit);
  const labelled = workspace.db.selectFrom("toolsight_label_states").select("turn_id").where("id", "=", reference);
  return workspace.turns.load((await labelled.execute()).map(({ turn_id }) => turn_id));
}

function readCursor(cursor: string): Positioned {
  const [, position, id] = /^(\d{1,16})-(\P{Cc}+)$/u.exec(cursor) ?? [];
  if (id === undefined) throw new InvalidInputError("cursor: not one that this page gave");
  return { position: Number(position), id };
}

async function* pagesOf(
  workspace: Workspace,
  selection: Selection,
  tag: string | undefined,
  size: number,
  start: Positioned | undefined,
): AsyncGenerator<TurnRow[]> {
  const { db } = workspace;
  const read = async ({ position, id }: Positioned): Promise<TurnRow[]> => {
    // One upper bound, so that the index is entered where the last page ended.
    const range = { ...selection, to: Math.min(selection.to ?? Number.POSITIVE_INFINITY, timeAt(position) + 1) };
    if (tag === undefined) {
      const rows = await newestTurns(db, range)
        .where((eb) => eb("position", "<", position).or(eb("position", "=", position).and("id", "<", id)))
        .limit(size)
        .execute();
      return unpackRows(db, rows);
    }
    const rows = await taggedTurns(db, tag, range)
      .select("turn_id")
      .where((eb) => eb("position", "<", position).or(eb("position", "=", position).and("turn_id", "<", id)))
      .orderBy("position", "desc")
      .orderBy("turn_id", "desc")
      .limit(size)
      .execute();
    return workspace.fresh().turns.load(rows.map((row) => row.turn_id));
  };
  for (let before = start ?? { position: Number.MAX_SAFE_INTEGER, id: "" }; ; ) {
    const page = await read(before);
    const last = page.at(-1);
    if (!last) return;
    yield page;
    before = last;
  }
}

async function mentioning(workspace: Workspace, rows: TurnRow[], words: string[]): Promise<TurnRow[]> {
  const assemble = await workspace.assembler(rows);
  await workspace.labels.load(rows.flatMap((row) => row.labels));
  return rows.filter((row) => {
    const labels = row.labels.map((id) => workspace.labels.get(id));
    const named = labels.flatMap((label) => [label?.expected, label?.missing].flat(2));
    const text = [...textsOf(assemble(row)), ...named].join("\n").toLowerCase();
    return words.every((word) => text.includes(word));
  });
}

function textsOf({ first, searches, calls, builtinCalls }: TurnRecord): (string | undefined)[] {
  return [
    first.text,
    first.conversation,
    ...searches.flatMap((search) => [search.query, search.arguments, ...search.results.map(toolId)]),
    ...[...calls, ...builtinCalls].flatMap((call) => [toolId(call.tool), call.arguments]),
  ];
}
