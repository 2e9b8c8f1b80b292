import { number, plural } from "../support/numbers.js";
import type { JudgeRun } from "./types.js";

export type Counts = Omit<JudgeRun, "stopped" | "message" | "spent" | "failed">;

export interface Ending {
  stopped: JudgeRun["stopped"];
  /** Of the call that the budget could not cover. */
  ceiling?: number;
}

export function summarise(
  counts: Counts,
  spent: JudgeRun["spent"],
  ending: Ending,
  { withoutText, lastFault }: { withoutText: number; lastFault?: string },
): JudgeRun {
  const { asked, labelled, unsure, unlisted, unreadable, foundWrong, hiddenCatalogue } = counts;
  const cost = `${spent.unreportedTokens > 0 ? "at most " : ""}${plural(spent.tokens, "token")}`;
  const sentences = [
    asked === 0
      ? "Nothing was spent."
      : `Labelled ${number(labelled)} of ${plural(asked, "turn")} and found ${number(foundWrong)} wrong, for ${cost}.`,
    whyOf(ending),
    withoutText > 0 && ending.stopped !== "no_text" && `Passed over ${plural(withoutText, "turn")} with no kept text.`,
    hiddenCatalogue > 0 &&
      `In ${plural(hiddenCatalogue, "turn")} part of the catalogue was hidden, so a miss of the search could go unseen: give the catalogue option.`,
    lastFault !== undefined && `The last failure: ${lastFault}`,
  ];
  const failed = asked - labelled - unsure - unlisted - unreadable;
  return { stopped: ending.stopped, message: sentences.filter(Boolean).join(" "), ...counts, failed, spent };
}

function whyOf({ stopped, ceiling = 0 }: Ending): string {
  const reasons: Record<Ending["stopped"], string> = {
    turns: "The budget of turns is used up.",
    tokens: `The budget of tokens cannot cover a call that may take ${number(ceiling)}.`,
    no_turns: "No turn was found that is left to ask about.",
    no_text:
      "The judge reads the user's request, and none was found kept. Record with captureText: true, and if that is recent, say since when with `from`.",
    failures: "Stopped after repeated failures.",
    aborted: "The run was aborted.",
  };
  return reasons[stopped];
}
