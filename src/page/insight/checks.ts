import type { CheckName } from "../../watch/checks.js";
import type { Params } from "../links.js";

export interface CheckText {
  /** The share that it watches. */
  title: string;
  /** What a finding means, and what to do. */
  advice: string;
  /** The turns that show it. */
  turns: Params;
}

const SEARCH = "Add the words that users ask with to the needed tool's description, and narrow its rival's.";
const PICK = "The tool was on offer. Say in the prompt or the descriptions when to use which, or go back a model.";

export const CHECK_TEXT: Record<CheckName, CheckText> = {
  retrieval_recall: { title: "Retrieval recall", advice: SEARCH, turns: { outcome: "lost" } },
  selection_accuracy: { title: "Selection accuracy", advice: PICK, turns: { outcome: "passed_over" } },
  tool_recall: { title: "One tool's retrieval recall", advice: SEARCH, turns: { outcome: "lost" } },
  tool_selection: { title: "One tool's selection accuracy", advice: PICK, turns: { outcome: "passed_over" } },
  lookalikes: {
    title: "Look-alikes ranked first",
    advice: "Narrow the description of the tool that now comes first.",
    turns: {},
  },
  no_tool_requests: {
    title: "Tools pulled in where none was needed",
    advice: "Narrow the tool's description, and say in the prompt when to answer without a tool.",
    turns: { outcome: "needless_call" },
  },
  abandoned_turns: {
    title: "Abandoned turns",
    advice: "The model searches and then calls nothing. Read some of these turns to see whether it found the tool.",
    turns: { is: "abandoned" },
  },
  empty_searches: {
    title: "Turns with an empty search",
    advice: "Look for tools that were removed, or for a model that now words its searches differently.",
    turns: {},
  },
  failed_searches: {
    title: "Turns with a failed search",
    advice: "Check the search back end, and whether the model's patterns are still valid.",
    turns: {},
  },
  searching: {
    title: "Turns that searched",
    advice: "Check that the search tool is still offered, and that the prompt still tells the model to search.",
    turns: {},
  },
  server_tools: {
    title: "Turns with a server's tools",
    advice: "The server has lost half of its tools or more. Check that it is up, and that the app still lists it.",
    turns: { outcome: "not_in_catalogue" },
  },
};
