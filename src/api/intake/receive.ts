import * as z from "zod";
import { isObject } from "../../providers/json.js";
import type { JudgeCase, JudgeSample } from "../../store/judge-tasks.js";
import type { Receipt, WithdrawalReceipt } from "../../store/store.js";
import { addRefused, type BatchReply, type Refused, type Route } from "../../support/collector-protocol.js";
import { InvalidInputError, messageOf } from "../../support/errors.js";
import { receiveCatalogues } from "./catalogues.js";
import { type Checked, Commits } from "./commits.js";
import type { Intake } from "./intake.js";
import { Labels } from "./labels.js";
import { read, textOf } from "./read.js";
import { Readiness } from "./readiness.js";
import * as schemas from "./schemas.js";

const MAX_EXCHANGE_BYTES = 8 * 1024 * 1024;

/** For speed: code that zod generates from the schema. */
const EXCHANGE = z.compile(schemas.exchange);

/** A collector's work for its senders, apart from HTTP. */
export class Receiver {
  readonly readiness: Readiness;
  readonly answer: Record<Route, (body: unknown) => Promise<object>>;
  readonly #intake: Intake;
  readonly #commits: Commits;
  readonly #labels: Labels;

  constructor(intake: Intake) {
    this.#intake = intake;
    this.readiness = new Readiness(intake.store, intake.isRemote);
    this.#commits = new Commits(intake, this.readiness);
    this.#labels = new Labels(intake, this.#commits.whenFree);
    this.answer = {
      batches: (body) => this.#batch(body),
      catalogues: (body) => receiveCatalogues(intake.store, body),
      revisions: (body) => this.#revision(body),
      judge: (body) => answerJudge(intake, body),
      overview: async () => (await intake.overview()) ?? Promise.reject(new Error("the store did not answer")),
    };
  }

  async #batch(body: unknown): Promise<BatchReply> {
    const { store, counts } = this.#intake;
    const { exchanges, offered, notices, nonce } = read(schemas.batch, body, "batch");
    const count = exchanges.length;
    let invalid: Refused | undefined;
    // What was parsed takes several times the memory of its text, so it is not kept through the wait for the commit.
    if (isObject(body)) for (const field of Object.keys(body)) body[field] = undefined;
    const valid = exchanges.splice(0).flatMap((given) => {
      try {
        return readExchange(given);
      } catch (error) {
        invalid = addRefused(invalid, { count: 1, cause: messageOf(error) });
        return [];
      }
    });

    // An empty batch is how a sender asks whether it can send.
    if (count + notices.length === 0) await this.readiness.check();
    const reply: BatchReply = valid.length > 0 ? await this.#commits.add(valid, offered) : { stored: 0 };
    if (reply.missing) return { ...reply, nonce };
    if (notices.length > 0) await store.note(notices);

    const { stored } = reply;
    const refused = addRefused(invalid, reply.refused);
    if (count > 0) counts.batches++;
    counts.exchanges.stored += stored;
    counts.exchanges.refused += refused?.count ?? 0;
    counts.exchanges.duplicate += count - stored - (refused?.count ?? 0);
    return { stored, refused, nonce };
  }

  /** Unlike `POST /v1/labels`, it keeps the sender's clock, which is the one that timed the turn. */
  async #revision(body: unknown): Promise<Receipt | WithdrawalReceipt> {
    const { label, withdrawal } = read(schemas.revision, body, "revision");
    await this.readiness.requireLasting();
    if (label && !withdrawal) return this.#labels.add(label);
    if (withdrawal && !label) return this.#labels.withdraw(withdrawal.id, withdrawal.position);
    throw new InvalidInputError("invalid revision: expected either label or withdrawal");
  }
}

function readExchange(given: unknown): Checked {
  const { id, catalogues } = read(EXCHANGE, given, "exchange");
  const json = textOf(given, "exchange");
  if (Buffer.byteLength(json) <= MAX_EXCHANGE_BYTES) return { id, json, catalogues };
  throw new InvalidInputError(`an exchange may be ${MAX_EXCHANGE_BYTES} bytes at most`);
}

async function answerJudge({ store }: Intake, body: unknown): Promise<JudgeSample | { case: JudgeCase | null }> {
  const { draw, read: asked } = read(schemas.judging, body, "question");
  if (draw && !asked) return store.run("drawForJudge", draw);
  if (asked && !draw) return { case: (await store.run("readJudgeCase", asked)) ?? null };
  throw new InvalidInputError("invalid question: expected either draw or read");
}
