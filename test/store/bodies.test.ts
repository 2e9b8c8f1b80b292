import { createHash } from "node:crypto";
import fc from "fast-check";
import { expect, it } from "vitest";
import { packRows, unpackRows } from "../../src/store/bodies.js";
import { PHRASES } from "../../src/store/phrases.js";
import { expand, Phrases, shorten } from "../../src/store/shorthand.js";
import { Vocabulary } from "../../src/store/vocabulary.js";
import { STORES } from "../support/stores.js";
import { behindItsBack, releasedStore } from "./released.js";

const SEEDED = { seed: 1, numRuns: 300 };
const WORDS = ["send_mail", "nsend_mail", "mail", "__", ".", "tool_7", "tool_999", "17000001", "0123456789abcdef"];
const ODD = ["\n", "\\", '"', "\u0001", "\u007f", "é", "😀", "\ud800", "Q".repeat(23), "x".repeat(300)];
/** So many that `tool_999` lies past the places that two bytes name. */
const MANY = Array.from({ length: 3000 }, (_, index) => `tool_${index}`);

function knownOf(names, id = "msg_1", table = 0) {
  const vocabulary = new Vocabulary({ id: "catalogue", tools: [...names, ...MANY].map((name) => ({ name })) });
  return { phrases: new Phrases(PHRASES[table]), vocabulary, own: [id, "17000001"] };
}

function shorthandOf(json, known) {
  const bytes = new Uint8Array(3 * json.length);
  const size = shorten(json, known, bytes, 0);
  expect(size).toBeLessThanOrEqual(bytes.length);
  return bytes.subarray(0, size);
}

it.each(PHRASES.map((_, table) => table))("any text comes back as it was from table %i", (table) => {
  const piece = fc.oneof(fc.constantFrom(...WORDS, ...ODD), fc.constantFrom(...PHRASES[table]), fc.string());
  const text = fc.array(piece, { maxLength: 6 }).map((pieces) => pieces.join(""));
  const property = fc.property(
    fc.array(text),
    fc.array(text, { maxLength: 40, size: "max" }),
    text,
    (names, texts, id) => {
      const known = knownOf(names, id, table);
      for (const json of [JSON.stringify([id, 17_000_001, texts, names, texts]), texts.join("")])
        expect(expand(shorthandOf(json, known), known)).toBe(json);
    },
  );
  fc.assert(property, { ...SEEDED, numRuns: 100 });
});

it("no name of the catalogue is spelled out, however far its place", () => {
  const [json, known] = [JSON.stringify(MANY), knownOf([])];
  const bytes = shorthandOf(json, known);
  expect(Buffer.from(bytes).toString("latin1")).not.toContain("tool_");
  expect(expand(bytes, known)).toBe(json);
});

it("stored bytes keep their meaning", () => {
  const json = JSON.stringify({
    id: "msg_1",
    position: 17_000_001,
    loaded: [{ name: "send_mail" }, { name: "tool_999" }, { name: "send_mail" }],
    marks: ["0123456789abcdef", "AnIdOfSomeLength-9", "é"],
  });
  const known = knownOf(["send_mail"]);
  const stored = Buffer.from(
    "8c898d8ac88001c988000bb9c901227d5d2c226d61726b73223a5b228b0123456789abcdeffb19917b0dc8fd9858ebce5d0751fc90fb7f00e9225d7d",
    "hex",
  );
  expect(expand(stored, known)).toBe(json);
  expect(shorthandOf(json, known).length).toBeLessThanOrEqual(stored.length);
  const digests = PHRASES.map((phrases) => createHash("sha256").update(phrases.join(" ")).digest("hex").slice(0, 16));
  expect(digests.slice(0, 2)).toEqual(["c410ddbb8ae30fa6", "bd3ce9481abca3f3"]);
});

it.each(STORES)("short and long bodies need no catalogue that the store lacks, on $name", async ({ create }) => {
  const lacking = { id: "00000000000000ff", tools: [{ name: "send_mail" }] };
  const values = [1, 100, 20_000].map((times) => ({ text: "please send_mail to Zoë. ".repeat(times) }));
  const items = values.map((value, position) => ({
    row: { id: `msg_${position}`, position },
    json: JSON.stringify(value),
    catalogues: [undefined, lacking],
  }));
  await behindItsBack(await releasedStore(await create()), async (_run, db) => {
    const rows = (await packRows(db, "exchange", items)).map(({ row, body }) => ({ ...row, body }));
    expect(await unpackRows(db, rows)).toEqual(values);
    expect(rows.map(({ body }) => Buffer.from(body).toString("hex", 0, 8))).not.toContain(lacking.id);
    expect(rows[2].body.length).toBeLessThan(items[2].json.length / 100);
  });
});
