import { compareText } from "../../../measure/order.js";
import type { Turn } from "../../../measure/view.js";
import { object } from "../../../providers/json.js";
import { selectLabelled } from "../../../store/lab/labelled.js";
import { InvalidInputError } from "../../../support/errors.js";
import { number, plural, some } from "../../../support/numbers.js";
import { SHAPES } from "../../../transfer/export/shapes.js";
import type { StoreOptions } from "../options.js";
import type { Draft, Drafts } from "../requests/draft.js";
import { searchesIn } from "../requests/searches.js";
import { readStore } from "./open.js";

const MAX_TURNS = 20_000;

/** The turns that `toolsight export regression` would write, newest first. */
export async function storedRequests(options: StoreOptions, most = MAX_TURNS): Promise<Drafts> {
  const found = await readStore(options, (workspace, selection) => selectLabelled(workspace, selection, most + 1));
  const labelled = found.slice(0, most);
  const turns = labelled.filter((turn) => !SHAPES.regression.leavesOut(turn));
  if (turns.length === 0) {
    const narrowed = (["agent", "from", "to"] as const).flatMap((key) =>
      options[key] === undefined ? [] : `--${key}`,
    );
    const within = narrowed.length > 0 ? ` within ${narrowed.join(" and ")}` : "";
    throw new InvalidInputError(
      `the store has no turn${within} whose right tools a user or a reviewer has given. Review some on the page, or give a file of requests`,
    );
  }
  const agents = [...new Set(turns.map(({ agent }) => agent))].sort(compareText);
  const notes = [
    found.length > most && `Took the newest ${number(most)} labelled turns. --to reaches older ones.`,
    labelled.length > turns.length &&
      `Left out ${plural(labelled.length - turns.length, "turn")} whose label does not say which tools were right.`,
    agents.length > 1 && `The requests are of several agents (${some(agents)}). --agent chooses one.`,
  ];
  return { source: "store:", drafts: turns.map(draftOf), notes: notes.filter((note) => note !== false), exact: true };
}

function draftOf(turn: Turn): Draft {
  const { id, text = "", label, outcome, agent, model, catalogue, conversation } = turn;
  const tags = Object.entries({ outcome, source: label?.source, agent, model, catalogue, conversation });
  return {
    id,
    text: text.trim(),
    expected: label?.expected ?? [],
    searches: searchesIn(object(SHAPES.regression.json(turn)).searches),
    tags: Object.fromEntries(tags.flatMap(([key, value]) => (value ? [[key, value]] : []))),
  };
}
