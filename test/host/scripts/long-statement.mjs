import { createRequire } from "node:module";
import { setTimeout as sleep } from "node:timers/promises";
import { createToolsight } from "toolsight";

const [store] = process.argv.slice(2);
const sight = createToolsight({ store });
await sight.ready();

process.removeAllListeners("warning");
const sqlite = process.getBuiltinModule("node:sqlite") ?? createRequire(import.meta.url)("@photostructure/sqlite");
const other = new sqlite.DatabaseSync(store);
other.exec(`pragma busy_timeout = 0;
  create trigger slow before insert on toolsight_exchanges begin
    select count(*) from (with recursive n(i) as (select 1 union all select i + 1 from n where i < 2e6) select i from n);
  end`);

const send = sight.fetch(async () => Response.json({ id: "msg_1", content: [] }));
await (await send("http://127.0.0.1/v1/messages", { method: "POST", body: "{}" })).text();
const flushed = sight.flush().then(() => true);

function isWriting() {
  try {
    other.exec("begin immediate; rollback");
    return false;
  } catch {
    return true;
  }
}
while (!isWriting()) if (await Promise.race([flushed, sleep(1)])) break;
await sleep(50);
process.exit();
