import type { CollectorCounts } from "../../support/collector-counts.js";
import type { Route } from "../../support/collector-protocol.js";
import type { Requests } from "../requests.js";
import type { Intake } from "./intake.js";
import type { Receiver } from "./receive.js";

/** What the HTTP API needs of a toolsight, in order to serve other processes. */
export interface Service {
  counts: CollectorCounts;
  /** Rejects, with the cause, unless the store takes writes. */
  checkReady: () => Promise<void>;
  /** Rejects if the store is a file that fell back to memory. */
  requireLasting: () => Promise<void>;
  /** To be called before a write that is acknowledged to another process. */
  syncCommits: () => void;
  /** Answers a sender. Absent where the store is itself a collector. */
  receive?: (route: Route, body: unknown) => Promise<object>;
}

/** The receiver is loaded by the first request, since most toolsights never serve one. */
export function createService(intake: Intake, requests: Requests): Service {
  let loading: Promise<Receiver> | undefined;
  const receiver = (): Promise<Receiver> =>
    (loading ??= import("./receive.js").then(({ Receiver }) => new Receiver(intake)));
  let syncing: Promise<unknown> | undefined;
  const receive: Service["receive"] = (route, body) => requests.use(async () => (await receiver()).answer[route](body));
  return {
    counts: intake.counts,
    checkReady: () => requests.run(async () => (await receiver()).readiness.check()),
    requireLasting: async () => (intake.isRemote ? undefined : (await receiver()).readiness.requireLasting()),
    // The store takes its calls in order, so nothing need wait for this one.
    syncCommits: () => void (syncing ??= intake.store.syncCommits?.().catch(() => undefined)),
    ...(!intake.isRemote && { receive }),
  };
}
