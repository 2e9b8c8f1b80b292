import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { unpackRows } from "../../src/store/bodies.js";
import { isPostgres } from "../../src/store/location.js";
import { unpack } from "../../src/store/packing.js";
import { behindItsBack, query } from "../store/released.js";
import { newSight } from "../support/sight.js";
import { BM25, conversation, deferred, result, search, use } from "../support/traffic.js";

export const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];
/** A midnight. */
export const START = Date.UTC(2026, 2, 2);
const TOOLS = [BM25, ...["mail", "chat", "fax"].map((name) => deferred(name))];

/** A toolsight that keeps text, with a clock that the test moves. */
export function worldOn(store, options = {}) {
  const clock = { now: START + 9 * HOUR };
  return { clock, sight: newSight({ store, captureText: true, now: () => clock.now, ...options }) };
}

/** A conversation. Each `ask` is a whole turn with `words` in its message, query and arguments, and gives its id. */
export function chatOn(sight, tools = TOOLS) {
  const chat = conversation(sight, { tools });
  const begin = async (words, name = "mail") => {
    const call = use(name, { about: words });
    const { id } = await chat.say(words, [...search([name, "fax"], words), call]);
    return { id, call, end: () => chat.answer([result(call)]) };
  };
  const ask = async (words, name = "mail") => {
    const { id, end } = await begin(words, name);
    await end();
    return id;
  };
  return { ...chat, begin, ask };
}

/** What rests on rollups and audits alone. */
export function figuresOf({ turns, labelled, assumed, estimated, audit, agreement, signals }) {
  return { turns, labelled, assumed, estimated, audit, agreement, signals };
}

/** Every exchange as it would be sent again. */
export const exchangesIn = (store) =>
  behindItsBack(store, async (run, db) => {
    const rows = await run("select * from toolsight_exchanges order by position");
    return (await unpackRows(db, rows)).map((exchange) => JSON.stringify(exchange));
  });

/** A hash has more bits than a number holds. */
const UNHASHED = { toolsight_lookups: "target", toolsight_tags: "turn_id, position, agent" };

/** Each table that has rows, with those rows as text. */
export async function contentsOf(store) {
  const list = isPostgres(store)
    ? "select tablename as name from pg_tables where schemaname = current_schema()"
    : "select name from sqlite_master where type = 'table'";
  const contents = {};
  for (const { name } of await query(store, list)) {
    if (!/^toolsight_(?!fence|migrations|settings)/.test(name)) continue;
    const rows = await behindItsBack(store, async (run, db) => {
      const stored = await run(`select ${UNHASHED[name] ?? "*"} from ${name}`);
      if (/exchanges|turns/.test(name)) return unpackRows(db, stored);
      return stored.map((row) => (row.body instanceof Uint8Array ? { ...row, body: unpack(row.body) } : row));
    });
    if (rows.length > 0) contents[name.slice(10)] = JSON.stringify(rows);
  }
  return contents;
}

/** Read by another process, since closing the file here would release this one's locks on it. */
export function bytesOf(store) {
  return execFileSync("cat", [store, `${store}-wal`].filter(existsSync), { maxBuffer: 1e9 });
}
