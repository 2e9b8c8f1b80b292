import { StringDecoder } from "node:string_decoder";
import { createParser, type EventSourceParser } from "eventsource-parser";
import { FrameParser, startsFrame } from "./event-stream.js";
import { decoded, isObject, type Json, parse, stringify } from "./json.js";
import type { Assembler, Reader } from "./reader.js";

const BYTE_ORDER_MARK = "\uFEFF";
const OPEN_OBJECT = 0x7b;

/**
 * Reads a response body in pieces cut anywhere. Its first byte tells JSON, server-sent events and AWS's binary frames
 * apart; headers can lie.
 */
export class BodyReader {
  /** The stream's last event has come, whether or not the app reads on. */
  finished = false;
  readonly #reader: Reader;
  #text = "";
  #isJson = false;
  /** For speed, JSON stays undecoded until its end. A reader may skip most of it. */
  #pieces?: Buffer[];
  /** Not a `TextDecoder`, which is slow when it streams. */
  #decoder?: StringDecoder;
  #events?: EventSourceParser;
  #frames?: FrameParser;
  /** Made at the first event. */
  #assembler?: Assembler;

  constructor(reader: Reader) {
    this.#reader = reader;
  }

  get streamed(): boolean {
    return this.#events !== undefined || this.#frames !== undefined;
  }

  /** Unless the body is `streamed`, it may keep the bytes, which must not change afterwards. */
  add(chunk: string | Uint8Array): void {
    if (chunk[0] === OPEN_OBJECT && this.#isEmpty) this.#pieces ??= [];
    if (this.#pieces) return void this.#pieces.push(bufferOf(chunk));
    if (typeof chunk === "string") return this.#addText(this.#joiner?.(chunk) ?? chunk);
    if (!this.#decoder && startsFrame(chunk[0])) this.#frames ??= new FrameParser(this.#addEvent);
    if (this.#frames) this.#frames.feed(chunk);
    else if (chunk.length > 0) this.#addText((this.#decoder ??= new StringDecoder()).write(this.#joined(chunk)));
  }

  /** `undefined` when the body was neither JSON nor events. */
  body(): Json | undefined {
    // Some hosts leave out the blank line after the last event.
    this.#events?.feed("\n\n");
    const body = this.streamed || this.#assembler ? undefined : this.#parse();
    // Gemini streams a JSON array, unless it is asked for events.
    if (Array.isArray(body)) for (const event of body) this.#addEvent(undefined, stringify(event) ?? "");
    return isObject(body) ? body : this.#assembler?.body();
  }

  get #isEmpty(): boolean {
    return !this.#decoder && !this.streamed && this.#text === "";
  }

  get #joiner(): Reader["joinDeltas"] {
    return this.#events && this.#reader.joinDeltas;
  }

  /** Taking each byte for a character is far quicker than decoding, and the joiner looks only at ASCII. */
  #joined(chunk: Uint8Array): Uint8Array {
    const join = this.#joiner;
    return join ? Buffer.from(join(bufferOf(chunk).toString("latin1")), "latin1") : chunk;
  }

  #parse(): unknown {
    const { parseResponse } = this.#reader;
    if (parseResponse) return parseResponse(this.#pieces ?? this.#text);
    return parse(this.#pieces ? decoded(this.#pieces) : this.#text);
  }

  #addText(text: string): void {
    if (this.#events) return this.#events.feed(text);
    this.#text += this.#text === "" && text.startsWith(BYTE_ORDER_MARK) ? text.slice(1) : text;
    const first = this.#isJson ? "{" : /\S/.exec(this.#text)?.[0];
    if (first === "{" || first === "[") this.#isJson = true;
    else if (first !== undefined) {
      this.#events = createParser({ onEvent: ({ event, data }) => this.#addEvent(event, data) });
      this.#events.feed(this.#joiner?.(this.#text) ?? this.#text);
      this.#text = "";
    }
  }

  readonly #addEvent = (event: string | undefined, data: string): void => {
    this.finished ||= (this.#assembler ??= this.#reader.assemble()).add(event, data);
  };
}

function bufferOf(chunk: string | Uint8Array): Buffer {
  if (Buffer.isBuffer(chunk)) return chunk;
  return typeof chunk === "string" ? Buffer.from(chunk) : Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length);
}
