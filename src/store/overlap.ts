import { setImmediate as nextTurn } from "node:timers/promises";
import { slicesOf } from "./slices.js";

const PART = 250;

/** For speed, works out each part of the items while a database server stores the one before. */
export async function storeOverlapped<Item, Row, Result>(
  items: Item[],
  workOut: (part: Item[]) => Promise<Row[]>,
  store: (rows: Row[]) => Promise<Result[]>,
): Promise<Result[]> {
  const [first = [], ...later] = slicesOf(items, PART);
  const results: Result[] = [];
  let ready = await workOut(first);
  for (const part of later) {
    // The pause lets the statement be sent. Both must end before either's failure ends the transaction.
    const both = [store(ready), nextTurn(part).then(workOut)] as const;
    await Promise.allSettled(both);
    results.push(...(await both[0]));
    ready = await both[1];
  }
  return [...results, ...(await store(ready))];
}
