import { clearTimeout, setTimeout } from "node:timers";
import { setImmediate as nextTurn } from "node:timers/promises";
import { sum } from "../../measure/collections.js";
import { slicesOf } from "../../store/slices.js";
import { addRefused, type BatchReply } from "../../support/collector-protocol.js";
import { withDeadline } from "../../support/deadline.js";
import { isInvalidInput, messageOf } from "../../support/errors.js";
import type { Intake } from "./intake.js";
import type { Readiness } from "./readiness.js";

/** A transaction holds the store's one lock, so it takes in no more batches past either. */
const MAX_EXCHANGES = 1000;
const MAX_CHARACTERS = 4_000_000;
/** Less than the 30 s after which a sender stops listening. */
const MAX_WAIT_MS = 20_000;
const PROBE_MS = 2000;

/** An exchange that has passed the check. */
export interface Checked {
  id: string;
  json: string;
  catalogues: string[];
}

interface Waiting {
  exchanges: Checked[];
  offered: string[];
  reply: BatchReply;
  resolve: (reply: BatchReply) => void;
  reject: (error: unknown) => void;
  timer: NodeJS.Timeout;
}

/**
 * Stores the batches of many senders, one transaction at a time. Those that come during one go into the next together,
 * so a quiet collector adds no delay and a busy one pays for few commits. Each is answered as if it had gone alone.
 */
export class Commits {
  readonly #intake: Intake;
  readonly #readiness: Readiness;
  /** In the order of arrival. */
  readonly #line = new Set<Waiting>();
  #isRunning = false;
  #current = Promise.resolve();

  constructor(intake: Intake, readiness: Readiness) {
    this.#intake = intake;
    this.#readiness = readiness;
  }

  /** Resolves after the commit. `offered` are the catalogues that the sender can give if asked. */
  add(exchanges: Checked[], offered: string[]): Promise<BatchReply> {
    return new Promise((resolve, reject) => {
      const giveUp = (): void => {
        this.#line.delete(batch);
        reject(new Error(`the store did not get to this batch within ${MAX_WAIT_MS / 1000} s`));
      };
      const timer = setTimeout(giveUp, MAX_WAIT_MS);
      const batch: Waiting = { exchanges, offered, reply: { stored: 0 }, resolve, reject, timer };
      this.#line.add(batch);
      if (!this.#isRunning) void this.#run();
    });
  }

  /** Resolves when the transaction that is under way, if any, has ended. */
  readonly whenFree = (): Promise<void> => this.#current;

  async #run(): Promise<void> {
    this.#isRunning = true;
    while (this.#line.size > 0) {
      // Requests that have already arrived are read first, and join in.
      await nextTurn();
      await (this.#current = this.#commit(this.#take()));
    }
    this.#isRunning = false;
  }

  async #commit(group: Waiting[]): Promise<void> {
    try {
      await this.#readiness.requireLasting();
      await this.#storeTogether(group);
    } catch (error) {
      this.#fail(group, error);
    }
  }

