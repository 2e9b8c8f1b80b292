import { positionAt, timeAt } from "../../measure/order.js";
import type { Report } from "../../measure/report.js";
import type { Turn } from "../../measure/view.js";
import { ROUTES, UPKEEP_ROUTE, type UpkeepReply } from "../../support/collector-protocol.js";
import { InvalidInputError } from "../../support/errors.js";
import type { Overview } from "../../watch/overview.js";
import type { NoticeRow } from "../schema.js";
import type {
  Batch,
  LiveStore,
  NewLabel,
  Receipt,
  ReportSelection,
  TurnPage,
  TurnSelection,
  WithdrawalReceipt,
  Written,
} from "../store.js";
import type { ArgumentOf, ResultOf, RunTask, TaskName } from "../tasks.js";
import type { Erased, EraseRequest, Pruned, PruneRequest, Rebuilt } from "../upkeep/upkeep.js";
import { sendBatch, sendNotices } from "./batches.js";
import { Client } from "./client.js";

type Tasks = { [N in TaskName]?: (client: Client, argument: ArgumentOf<N>) => Promise<ResultOf<N>> };

/** The tasks that the library's own methods need. The page's are not served. */
const TASKS: Tasks = {
  async drawAudit(client, { count, frame }) {
    const from = timeAt(frame.from);
    // Rounded up, to take in the turns of this very millisecond.
    const to = Math.max(from, Math.ceil(frame.to / positionAt(1)));
    return (await client.ask<{ items: Turn[] }>("/v1/audits", "items", { count, from, to, agent: frame.agent })).items;
  },
  drawForJudge: (client, draw) => client.ask<ResultOf<"drawForJudge">>(ROUTES.judge, "ids", { draw }),
  readJudgeCase: async (client, read) =>
    (await client.ask<{ case: ResultOf<"readJudgeCase"> | null }>(ROUTES.judge, "case", { read })).case ?? undefined,
};

/** A store behind `toolsight serve`. What it sees first, the collector counts and announces, so writes return none of it. */
export class RemoteStore implements LiveStore {
  readonly #client: Client;

  constructor(location: string, token?: string) {
    this.#client = new Client(location, token);
  }

  get skew(): number | undefined {
    return this.#client.skew;
  }

  async open(): Promise<string[]> {
    try {
      await sendNotices(this.#client, []);
    } catch (error) {
      if (!(error instanceof Error && "status" in error && error.status === 403)) throw error;
      // A token that may only read shows by reading that the store is open.
      await this.turns({ limit: 1, to: 0, probes: false }).catch(() => Promise.reject(error));
    }
    return [];
  }

  async ingest(batch: Batch): Promise<Written<number>> {
    const { stored, refused } = await sendBatch(this.#client, batch);
    return { result: stored, firstSeen: [], refused };
  }

  label(label: NewLabel): Promise<Written<Receipt>> {
    return this.#revise<Receipt>(label.id, { label });
  }

  withdraw(id: string, position: number): Promise<Written<WithdrawalReceipt>> {
    return this.#revise<WithdrawalReceipt>(id, { withdrawal: { id, position } });
  }

  note(notices: NoticeRow[]): Promise<void> {
    return sendNotices(this.#client, notices);
  }

  report(selection: ReportSelection, top: number): Promise<Report> {
    return this.#client.insist<Report>(`/v1/report?${queryOf({ ...selection, top })}`, "searchFaults");
  }

  turns(selection: TurnSelection): Promise<TurnPage> {
    return this.#client.insist<TurnPage>(`/v1/turns?${queryOf(selection)}`, "items");
  }

  overview(): Promise<Overview> {
    return this.#client.ask<Overview>(ROUTES.overview, "agents");
  }

  readonly run: RunTask = async <N extends TaskName>(name: N, argument: ArgumentOf<N>): Promise<ResultOf<N>> => {
    const task: Tasks[N] = TASKS[name];
    if (task) return task(this.#client, argument);
    throw new InvalidInputError("this process sends to a collector, so open the collector's own page, at its /ui");
  };

  prune({ retention, compact }: PruneRequest): Promise<Pruned> {
    return this.#upkeep({ job: "prune", ...retention, compact });
  }

  erase({ reference, compact }: EraseRequest): Promise<Erased> {
    return this.#upkeep({ job: "erase", reference, compact });
  }

  rebuild(): Promise<Rebuilt> {
    return this.#upkeep({ job: "rebuild" });
  }

  close(): Promise<void> {
    this.#client.close();
    return Promise.resolve();
  }

  /** A job outlasts any request, so the same one is asked for until it is done. */
  async #upkeep<T>(job: object): Promise<T> {
    const body = { ...job, id: crypto.randomUUID() };
    for (;;) {
      const reply = await this.#client.ask<UpkeepReply<T>>(UPKEEP_ROUTE, "done", body);
      if (reply.done) return reply.result;
    }
  }

  async #revise<T extends Receipt | WithdrawalReceipt>(id: string, body: object): Promise<Written<T>> {
    const result = await this.#client.insist<T>(ROUTES.revisions, "status", body);
    if (result.id !== id) throw new Error("the collector's reply was to another request");
    return { result, firstSeen: [] };
  }
}

function queryOf(fields: object): string {
  const given = Object.entries(fields).filter(([, value]) => value !== undefined);
  return new URLSearchParams(given.map(([key, value]): [string, string] => [key, String(value)])).toString();
}
