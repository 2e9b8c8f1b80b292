import { readFileSync } from "node:fs";
import { Agent, request } from "node:http";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { sum } from "../support/statistics.js";

/** The heap that Node takes in a container of 512 MB, and the Dockerfile's settings. */
export const CONTAINER = {
  NODE_OPTIONS: "--max-old-space-size=256 --max-semi-space-size=16 --v8-pool-size=0",
  MALLOC_MMAP_THRESHOLD_: "131072",
};

const TICK_MICROSECONDS = 10_000;
const MAX_TRIES = 30;

/** Some `toolsight serve` on one store. Requests go to each in turn, as through a load balancer. */
export class Collectors {
  /** Requests that were answered with 503, and sent again. */
  retries = 0;
  #all;
  #agent = new Agent({ keepAlive: true, timeout: 4000 });
  #requests = 0;

  static async start(processes, store, count) {
    const collectors = new Collectors();
    collectors.#all = [];
    while (collectors.#all.length < count) collectors.#all.push(await processes.toolsight("serve", "--store", store));
    return collectors;
  }

  get urls() {
    return this.#all.map(({ url }) => url);
  }

  /** Resolves with the reply's text. With a `body`, it posts. */
  async ask(path, body, url = this.urls[this.#requests++ % this.#all.length]) {
    for (let tries = 1; ; tries++) {
      const response = await new Promise((resolve, reject) => {
        const post = body && { method: "POST", headers: { "content-type": "application/json" } };
        request(url + path, { agent: this.#agent, ...post }, resolve)
          .on("error", reject)
          .end(body);
      });
      const reply = await text(response);
      if (response.statusCode === 200) return reply;
      if (response.statusCode !== 503 || tries === MAX_TRIES)
        throw new Error(`${path} gave ${response.statusCode}: ${reply.slice(0, 300)}`);
      this.retries++;
      await sleep(1000);
    }
  }

  async json(path, body) {
    return JSON.parse(await this.ask(path, body));
  }

  /** The sum of a metric's series, over them all. */
  async counters() {
    const scrapes = await Promise.all(this.urls.map((url) => this.ask("/metrics", undefined, url)));
    const samples = scrapes.flatMap((scrape) => [...scrape.matchAll(/^(\w+)(?:\{.*\})? (\S+)$/gm)]);
    return (name) => sum(samples.filter((sample) => sample[1] === name).map((sample) => Number(sample[2])));
  }

  /** In microseconds. `machine` is that of every process, and so holds a database server's. */
  cpu() {
    const fields = (path) => readFileSync(path, "utf8").split("\n")[0].split(/ +/).map(Number);
    const [, user, nice, system, , , hard, soft] = fields("/proc/stat");
    const own = process.cpuUsage();
    return {
      collectors: TICK_MICROSECONDS * sum(this.#all.flatMap(({ pid }) => fields(`/proc/${pid}/stat`).slice(13, 15))),
      senders: own.user + own.system,
      machine: TICK_MICROSECONDS * (user + nice + system + hard + soft),
    };
  }

  /** That of the largest. `VmRSS` is the resident memory now, and `VmHWM` its peak. */
  megabytes(field) {
    const of = ({ pid }) => new RegExp(`${field}:\\s+(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1];
    return (Math.max(...this.#all.map(of)) * 1024) / 1e6;
  }
}
