import type { Child, FC } from "hono/jsx";
import { isKnown } from "../../measure/label.js";
import { type Tool, toolId } from "../../measure/tool.js";
import type { Outcome } from "../../measure/verdict.js";
import type { Turn } from "../../measure/view.js";
import type { TurnDetail } from "../../store/review/detail.js";
import { Badge, type Tone, ToolLink } from "../components.js";

export const OUTCOME_NAMES: Record<Outcome, string> = {
  correct: "Correct",
  not_retrieved: "Not retrieved",
  wrong_pick: "Wrong pick",
  no_pick: "No pick",
  never_searched: "Never searched",
  search_failed: "Search failed",
  not_in_catalogue: "Not in the catalogue",
  extra_call: "Extra call",
  needless_call: "Needless call",
  wrong_arguments: "Wrong arguments",
  unexplained: "Thumbs-down",
  unknown: "Unknown",
};

export const MENDS: Partial<Record<Outcome, string>> = {
  not_retrieved: "Add the words that users ask with to the needed tool's description, and narrow any rival's.",
  wrong_pick: "Say in the prompt or the descriptions when to use which, or try another model.",
  no_pick: "Tell the model to act and to finish, or try another model.",
  never_searched: "Tell the model to search before it answers, or stop deferring the tool.",
  search_failed: "Check the search back end.",
  not_in_catalogue: "Add the tool, or look for a lost server or a name collision.",
  extra_call: "Say in the prompt when to use which.",
  needless_call: "Say in the prompt when to answer without a tool.",
  wrong_arguments: "Describe the arguments in the tool's schema.",
  unexplained: "Label it with what it needed. Until then it counts against turn accuracy only.",
  unknown: "Record the whole conversation, and report the calls that programs make.",
};

function toneOf(outcome: Outcome): Tone {
  if (outcome === "correct") return "good";
  return outcome === "unexplained" || outcome === "unknown" ? "warn" : "bad";
}

export const OutcomeBadge: FC<{ turn: Turn }> = ({ turn: { outcome, label, flags } }) => {
  if (outcome === undefined) {
    if (flags.includes("abandoned")) return <Badge tone="warn">Abandoned</Badge>;
    return <span class="muted">{label ? "Not scored" : "No label"}</span>;
  }
  return (
    <>
      <Badge tone={toneOf(outcome)}>{OUTCOME_NAMES[outcome]}</Badge>
      {label && !isKnown(label.source) && <small> guessed</small>}
    </>
  );
};

export function joined(items: Child[], word = "and"): Child {
  return items.map((item, index) => (
    <>
      {index > 0 && (index < items.length - 1 ? ", " : ` ${word} `)}
      {item}
    </>
  ));
}

function links(tools: (Tool | string)[]): Child {
  return joined(tools.map((tool) => <ToolLink tool={tool} />));
}

function sentenceOf({ turn, fates, unexpected, absent }: TurnDetail, outcome: Outcome): Child {
  const unmet = fates.filter(({ met }) => !met);
  const missed = links(unmet.map(({ tool }) => tool));
  const lost = links(unmet.filter(({ offered }) => !offered).map(({ tool }) => tool));
  const stray = links(unexpected);
  const instead = unexpected.length > 0 && <> The model called {stray} instead.</>;
  const lacking = links(fates.map(({ tool }) => tool).filter((tool) => absent.includes(toolId(tool))));
  const steered = turn.flags.includes("steered") && " It did so right after a tool failed or returned nothing.";
  const sentences: Record<Outcome, Child> = {
    correct: fates.length > 0 ? "It called what it needed." : "It needed no tool, and called none.",
    not_retrieved: (
      <>
        It needed {lost}, which no search returned.{instead}
      </>
    ),
    never_searched: (
      <>
        It needed {lost}, and the model never searched.{instead}
      </>
    ),
    search_failed: (
      <>
        It needed {lost}, and every search returned an error.{instead}
      </>
    ),
    not_in_catalogue: (
      <>
        It needed {lacking}, which the catalogue lacks.{instead}
      </>
    ),
    wrong_pick: (
      <>
        It needed {missed}, which was on offer, but the model picked {stray}.{steered}
      </>
    ),
    no_pick: <>It needed {missed}, which was on offer and was not called.</>,
    extra_call: <>It called what it needed, and {stray} besides.</>,
    needless_call: <>It needed no tool, and called {stray}.</>,
    wrong_arguments: "It called the right tools with the wrong arguments.",
    unexplained: "Its label says that it went wrong, but not what it needed.",
    unknown: "Something that was not recorded could explain what it did.",
  };
  return sentences[outcome];
}

function whyUnscored({ flags, label }: Turn): string {
  if (flags.includes("partial")) return "Its beginning was not recorded, so it is in no rate.";
  if (flags.includes("forced")) return "The app named the tool to call, so there was no choice, and it is in no rate.";
  if (label) return "Its label names a tool ambiguously, and scores nothing until it is given more exactly.";
  if (flags.includes("abandoned")) return "It searched and called nothing, and no label says whether that was right.";
  return "Nobody has said what it needed. The assumed basis takes what it called to be right.";
}

/** What came of a turn, in a sentence, and what to mend. */
export const Finding: FC<{ detail: TurnDetail }> = ({ detail }) => {
  const { outcome, label } = detail.turn;
  const mend = outcome && MENDS[outcome];
  return (
    <div class={`notice finding ${outcome ? toneOf(outcome) : ""}`}>
      <p>
        <strong>{outcome ? OUTCOME_NAMES[outcome] : label ? "Not scored" : "No label"}.</strong>{" "}
        {outcome ? sentenceOf(detail, outcome) : whyUnscored(detail.turn)}
        {outcome && label && !isKnown(label.source) && " This rests on a guessed label."}
      </p>
      {mend && (
        <p>
          <strong>To mend:</strong> {mend}
        </p>
      )}
    </div>
  );
};
