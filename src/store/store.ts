import type { Exchange } from "../measure/exchange.js";
import type { Claim, LabelSource } from "../measure/label.js";
import type { Report } from "../measure/report.js";
import type { Total } from "../measure/tally.js";
import type { Outcome } from "../measure/verdict.js";
import type { Turn } from "../measure/view.js";
import type { CatalogueRecord } from "../providers/tool-list.js";
import type { Refused } from "../support/collector-protocol.js";
import type { Overview } from "../watch/overview.js";
import type { NoticeRow } from "./schema.js";
import type { RunTask } from "./tasks.js";
import type { Upkeep } from "./upkeep/upkeep.js";

export interface Batch {
  /** Each an `Exchange` as JSON, which is what the store keeps and is cheap to pass between threads. */
  exchanges: string[];
  /** Every catalogue that the exchanges name and the store may lack. */
  catalogues: CatalogueRecord[];
  /** The others that they name. These were sent before, but a collector may have been given another store since. */
  sent?: CatalogueRecord[];
  /** The ids of catalogues without which nothing is to be stored. */
  needs?: string[];
}

export interface NewLabel {
  id: string;
  reference: string;
  source: LabelSource;
  claim: Claim;
  /** Why a judge gave it. */
  reason?: string;
  position: number;
  /** The app chose the id and gave no time, so the same label again is a retry and not a change of mind. */
  mayBeRetry: boolean;
  /** The app gave no time, so it is the latest, whatever the clocks of earlier ones said. */
  untimed?: boolean;
}

/** What became of a label. */
export interface Receipt {
  /** Pass it to `withdraw()`. */
  id: string;
  /** `pending` joins by itself when its turn arrives. `ambiguous` scores nothing until it is sent more exactly. */
  status: "joined" | "pending" | "ambiguous";
  turn?: string;
  /** The tools that an ambiguous name may mean, or the turns that an ambiguous reference may. */
  candidates?: string[];
  /** Why the turn enters no rate, label or not: its beginning is not recorded, or `tool_choice` named its tool. */
  unscored?: "partial" | "forced";
  /** Names that were read as another tool's: from what was written, to that tool. */
  resolved?: Record<string, string>;
  /** Expected tools that the turn's catalogue lacks. */
  notInCatalogue?: string[];
  /** The label has been withdrawn, and sending it again unchanged does not bring it back. */
  withdrawn?: true;
  /** It was not stored and will never join: its conversation was erased, or it is dated in pruned time. */
  discarded?: true;
}

export interface LabelResult {
  receipt: Receipt;
  /** The store did not have this revision. */
  fresh: boolean;
}

export interface WithdrawalReceipt {
  id: string;
  /** `pending`: no such label has arrived. It will have no effect if it does. */
  status: "withdrawn" | "pending";
}

/** Times are epoch milliseconds. `from` is included and `to` is not. */
export interface Selection {
  from?: number;
  to?: number;
  agent?: string;
  probes: boolean;
}

export interface ReportSelection extends Selection {
  precision?: number;
}

export interface TurnSelection extends Selection {
  limit: number;
  cursor?: string;
  outcome?: Outcome;
}

export interface TurnPage {
  items: Turn[];
  /** Pass it as `cursor` for the next, older page. Absent on the last. */
  next?: string;
}

/** A verdict that rests on a label, and differs from the turn's last one. It holds no text. */
export interface ChangedVerdict
  extends Pick<
    Exchange,
    "agent" | "api" | "model" | "responseId" | "conversation" | "probe" | "traceId" | "spanId" | "traceFlags"
  > {
  turn: string;
  outcome: Outcome;
  label: { id: string; source: LabelSource };
  /** Needed and not called; and called and not needed. */
  missing: string[];
  unexpected: string[];
}

/** A write also returns what it counted for the first time anywhere, for the caller's counters. */
export interface Written<T> {
  result: T;
  firstSeen: Total[];
  /** No other write, in any process, returns the same change. */
  verdicts?: ChangedVerdict[];
  /** The ids of the exchanges that were new. */
  fresh?: string[];
  /** Exchanges that a collector will never take. */
  refused?: Refused;
  /** Their ids, where it is the store itself that refuses them. */
  refusedIds?: string[];
  /** Those of a batch's `needs` that the store lacks, if any. */
  lacking?: string[];
}

/** All arguments and results can be cloned, so that a store can live in another thread. */
export interface Store extends Upkeep {
  /** Resolves once the store is open, with anything that the user should be warned of. */
  open(): Promise<string[]>;
  /** The result is how many of the exchanges were new. */
  ingest(batch: Batch): Promise<Written<number>>;
  label(label: NewLabel): Promise<Written<Receipt>>;
  /** In order and in one transaction. A label that repeats any earlier revision of its id is a retry. */
  labels(labels: NewLabel[]): Promise<Written<LabelResult[]>>;
  withdraw(id: string, position: number): Promise<Written<WithdrawalReceipt>>;
  /** Keeps what a process could not record, for the doctor. */
  note(rows: NoticeRow[]): Promise<void>;
  report(selection: ReportSelection, top: number): Promise<Report>;
  turns(selection: TurnSelection): Promise<TurnPage>;
  overview(now: number): Promise<Overview>;
  run: RunTask;
  /** From now on a commit is on the disk before it is answered. For a collector, whose senders keep no copy. */
  syncCommits(): Promise<void>;
  close(): Promise<void>;
}

/** What a running toolsight needs, and so what a collector can stand in for. */
export type LiveStore = Omit<Store, "labels" | "syncCommits"> & Partial<Pick<Store, "syncCommits">>;
