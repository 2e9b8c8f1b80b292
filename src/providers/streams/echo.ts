import { decoded, type Json, object, parse } from "../json.js";

/** All that is read of a response of OpenAI's. */
const FIELDS = ["id", "model", "status", "created_at", "background", "error", "output", "usage"];
/** Below this, there is too little to save. */
const MIN_CHARACTERS = 2000;
const [CHOICE_KEY, TOOLS_KEY] = ['"tool_choice":', '"tools":'];

/**
 * A response of OpenAI's repeats the request's tools, and a stream does so three times. For speed they are cut out
 * unparsed, by a guess at where they lie. It stands only if the rest parses, with the cut in the place of the tools
 * and every field that we read beside it. `responseIn` finds the response in what was parsed.
 */
export function parseWithoutTools(text: string, responseIn = itself): unknown {
  if (text.length < MIN_CHARACTERS) return parse(text);
  // The output comes earlier, and may hold lists of tools too.
  const start = text.indexOf(TOOLS_KEY, text.indexOf(CHOICE_KEY));
  const end = text.lastIndexOf("]") + 1;
  if (start < 0 || end <= start) return parse(text);
  return parseAround(text.slice(0, start), text.slice(end), responseIn) ?? parse(text);
}

/** The same for a whole body. Given its bytes, it does not even join and decode the part that is cut out. */
export function parseResponse(body: string | Buffer[]): unknown {
  if (typeof body === "string") return parseWithoutTools(body);
  const first = body.findIndex((piece) => piece.includes(CHOICE_KEY));
  const last = body.findLastIndex((piece) => piece.includes("]"));
  const [opening, closing] = [body[first], body[last]];
  // The two keys are all but neighbours, so a piece seldom ends between them.
  const start = opening?.indexOf(TOOLS_KEY, opening.indexOf(CHOICE_KEY)) ?? -1;
  if (!opening || !closing || start < 0 || last <= first) return parseWithoutTools(decoded(body));
  const before = decoded([...body.slice(0, first), opening.subarray(0, start)]);
  const after = decoded([closing.subarray(closing.lastIndexOf("]") + 1), ...body.slice(last + 1)]);
  return parseAround(before, after, itself) ?? parse(decoded(body));
}

function parseAround(before: string, after: string, responseIn: typeof itself): unknown {
  const parsed = parse(`${before}${TOOLS_KEY}0${after}`);
  const response = object(responseIn(object(parsed)));
  return response.tools === 0 && FIELDS.every((field) => field in response) ? parsed : undefined;
}

function itself(parsed: Json): unknown {
  return parsed;
}
