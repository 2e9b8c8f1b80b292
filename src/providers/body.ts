import { createParser, type EventSourceParser } from "eventsource-parser";
import { isObject, type Json, parse } from "./json.js";
import type { Assembler, Reader } from "./reader.js";

/** Reads a response body in pieces cut anywhere. Its first character tells JSON from events; headers can lie. */
export class BodyReader {
  /** The stream's last event has come, whether or not the app reads on. */
  finished = false;
  readonly #reader: Reader;
  #text = "";
  #stream?: { parser: EventSourceParser; assembler: Assembler };
  #isJson = false;
  #sawEvent = false;

  constructor(reader: Reader) {
    this.#reader = reader;
  }

  get streamed(): boolean {
    return this.#stream !== undefined;
  }

  add(text: string): void {
    if (this.#stream) {
      this.#stream.parser.feed(text);
      return;
    }
    this.#text += text;
    const first = this.#isJson ? "{" : /\S/.exec(this.#text)?.[0];
    if (first === "{") this.#isJson = true;
    else if (first !== undefined) this.#startStream();
  }

  /** `undefined` when the body was neither JSON nor events. */
  body(): Json | undefined {
    if (!this.#stream) {
      const body = parse(this.#text);
      return isObject(body) ? body : undefined;
    }
    // Some hosts leave out the blank line after the last event.
    this.#stream.parser.feed("\n\n");
    return this.#sawEvent ? this.#stream.assembler.body() : undefined;
  }

  #startStream(): void {
    const assembler = this.#reader.assemble();
    const parser = createParser({
      onEvent: ({ event, data }) => {
        this.#sawEvent = true;
        this.finished ||= assembler.add(event, data);
      },
    });
    this.#stream = { parser, assembler };
    parser.feed(this.#text);
    this.#text = "";
  }
}
