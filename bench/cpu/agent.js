import { setImmediate as nextLoop } from "node:timers/promises";
import { answer } from "../support/answer.js";
import { fence } from "../support/fence.js";
import { clientOf, loadSdk } from "../traffic/clients.js";
import { Traffic } from "../traffic/traffic.js";
import { Exports } from "./exports.js";
import { VARIANTS } from "./variants.js";

const exported = new Exports();
const made = [];
let traffic;
let current;

answer({
  async start({ name, sdk: usual, url, reachable, settings }) {
    fence(reachable);
    const variant = VARIANTS[name];
    const sdk = await loadSdk(variant.sdk ?? usual);
    const fetch = (target, init) => traffic.fetch(target, init);
    const newClient = (options) => clientOf(sdk, { url, fetch, ...options });
    current = await variant.start({ sdk, newClient, url, exported: exported.add, settings });
  },

  async begin(work) {
    traffic = new Traffic(work);
    made.push(traffic.made);
    // The first sight of a catalogue is measured apart, by the `changed` check.
    for (const _ of traffic.catalogues) {
      await traffic.turn(current.client);
      await nextLoop();
      await current.flush?.();
    }
    globalThis.gc();
  },

  /** The CPU is that of every thread of the process, from the first call to the end of the flush. */
  async round(turns) {
    const exportsBefore = exported.count;
    const start = process.cpuUsage();
    let calls = 0;
    for (let turn = 0; turn < turns; turn++) {
      calls += await traffic.turn(current.client);
      // A real call waits for the network, which is when timers and deferred work run.
      await nextLoop();
    }
    await current.flush?.();
    const { user, system } = process.cpuUsage(start);
    return { ms: (user + system) / 1000, calls, exports: exported.count - exportsBefore };
  },

  inspect: () => exported.inspect(traffic, current),

  /** Ends with one turn after an edit in place, and gives the turns that were made in each work. */
  async finish() {
    traffic.edit();
    await traffic.turn(current.client);
    await current.flush();
    await current.close();
    return made;
  },
});