  #take(): Waiting[] {
    const group: Waiting[] = [];
    let [count, characters] = [0, 0];
    for (const batch of this.#line) {
      count += batch.exchanges.length;
      characters += sum(batch.exchanges.map(({ json }) => json.length));
      if (group.length > 0 && (count > MAX_EXCHANGES || characters > MAX_CHARACTERS)) break;
      this.#line.delete(batch);
      clearTimeout(batch.timer);
      group.push(batch);
    }
    return group;
  }

  /** A batch that the store cannot take undoes the whole transaction, so it is sought by halves. */
  async #storeTogether(group: Waiting[]): Promise<void> {
    try {
      await this.#ingestAll(group);
    } catch (error) {
      if (error instanceof LackingError) return this.#storeTogether(ableWithout(error.ids, group));
      if (group.length > 1 && (isInvalidInput(error) || (await this.#storeWorks()))) {
        for (const half of halves(group)) await this.#storeTogether(half);
        return;
      }
      const [alone] = group;
      if (!alone || !isInvalidInput(error)) return this.#fail(group, error);
      await this.#storeSound(alone, error).catch((later: unknown) => this.#fail(group, later));
    }
    for (const { resolve, reply } of group) resolve(reply);
  }

  /** Likewise the exchanges at fault, in a batch that failed with `error`. */
  async #storeSound({ exchanges, reply }: Part, error: unknown): Promise<void> {
    if (exchanges.length === 1) return refuseOne(reply, messageOf(error));
    for (const half of halves(exchanges)) {
      const part = { exchanges: half, reply };
      await this.#ingestAll([part]).catch((again: unknown) => {
        if (!isInvalidInput(again)) throw again;
        return this.#storeSound(part, again);
      });
    }
  }

  /** One batch that is too large for a transaction takes several, or the store's thread would hold it many times over. */
  async #ingestAll(group: Part[]): Promise<void> {
    const [[alone], needs] = [group, [...namedIn(group)]];
    if (!alone || group.length > 1) return this.#ingest(group, needs);
    const slices = [...slicesOf(alone.exchanges, MAX_CHARACTERS, ({ json }) => json.length)];
    for (let slice = slices.shift(); slice; slice = slices.shift()) {
      await this.#ingest([{ exchanges: slice, reply: alone.reply }], needs);
      // What is stored is let go, and is not tried again if a later slice fails.
      alone.exchanges = slices.flat();
    }
  }

  async #ingest(parts: Part[], needs: string[]): Promise<void> {
    const { store, counted, counts } = this.#intake;
    const exchanges = parts.flatMap((part) => part.exchanges.map(({ json }) => json));
    if (exchanges.length === 0) return;
    const start = performance.now();
    const write = store.ingest({ exchanges, catalogues: [], needs });
    await counted(write);
    const { fresh, refused, refusedIds, lacking } = await write;
    if (lacking) throw new LackingError(lacking);
    counts.commits++;
    counts.commitSeconds += (performance.now() - start) / 1000;
    this.#readiness.committed();

    // Taken out, so that an exchange which two batches hold is new in the first only.
    const [isNew, isRefused] = [new Set(fresh), new Set(refusedIds)];
    for (const { exchanges, reply } of parts) {
      reply.stored += exchanges.filter(({ id }) => isNew.delete(id)).length;
      const count = exchanges.filter(({ id }) => isRefused.has(id)).length;
      if (refused && count > 0) reply.refused = addRefused(reply.refused, { ...refused, count });
    }
  }

  #storeWorks(): Promise<boolean> {
    return withDeadline(this.#readiness.probe(), PROBE_MS).then(
      () => true,
      () => false,
    );
  }

  #fail(group: Waiting[], error: unknown): void {
    this.#readiness.failed(error);
    for (const { reject } of group) reject(error);
  }
}

type Part = Pick<Waiting, "exchanges" | "reply">;

/** The store took nothing, since it lacks these catalogues. */
class LackingError extends Error {
  readonly ids: Set<string>;

  constructor(ids: string[]) {
    super(`the store lacks catalogue ${ids[0]}`);
    this.ids = new Set(ids);
  }
}

function namedIn(parts: Part[]): Set<string> {
  const named = new Set<string>();
  for (const { exchanges } of parts) for (const { catalogues } of exchanges) for (const id of catalogues) named.add(id);
  return named;
}

/** Answers the batches that must send a catalogue first, and returns the others. */
function ableWithout(lacking: Set<string>, group: Waiting[]): Waiting[] {
  return group.filter((batch) => {
    const own = namedIn([batch]);
    const missing = batch.offered.filter((id) => lacking.has(id) && own.has(id));
    if (missing.length > 0) batch.resolve({ stored: 0, missing });
    batch.exchanges = batch.exchanges.filter(({ catalogues }) => {
      const absent = catalogues.find((id) => lacking.has(id));
      if (absent !== undefined && missing.length === 0) {
        refuseOne(batch.reply, `invalid exchange: its catalogue ${absent} was never sent`);
      }
      return absent === undefined;
    });
    return missing.length === 0;
  });
}

function refuseOne(reply: BatchReply, cause: string): void {
  reply.refused = addRefused(reply.refused, { count: 1, cause });
}

function halves<T>(items: T[]): Iterable<T[]> {
  return slicesOf(items, Math.ceil(items.length / 2));
}
