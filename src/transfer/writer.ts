import { isDeepStrictEqual } from "node:util";
import { Queue } from "../capture/queue.js";
import { timeAt } from "../measure/order.js";
import type { Observation } from "../providers/interpreter.js";
import type { Batch, LabelResult, NewLabel, Store } from "../store/store.js";
import type { Health } from "../support/health.js";
import { quoted } from "./quoted.js";
import type { Remark, Summary } from "./summary.js";

const BATCH_EXCHANGES = 250;
const BATCH_BYTES = 4_000_000;
const BATCH_LABELS = 200;
/** Labels wait for the traffic, so that they are reported as joined whichever file came first. */
const MAX_WAITING_LABELS = 50_000;
const CANDIDATES_SHOWN = 5;

type Where = Omit<Remark, "reason">;
type Waiting = { label: NewLabel; where: Where };

/** Takes what was read to the store. Unlike recording, it waits for the store and fails with it: nothing is dropped. */
export class Writer {
  readonly #store: Store;
  readonly #summary: Summary;
  readonly #queue: Queue;
  readonly #labels: Waiting[] = [];
  #failure: { error: unknown } | undefined;

  constructor(store: Store, summary: Summary, health: Health) {
    this.#store = store;
    this.#summary = summary;
    this.#queue = new Queue((batch) => this.#send(batch), health, { maxExchanges: Infinity, maxBytes: Infinity });
  }

  get isFull(): boolean {
    const { exchanges, bytes } = this.#queue.size;
    return exchanges >= BATCH_EXCHANGES || bytes >= BATCH_BYTES || this.#labels.length >= MAX_WAITING_LABELS;
  }

  addCalls(observations: Observation[]): void {
    const { calls } = this.#summary;
    for (const observation of observations) {
      const at = new Date(timeAt(observation.exchange.position)).toISOString();
      calls.read++;
      if (observation.exchange.failure !== undefined) calls.failed++;
      if (calls.from === null || at < calls.from) calls.from = at;
      if (calls.to === null || at > calls.to) calls.to = at;
      this.#queue.add(observation);
    }
  }

  addLabel(label: NewLabel, where: Where): void {
    this.#summary.labels.read++;
    this.#labels.push({ label, where });
  }

  async makeRoom(): Promise<void> {
    await this.#storeCalls();
    if (this.#labels.length >= MAX_WAITING_LABELS) await this.#storeLabels();
  }

  async end(): Promise<void> {
    await this.#storeCalls();
    await this.#storeLabels();
  }

  async #send(batch: Batch): Promise<void> {
    try {
      const { result, refused } = await this.#store.ingest(batch);
      if (refused) this.#summary.note("tooOld", refused.count);
      this.#summary.calls.new += result;
    } catch (error) {
      this.#failure = { error };
    }
  }

  async #storeCalls(): Promise<void> {
    await this.#queue.flush();
    if (this.#failure) throw this.#failure.error;
  }

  async #storeLabels(): Promise<void> {
    const seen = new Map<string, Waiting>();
    while (this.#labels.length > 0) {
      const batch = this.#labels.splice(0, BATCH_LABELS);
      const { result } = await this.#store.labels(batch.map(({ label }) => label));
      for (const [index, row] of batch.entries()) {
        const stored = result[index];
        if (!stored) continue;
        this.#count(stored, row);
        this.#noteRival(stored.receipt.turn, row, seen);
      }
    }
  }

  /** A sheet with a row for each tool would otherwise lose all but the last in silence. */
  #noteRival(turn: string | undefined, row: Waiting, seen: Map<string, Waiting>): void {
    const { label, where } = row;
    const key = JSON.stringify([where.file, turn ?? label.reference, label.source]);
    const rival = seen.get(key);
    seen.set(key, row);
    if (!rival || isDeepStrictEqual(rival.label.claim, label.claim)) return;
    const reason = `line ${rival.where.line} labels the same turn, and only the latest counts: if both hold, make them one`;
    this.#summary.doubtful.add({ ...where, reason });
  }

  #count({ receipt, fresh }: LabelResult, { label: { reference }, where }: Waiting): void {
    const summary = this.#summary;
    const { status, candidates = [], turn } = receipt;
    if (fresh) summary.labels.new++;
    if (receipt.discarded) return summary.note("discarded");
    if (receipt.withdrawn) return summary.note("withdrawn");
    summary.labels[status]++;
    if (receipt.notInCatalogue) {
      summary.note("notInCatalogue");
      summary.doubtful.add({ ...where, reason: `the turn's catalogue lacks ${quoted(receipt.notInCatalogue)}` });
    }
    if (receipt.unscored) summary.note("unscored");
    if (status === "joined") return;
    const some = candidates.slice(0, CANDIDATES_SHOWN).join(", ");
    const ambiguity = turn === undefined ? `${quoted(reference)} names several turns` : "a name fits several tools";
    const reason = status === "pending" ? `no turn has the reference ${quoted(reference)}` : `${ambiguity}: ${some}`;
    summary.unjoined.add({ ...where, reason });
  }
}
