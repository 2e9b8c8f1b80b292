import fc from "fast-check";
import { jsonOf, ODD_NUMBER, ODD_TEXT, ODD_VALUE } from "./odd.js";

const isBranch = (value) => typeof value === "object" && value !== null;
export const pick = (list, number) => list[number % list.length];

/** Every member, at any depth, as its holder and its key. */
const slotsIn = (value) =>
  isBranch(value) ? Object.keys(value).flatMap((key) => [[value, key], ...slotsIn(value[key])]) : [];

/** Defined, since to assign `__proto__` would make no member. */
const set = (holder, key, value) =>
  Object.defineProperty(holder, key, { value, enumerable: true, writable: true, configurable: true });
const copy = (value) => JSON.parse(JSON.stringify(value ?? null));

function rewrite(value, from, to) {
  for (const [holder, key] of slotsIn(value)) if (holder[key] === from) set(holder, key, to);
}

const EDITS = {
  replace: (holder, key, { junk }) => set(holder, key, copy(junk)),
  keepType: (holder, key, { text, number }) => set(holder, key, typeof holder[key] === "number" ? number : text),
  // An odd id or name that still matches wherever it is used.
  everywhere: (holder, key, { text }, root) => typeof holder[key] === "string" && rewrite(root, holder[key], text),
  reword: (holder, key, { word }) => set(holder, key, word),
  remove: (holder, key) => (Array.isArray(holder) ? holder.splice(key, 1) : delete holder[key]),
  repeat: (holder, key) => (Array.isArray(holder) ? holder.push(copy(holder[key])) : set(holder, key, [holder[key]])),
  reverse: (holder) => Array.isArray(holder) && holder.reverse(),
  add: (holder, key, { word, junk }) =>
    Array.isArray(holder) ? holder.push(copy(junk)) : set(holder, word, copy(junk)),
  flag: (holder, key, { word }) => Array.isArray(holder) || set(holder, word, true),
  rename: (holder, key, { text }) => Array.isArray(holder) || set(holder, text, copy(holder[key])),
  graft(holder, key, { other }, root) {
    const [donor, name] = pick(slotsIn(root), other) ?? [holder, key];
    set(holder, key, copy(donor[name]));
  },
  // Arguments and results are JSON inside a string.
  within(holder, key, edit) {
    try {
      set(holder, key, jsonOf(mutated(JSON.parse(holder[key]), [{ ...edit, kind: "replace", at: edit.other }])));
    } catch {
      set(holder, key, jsonOf(holder[key]));
    }
  },
};

/** Changes to a JSON value of any shape. `words` are put in as values and as the names of members. */
export const edits = (words, maxLength = 4) =>
  fc.array(
    fc.record({
      kind: fc.constantFrom(...Object.keys(EDITS), "keepType", "everywhere"),
      at: fc.nat(),
      other: fc.nat(),
      junk: ODD_VALUE,
      text: ODD_TEXT,
      number: ODD_NUMBER,
      word: fc.constantFrom(...words),
    }),
    { maxLength, size: "max" },
  );

export function mutated(value, changes) {
  const root = [copy(value)];
  for (const edit of changes) {
    const slots = slotsIn(root[0]);
    const [holder, key] = slots.length > 0 ? pick(slots, edit.at) : [root, 0];
    EDITS[edit.kind](holder, key, edit, root);
  }
  return root[0];
}

const MARKS = ['"', "\\", "\\u", "{", "}", "[", "]", ",", ";", ":", "\n", "\r", "\n\n", "\0", "data: ", "\ufeff", "\t"];

const DAMAGE = {
  flip: (bytes, at, { size }) => [
    bytes.subarray(0, at),
    Buffer.of(bytes[at] ^ (1 << (size % 8))),
    bytes.subarray(at + 1),
  ],
  cut: (bytes, at, { size }) => [bytes.subarray(0, at), bytes.subarray(at + size)],
  double: (bytes, at, { size }) => [bytes.subarray(0, at + size), bytes.subarray(at)],
  insert: (bytes, at, { piece }) => [bytes.subarray(0, at), Buffer.from(piece), bytes.subarray(at)],
  end: (bytes, at) => [bytes.subarray(0, at)],
};

/** Changes to bytes, whatever they mean. Most cases have none, since little is read of what no longer parses. */
export const damage = (oneIn = 4) =>
  fc.oneof(
    { weight: oneIn - 1, arbitrary: fc.constant([]) },
    fc.array(
      fc.record({
        kind: fc.constantFrom(...Object.keys(DAMAGE)),
        at: fc.nat(),
        size: fc.integer({ min: 1, max: 60 }),
        piece: fc.oneof(fc.constantFrom(...MARKS), fc.uint8Array({ maxLength: 4 })),
      }),
      { minLength: 1, maxLength: 3 },
    ),
  );

export const damaged = (content, changes) =>
  changes.reduce(
    (bytes, change) => Buffer.concat(DAMAGE[change.kind](bytes, change.at % (bytes.length || 1), change)),
    Buffer.from(content),
  );
