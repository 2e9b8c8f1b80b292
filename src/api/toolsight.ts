import type { Context } from "../capture/context.js";
import type { RecordedSearch } from "../capture/record-search.js";
import type { WrapOptions, Wrappable } from "../capture/wrap.js";
import type { JudgeOptions, JudgeRun } from "../judge/types.js";
import type { LabelSource } from "../measure/label.js";
import type { Report } from "../measure/report.js";
import type { Tool } from "../measure/tool.js";
import type { Outcome } from "../measure/verdict.js";
import type { Turn } from "../measure/view.js";
import type { Receipt, TurnPage, WithdrawalReceipt } from "../store/store.js";
import type { UpkeepMethods } from "./upkeep.js";

/** A `Date`, epoch milliseconds, or ISO 8601. */
export type Time = Date | number | string;

/** A tool, by its name or as a turn gives it. */
type Named = string | Tool;

export interface Confirmation {
  /** Default: `"user"`. */
  source?: LabelSource;
  /** The app's own id for the label. Sending another label with it replaces this one. */
  id?: string;
  /** When the label was given, which decides between two of one source. Default: now. */
  at?: Time;
}

/** With none of `expected`, `missing`, `wrong` and `wrongArguments`, it says only "that was wrong". */
export interface Correction extends Confirmation {
  /** Every tool that should have been called. An inner list holds alternatives. `[]`: no tool was needed. */
  expected?: readonly (Named | readonly Named[])[];
  /** Should have been called, besides what was. */
  missing?: readonly (Named | readonly Named[])[];
  /** Was called, and should not have been. */
  wrong?: readonly Named[];
  /** The right tools, called with the wrong arguments. */
  wrongArguments?: boolean;
}

interface Query {
  /** By the time of the turn. `from` is included and `to` is not. Default: all time. */
  from?: Time;
  to?: Time;
  agent?: string;
  /** Probe turns in place of real traffic. */
  probes?: boolean;
}

export interface ReportQuery extends Query {
  /** The length of each list in the report. Default: 1,000. */
  top?: number;
  /** The half-width wanted of an estimate's interval, for `audit.reviewsNeeded`. Default: 0.05. */
  precision?: number;
}

/** The turns to draw from. Default: all so far. */
export type AuditQuery = Omit<Query, "probes">;

/** The model, the budget, and the turns to draw from. */
export type JudgeRequest = JudgeOptions & AuditQuery;

export interface TurnsQuery extends Query {
  /** Default: 100. At most 10,000. */
  limit?: number;
  /** The `next` of the page before. */
  cursor?: string;
  /** Only labelled turns with this outcome. */
  outcome?: Outcome;
}

export interface Toolsight extends UpkeepMethods {
  /**
   * Returns a copy of an Anthropic, OpenAI or AWS client, or of the Claude Agent SDK's `query`, that records its model
   * calls. An MCP client is returned itself, and then reports its server's tools and the calls that programs make.
   */
  wrap: <C extends Wrappable>(client: C, options?: WrapOptions) => C;
  /** Returns a `fetch` that records model calls and passes everything else through. Default: the global one. */
  fetch: <F extends (...args: never[]) => Promise<unknown> = typeof fetch>(inner?: F) => F;
  /** Runs `work`, and applies `context` to every model call that it makes. */
  context: <T>(context: Context, work: () => T) => T;
  /** Says which tools the app's pre-filter picked for the next model call. Never throws. */
  recordSearch: (search: RecordedSearch) => void;

  /**
   * Says what a turn should have called. `reference` is a response id, a tool-call id, a trace id or a context's
   * `key`. Resolves once the label is stored; rejects if it is invalid or could not be stored.
   */
  correct: (reference: string, correction?: Correction) => Promise<Receipt>;
  /** Says that a turn called the right tools. */
  confirm: (reference: string, confirmation?: Confirmation) => Promise<Receipt>;
  /** Takes a label back. The figures become what they would have been without it. */
  withdraw: (labelId: string) => Promise<WithdrawalReceipt>;
  /**
   * Signs, with the option `token` and no request, a token with which a browser can correct this one turn at
   * `POST /v1/corrections`. It lasts a day by default, and 30 at most. Its holder can read `reference` in it.
   */
  correctionToken: (reference: string, options?: { expiresInSeconds?: number }) => string;

  report: (query?: ReportQuery) => Promise<Report>;
  /** Newest first. */
  turns: (query?: TurnsQuery) => Promise<TurnPage>;
  /**
   * Draws up to `count` more turns at random from those whose needs are not known. Label each with the source
   * `"reviewer"`, and the report gains the `estimated` basis.
   */
  audit: (count: number, query?: AuditQuery) => Promise<Turn[]>;
  /**
   * Has the app's own model label a random sample of turns, under a budget. It needs text kept by `captureText`.
   * Rejects only for invalid options or a failing store: the result says why a run ended.
   */
  judge: (request: JudgeRequest) => Promise<JudgeRun>;
  /** Prometheus text. A store that is slow or down does not fail it. */
  metrics: () => Promise<string>;

  /** Resolves once the store is open, and rejects if it cannot be opened. Nothing needs to wait for it. */
  ready: () => Promise<void>;
  /** Stores and counts all that was seen so far. Never rejects: what a failing store leaves waits in the queue or the spool. */
  flush: () => Promise<void>;
  /** Flushes and closes the store. Never rejects. Wrapped clients keep working, unrecorded. */
  close: () => Promise<void>;
}
