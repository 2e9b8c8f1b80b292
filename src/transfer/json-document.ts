import { JSONParser, TokenType } from "@streamparser/json";
import type { Chunks } from "./bytes.js";
import { type Entry, MAX_ENTRY_BYTES, TOO_LONG } from "./entry.js";

const NEWLINE = 0x0a;

/** The values at `path`, such as `$.log.entries.*`, of JSON that may be far larger than memory. */
export async function* jsonValues(chunks: Chunks, path: string): AsyncGenerator<Entry> {
  const parser = new JSONParser({ paths: [path], keepStack: false, separator: "", stringBufferSize: 64 * 1024 });
  const wantedDepth = path.split(".").length - 1;
  const ready: Entry[] = [];
  let [line, began, depth, held] = [1, 1, 0, 0];

  parser.onToken = ({ token }) => {
    if (token === TokenType.RIGHT_BRACE || token === TokenType.RIGHT_BRACKET) depth--;
    else if (depth === wantedDepth) began = line;
    if (token === TokenType.LEFT_BRACE || token === TokenType.LEFT_BRACKET) depth++;
  };
  parser.onValue = ({ value, key }) => {
    ready.push({ line: began, value, ...(typeof key === "number" && { part: `entry ${key + 1}` }) });
    held = 0;
  };
  /** A line at a time, since the parser counts none. Its own message would quote the file, which may hold a key. */
  const feed = (chunk: Buffer): string | undefined => {
    try {
      for (let start = 0; start < chunk.length; ) {
        const end = chunk.indexOf(NEWLINE, start) + 1 || chunk.length;
        parser.write(chunk.subarray(start, end));
        if (chunk[end - 1] === NEWLINE) line++;
        held += end - start;
        start = end;
      }
    } catch {
      return "not valid JSON";
    }
    return held > MAX_ENTRY_BYTES ? `a value is ${TOO_LONG}` : undefined;
  };

  for await (const chunk of chunks) {
    const fault = feed(chunk);
    yield* ready.splice(0);
    if (fault) return yield { line, fault: `${fault}, so the rest of the file was not read` };
  }
  if (depth > 0) yield { line, fault: "the file is cut off in the middle of its JSON" };
}
