// Four workers behind one port, set up as the metrics page says. Prints the primary's scrape.
import cluster from "node:cluster";
import { once } from "node:events";
import { createServer, get } from "node:http";
import { AggregatorRegistry, register } from "prom-client";
import { createToolsight } from "toolsight";

const [store, requests] = process.argv.slice(2);
const aggregator = new AggregatorRegistry();

if (cluster.isPrimary) {
  const workers = [0, 1, 2, 3].map(() => cluster.fork());
  const [[{ port }]] = await Promise.all(workers.map((worker) => once(worker, "listening")));
  for (let count = 0; count < Number(requests); count++) {
    const [response] = await once(get({ host: "127.0.0.1", port, agent: false }), "response");
    await once(response.resume(), "end");
  }
  process.stdout.write(await aggregator.clusterMetrics(), () => cluster.disconnect());
} else {
  const sight = createToolsight({ store, registry: register });
  const model = sight.fetch(async () => Response.json({ id: crypto.randomUUID(), content: [] }));
  const answer = async (response) => {
    const body = JSON.stringify({ model: "m", messages: [{ role: "user", content: "hi" }] });
    await (await model("http://127.0.0.1/v1/messages", { method: "POST", body })).text();
    await sight.flush();
    response.end();
  };
  await sight.ready();
  createServer((_request, response) => void answer(response)).listen(0, "127.0.0.1");
}
