import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { text as readText } from "node:stream/consumers";
import { Bm25, searchableText } from "../measure/bm25.js";
import { type Json, object, objects, parse, string, textOf } from "../providers/json.js";
import { tasksOf } from "./language.js";
import { type Definition, decide, type Search } from "./model.js";
import { Random } from "./random.js";
import { type Message, SEARCH_LIMIT, SEARCH_TOOL, toEvents, toMessage } from "./wire.js";

export interface ProviderOptions {
  seed?: number;
  /** The share of calls that get a 529 at the first attempt, and of searches that fail. */
  overloadRate?: number;
  searchErrorRate?: number;
}

/** A stand-in for the Messages API on loopback. Each answer follows from the request and the seed alone. */
export class Provider {
  readonly #server = createServer((request, response) => {
    this.#handle(request, response).catch(() => response.destroy());
  });
  readonly #options: Required<ProviderOptions>;
  #latest: { tools: string; index: Bm25<Definition> } | undefined;

  constructor({ seed = 1, overloadRate = 0.005, searchErrorRate = 0.01 }: ProviderOptions = {}) {
    this.#options = { seed, overloadRate, searchErrorRate };
  }

  /** Resolves with the base URL, on a free port. */
  async listen(): Promise<string> {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    const address = this.#server.address();
    return `http://127.0.0.1:${typeof address === "object" ? address?.port : ""}`;
  }

  async close(): Promise<void> {
    await once(this.#server.close(), "close");
  }

  async #handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const body = object(parse(await readText(request)));
    if (request.method !== "POST" || request.url?.split("?")[0] !== "/v1/messages") {
      return refuse(response, 404, "not_found_error", "Only POST /v1/messages is simulated.");
    }
    const turn = currentTurn(objects(body.messages));
    if (!turn) return refuse(response, 400, "invalid_request_error", "messages: expected a message from the user.");

    const random = new Random(this.#options.seed, string(object(body.metadata).user_id) ?? "", turn.text, turn.replies);
    const isRetry = Number(request.headers["x-stainless-retry-count"]) > 0;
    if (random.chance(this.#options.overloadRate) && !isRetry) {
      return refuse(response.setHeader("retry-after-ms", 1), 529, "overloaded_error", "Overloaded");
    }

    const message = this.#answer(body, tasksOf(turn.text)[turn.replies], random);
    if (body.stream !== true) return send(response, 200, message);
    response.writeHead(200, { "content-type": "text/event-stream" }).end(toEvents(message).join(""));
  }

  #answer(body: Json, task: string | undefined, random: Random): Message {
    const tools = objects(body.tools);
    const own = tools.filter((tool) => tool.input_schema !== undefined);
    const atHand = own.filter((tool) => tool.defer_loading !== true).map(definitionOf);
    const search = (query: string): Search => {
      if (random.chance(this.#options.searchErrorRate)) return { query };
      const index = this.#indexOf(own.filter((tool) => tool.defer_loading === true));
      return { query, found: index.search(query, SEARCH_LIMIT).map(({ item }) => item) };
    };
    const canSearch = tools.some((tool) => tool.name === SEARCH_TOOL.name);
    const decision =
      task === undefined
        ? { searches: [], text: "Done." }
        : decide({ task, atHand, random, ...(canSearch && { search }) });
    return toMessage(decision, string(body.model) ?? "", [body.system, atHand, body.messages]);
  }

  #indexOf(deferred: Json[]): Bm25<Definition> {
    const tools = JSON.stringify(deferred);
    if (this.#latest?.tools !== tools) {
      this.#latest = { tools, index: new Bm25(deferred.map(definitionOf), searchableText) };
    }
    return this.#latest.index;
  }
}

/** The user's latest words, and how many times the model has replied since. */
function currentTurn(messages: Json[]): { text: string; replies: number } | undefined {
  const start = messages.findLastIndex(({ role, content }) => role === "user" && textOf(content) !== "");
  if (start < 0) return undefined;
  const replies = messages.slice(start).filter(({ role }) => role === "assistant").length;
  return { text: textOf(messages[start]?.content), replies };
}

function definitionOf({ name, description, input_schema }: Json): Definition {
  return { name: string(name) ?? "", description: string(description) ?? "", input_schema: object(input_schema) };
}

function send(response: ServerResponse, status: number, body: Json): void {
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
}

function refuse(response: ServerResponse, status: number, type: string, message: string): void {
  send(response, status, { type: "error", error: { type, message } });
}
