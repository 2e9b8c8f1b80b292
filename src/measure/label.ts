import { byPosition, compareText, type Positioned } from "./order.js";

/** Highest rank first. The first three are known; the others are guessed. */
export const SOURCES = ["reviewer", "user", "probe", "judge", "inferred"] as const;
export type LabelSource = (typeof SOURCES)[number];

/** What a label says. With none of these, it says only "that was wrong". */
export interface Claim {
  /** Every tool that the turn should have called; an inner list holds alternatives. `[]` means none. */
  expected?: (string | string[])[];
  /** Should have been called, besides what was. */
  missing?: (string | string[])[];
  /** Was called, and should not have been. */
  wrong?: string[];
  wrongArguments?: true;
  confirmed?: true;
}

/** What an inferred label rests on. It holds no word of the message that is not in a tool's name. */
export interface LabelEvidence {
  /** The id of the later turn whose message turned the agent to another tool. */
  turn: string;
  /** Words of the wanted tool's name that the message asks for. */
  named: string[];
  /** Words of the called tool's name that the message turns down. */
  rejected: string[];
  /** How many words the message has besides those, the first request's own and filler. Few mean the same request. */
  newWords: number;
  /** The agent gave the second tool what it had given the first. */
  sameArguments: boolean;
}

export interface Label extends Claim, Positioned {
  /** A response id, tool-call id, trace id or key of the app's. */
  reference: string;
  source: LabelSource;
  /** Why a judge gave it. */
  reason?: string;
  /** Only on a label that the store inferred, which is worked out from the turns and is not stored. */
  evidence?: LabelEvidence;
  /** When it first named this reference. It is worked out from the revisions, and is not stored. */
  since?: number;
}

export interface Withdrawal extends Positioned {
  withdrawn: true;
}

/** A stored fact. All revisions of a label are kept, and the latest one stands. */
export type Revision = Label | Withdrawal;

export function isWithdrawal(revision: Revision): revision is Withdrawal {
  return "withdrawn" in revision;
}

/** The label as it stands after its revisions, oldest first, unless it is withdrawn. */
export function standingLabel(revisions: Revision[]): Label | undefined {
  const latest = revisions.at(-1);
  if (!latest || isWithdrawal(latest)) return undefined;
  const first = revisions.findLastIndex((each) => isWithdrawal(each) || each.reference !== latest.reference) + 1;
  return { ...latest, since: revisions[first]?.position };
}

export function isKnown(source: LabelSource): boolean {
  return source !== "judge" && source !== "inferred";
}

/** Oldest first. At the same position a withdrawal comes last, and content settles the rest. */
export function byRevision(a: Revision, b: Revision): number {
  const withdrawalLast = Number(isWithdrawal(a)) - Number(isWithdrawal(b));
  return a.position - b.position || withdrawalLast || compareText(JSON.stringify(a), JSON.stringify(b));
}

/** The label that should decide comes first: the highest source, and among equals the latest. */
export function byPrecedence(a: Label, b: Label): number {
  return SOURCES.indexOf(a.source) - SOURCES.indexOf(b.source) || byPosition(b, a);
}

/** A turn that bears a label's reference. */
export interface Bearer extends Positioned {
  /** A subagent's turn, a partial one or one without tools: what shares a trace with the turn that was meant. */
  secondary: boolean;
}

/** The turns that a label may mean. It joins only when there is exactly one. */
export function turnsMeant(label: Label, bearers: Bearer[]): string[] {
  const narrow = (list: Bearer[], keep: (bearer: Bearer) => boolean): Bearer[] =>
    list.some(keep) ? list.filter(keep) : list;
  const primary = narrow(bearers, (bearer) => !bearer.secondary);
  // A key that is used again later must not take a label away from its turn.
  const earlier = narrow(primary, (bearer) => bearer.position <= (label.since ?? label.position));
  return earlier.toSorted(byPosition).map((bearer) => bearer.id);
}
