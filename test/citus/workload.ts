import { insideOf } from "../../src/api/inside.js";
import { diagnose } from "../../src/doctor/diagnose.js";
import { storedCatalogue } from "../../src/lab/input/store/catalogue.js";
import { storedRequests } from "../../src/lab/input/store/requests.js";
import { DAY } from "../../src/measure/time.js";
import { listen } from "../../src/server/listen.js";
import { readEverything } from "../fuzz/afterwards.js";
import { simulatedJudge } from "../judge/simulated.js";
import { HOUR, NOW, TOOLS, theft, world } from "../page/world.js";
import { newSight } from "../support/sight.js";
import { play as call, deferred, turn } from "../support/traffic.js";
import { importer, lines } from "../transfer/harness.js";

/** Does with a store all that the library, the collector, the page and the commands do. */
export async function useEveryPart(store) {
  const { sight, app, play, clock } = world({ store });
  await theft(play);
  await play(4, [2, 1], () => ({}));
  const [{ id }] = (await sight.turns()).items;
  await sight.withdraw((await sight.correct(id, { expected: ["chat__post"] })).id);
  await sight.confirm("a turn that is yet to come");
  await sight.judge({ client: simulatedJudge });

  const { url, close } = await listen(app, 0);
  const agent = newSight({ store: url, now: () => NOW });
  await call(agent, { messages: [] }, {}, { status: 500 });
  await call(agent, { model: "m", messages: [{ role: "user", content: "Hi" }] }, {}, { url: "http://127.0.0.1/other" });
  const tools = [...TOOLS, deferred("new to the collector")];
  await agent.context({ conversation: "chat" }, () => turn(agent, { tools, calls: ["mail__read"] }));
  await agent.close();
  await app.request("/readyz");
  await close();

  await readEverything(sight);
  await sight.report({ from: NOW - 7.01 * HOUR, to: NOW - 1, agent: "office" });
  for (const action of ["next", "renew", "answers", "tools", "progress", "release"]) {
    const body = JSON.stringify({ reviewer: "a", skipped: [], turn: id, typed: "mail" });
    await app.request(`/ui/review-${action}`, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body,
    });
  }
  await insideOf(sight).run("turnsNamed", id);
  const label = { reference: id, source: "user", claim: { confirmed: true }, position: NOW * 1000, mayBeRetry: true };
  await insideOf(sight).run(
    "addLabelsTogether",
    ["one", "other"].map((name) => ({ ...label, id: name })),
  );
  await importer(store).load(lines([{ reference: id, expected: ["mail__read"] }]));
  await diagnose(store, {});
  await storedCatalogue("", { store, agent: "office" });
  await storedRequests({ store });

  await sight.rebuild();
  await sight.erase("chat");
  await sight.erase(id);
  await sight.prune({ text: "0d" });
  clock.now = NOW + 3 * DAY;
  await sight.prune({ turns: "1d" });
  await sight.report({ from: NOW - 20.01 * HOUR });
  clock.now = NOW + 30 * DAY;
  await turn(sight, { tools: TOOLS.slice(0, 2) });
  await sight.prune({ turns: "1d", rollups: "1d" });
}
