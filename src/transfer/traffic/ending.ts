import { BodyReader } from "../../providers/body.js";
import type { Ending } from "../../providers/interpreter.js";
import { type Json, object, string, stringify } from "../../providers/json.js";
import type { Reader } from "../../providers/reader.js";
import { type Body, type Call, decompressed } from "./call.js";

export function requestText(request: Body | undefined): string | undefined {
  if (request === undefined || typeof request === "string") return request;
  return Buffer.isBuffer(request) ? decompressed(request).toString() : stringify(request);
}

/** How a logged call ended, as the same call would have been seen live. */
export function endingOf(call: Call, reader: Reader): Ending {
  const { status = 200, response, failure } = call;
  if (status >= 400) return { body: undefined, streamed: false, failure: `http_${status}` };
  const { body, streamed } = read(response, reader, call.header("content-encoding"));
  // The AWS SDKs copy the id from its header into what they return.
  const copied = object(body?.$metadata).requestId ?? object(body?.ResponseMetadata).RequestId;
  const id = reader.idHeader === undefined ? undefined : (call.header(reader.idHeader) ?? string(copied));
  return { body, streamed, failure, id };
}

function read(response: Body | undefined, reader: Reader, encoding?: string): { body?: Json; streamed: boolean } {
  const body = new BodyReader(reader);
  if (typeof response === "string") body.add(response);
  else if (Buffer.isBuffer(response)) body.add(decompressed(response, encoding));
  else if (Array.isArray(response)) for (const event of response) body.add(eventText(event));
  else return { body: response, streamed: false };
  return { body: body.body(), streamed: body.streamed };
}

/** Puts an event that was logged parsed, or as a line, back into the form that it had on the wire. */
function eventText(event: unknown): string {
  if (typeof event === "string") {
    if (event.startsWith("{")) return `data: ${event}\n\n`;
    return event.startsWith("data:") && !event.includes("\n") ? `${event}\n\n` : event.replace(/^event:.*$/, "$&\n");
  }
  const fields = object(event);
  const [only, ...others] = Object.keys(fields);
  // Converse names an event by its one key.
  const isWrapped = only !== undefined && others.length === 0 && /^(message|contentBlock)[A-Z]|^metadata$/.test(only);
  const [name, data] = isWrapped ? [only, fields[only]] : [string(fields.type), fields];
  return `${name === undefined ? "" : `event: ${name}\n`}data: ${stringify(data)}\n\n`;
}
