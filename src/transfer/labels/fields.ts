import { type Json, numeric } from "../../providers/json.js";
import { InvalidInputError } from "../../support/errors.js";
import { quoted } from "../quoted.js";

/** The names of each field, in lower case and without separators. */
export const NAMES = {
  reference: "reference ref turnid turn responseid toolcallid callid messageid traceid key",
  expected: "expected expectedtools expectedtool correcttools correcttool righttools righttool shouldhavecalled",
  missing: "missing missingtools missingtool",
  wrong: "wrong wrongtools wrongtool",
  wrongArguments: "wrongarguments wrongargument wrongargs badarguments",
  confirmed: "confirmed confirm correct iscorrect",
  source: "source labelsource",
  id: "labelid id",
  at: "at labelledat labeledat timestamp time datetime date createdat",
};

export type Field = keyof typeof NAMES;
export type Fields = Partial<Record<Field, unknown>>;

const CLAIMS: Field[] = ["expected", "missing", "wrong", "wrongArguments", "confirmed"];
/** Where a row has several names for a field, the one of lowest rank is read. */
const BY_NAME = new Map(
  ([...CLAIMS, "reference", "source", "id", "at"] as const).flatMap((field) =>
    NAMES[field].split(" ").map((name, rank) => [name, { field, rank }] as const),
  ),
);

/** In lower case, and without separators or a remark in brackets. */
export function plain(name: string): string {
  return name.toLowerCase().replace(/\([^()]*\)|[^\p{L}\p{N}]/gu, "");
}

function lookUp(name: string): { field: Field; rank: number } | undefined {
  return BY_NAME.get(plain(name));
}

export function isClaim(name: string): boolean {
  return CLAIMS.some((field) => field === lookUp(name)?.field);
}

/** Whether these column names can name a turn, and say something about it. */
export function namesLabels(names: string[]): boolean {
  return names.some((name) => lookUp(name)?.field === "reference") && names.some(isClaim);
}

/** As over HTTP, a reference with nothing but a source, an id or a time is a thumbs-down. */
export function isThumbsDown(record: Json): boolean {
  return "reference" in record && Object.keys(record).every((name) => lookUp(name) && !isClaim(name));
}

/** Every file counts from 1, so as ids these would make the labels of one file replace those of another. */
function isRowNumber(name: string, value: unknown): boolean {
  return plain(name) === "id" && Number.isFinite(numeric(value));
}

/** The fields that a record fills in. */
export function fieldsOf(record: Json): Fields {
  const found = new Map<Field, { name: string; rank: number; value: unknown }>();
  for (const [name, given] of Object.entries(record)) {
    const value = typeof given === "string" ? given.trim() : given;
    const known = lookUp(name);
    if (!known || value === null || value === "" || isRowNumber(name, value)) continue;
    const rival = found.get(known.field);
    if (rival && isClaim(name)) {
      throw new InvalidInputError(`${quoted(rival.name)} and ${quoted(name)} mean the same: keep one of them`);
    }
    if (!rival || known.rank < rival.rank) found.set(known.field, { name, rank: known.rank, value });
  }
  return Object.fromEntries([...found].map(([field, { value }]) => [field, value]));
}
