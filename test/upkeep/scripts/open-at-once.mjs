// Says when it has loaded, opens the store at the first line of its input, and prints how many turns it holds.
import { once } from "node:events";
import { SqlStore } from "../../../dist/src/store/sql-store.js";

const store = new SqlStore(process.argv[2]);
console.log("loaded");
await once(process.stdin, "data");
try {
  console.log((await store.report({ probes: false }, 10)).turns);
} finally {
  await store.close();
  process.stdin.destroy();
}
