import { ARCHIVE, DRAFT, EVENT, FORECAST, INVOICE, movesOf, namesOf, REMINDER, SEND } from "./tools.js";

/** One conversation, with each thing that can become of a turn. A turn with no `expected` gets no label. */
export const SCRIPT = [
  { text: "Will it rain today?", queries: ["forecast"], call: FORECAST, expected: [FORECAST], outcome: "correct" },
  // The search misses.
  { text: "Book lunch on Friday.", queries: ["reminder"], call: REMINDER, expected: [EVENT], outcome: "not_retrieved" },
  // The search ranks the right tool first, and the model takes the second.
  { text: "Tell the team.", queries: ["send message"], call: DRAFT, expected: [SEND], outcome: "wrong_pick" },
  // A look-alike comes first, and the model sees through it.
  { text: "Put the plan away.", queries: ["delete document"], call: ARCHIVE, expected: [ARCHIVE], outcome: "correct" },
  { text: "Thank you.", expected: [], outcome: "correct" },
  // The first turn found this tool.
  { text: "And tomorrow's weather?", call: FORECAST, expected: [FORECAST], outcome: "correct" },
  { text: "What do I owe?", queries: ["zebra", "invoice"], call: INVOICE, expected: [INVOICE], outcome: "correct" },
  { text: "Write a limerick.", queries: ["limerick"], expected: [], outcome: "correct" },
  { text: "Mail it after all.", call: SEND, expected: [SEND], outcome: "correct" },
  { text: "Nudge me at six.", call: REMINDER },
];

export const scriptMoves = (hosted = false) => SCRIPT.flatMap((turn) => movesOf(turn, hosted));

/** Holds the conversation, and returns its labels, each by the id that the app was given. */
export async function converse(app) {
  const labels = [];
  for (const { text, expected } of SCRIPT) {
    const { id } = await app.say(text);
    if (expected) labels.push({ reference: id, expected: namesOf(expected) });
  }
  return labels;
}

export async function labelledReport(sight, labels) {
  for (const { reference, expected } of labels) await sight.correct(reference, { expected });
  return sight.report();
}
