import { newSight } from "../support/sight.js";
import { BM25, deferred, tool, turn } from "../support/traffic.js";

/** `clock` and `notes` are at hand; `mail`, `chat`, `fax` and `post` must be found. */
export const TOOLS = [
  BM25,
  tool("clock"),
  tool("notes"),
  ...["mail", "chat", "fax", "post"].map((name) => deferred(name)),
];

/** Plays turns, each with its `label` if it has one. */
export async function playAll(sight, scenes) {
  for (const { label, ...scene } of scenes) {
    const reply = await turn(sight, { tools: TOOLS, ...scene });
    if (label) await sight.correct(reply.id, label);
  }
  return sight;
}

export const reportOf = async (scenes, options = {}) => (await playAll(newSight(options), scenes)).report();

/** The labelled figures of one turn. */
export const figuresOf = async (scene, expected, options = {}) =>
  (await reportOf([{ ...scene, label: { expected } }], options)).labelled;

export const fraction = ({ hits, total }) => `${hits}/${total}`;

export const outcomesOf = ({ outcomes }) => Object.fromEntries(Object.entries(outcomes).filter(([, n]) => n !== 0));

/** The outcome, retrieval recall and selection accuracy, as in `not_retrieved 0/1 0/0`. */
export const brief = (figures) =>
  [...Object.keys(outcomesOf(figures)), fraction(figures.retrievalRecall), fraction(figures.selectionAccuracy)].join(
    " ",
  );
