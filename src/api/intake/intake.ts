import type { LiveStore, Written } from "../../store/store.js";
import type { CollectorCounts } from "../../support/collector-counts.js";
import type { Overview } from "../../watch/overview.js";

/** What a collector does its senders' work with. */
export interface Intake {
  store: LiveStore;
  /** The store is another collector. */
  isRemote: boolean;
  /** Counts and announces what a write saw first. */
  counted: <T>(write: Promise<Written<T>>) => Promise<T>;
  overview: () => Promise<Overview | undefined>;
  counts: CollectorCounts;
}
