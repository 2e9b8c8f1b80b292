import type { Place } from "./entry.js";

const MAX_LISTED = 1000;

/** What an import had to assume, or thinks worth a second look. */
export type Note =
  | "untimed"
  | "noZone"
  | "noRequest"
  | "textNotAdded"
  | "thumbsDown"
  | "notInCatalogue"
  | "unscored"
  | "withdrawn"
  | "tooOld"
  | "discarded";

export interface Remark extends Place {
  file: string;
  reason: string;
}

/** The first remarks, and the number of all. */
export class Remarks {
  count = 0;
  readonly listed: Remark[] = [];

  add(remark: Remark): void {
    if (this.count++ < MAX_LISTED) this.listed.push(remark);
  }
}

/** What an import did, which is also what `--json` prints. */
export class Summary {
  readonly files = { read: 0, passedOver: 0 };
  /** `other` counts requests that are no agent's model calls. */
  readonly calls = { read: 0, new: 0, failed: 0, other: 0, from: null as string | null, to: null as string | null };
  /** `blank` counts rows that name a turn and say nothing of it. */
  readonly labels = { read: 0, new: 0, joined: 0, pending: 0, ambiguous: 0, blank: 0 };
  readonly notes: Partial<Record<Note, number>> = {};
  readonly skipped = new Remarks();
  /** Labels that were stored, and score nothing so far. */
  readonly unjoined = new Remarks();
  /** Labels that count, though perhaps not as they were meant. */
  readonly doubtful = new Remarks();

  note(note: Note, count = 1): void {
    this.notes[note] = (this.notes[note] ?? 0) + count;
  }
}
