import { sum } from "../measure/collections.js";
import { count, type Json, object, objects, string, textOf } from "../providers/json.js";
import { excerpt } from "../support/cut.js";
import { InvalidInputError, messageOf } from "../support/errors.js";
import { redact } from "../support/redact.js";
import type { JudgeCall, JudgeOptions } from "./types.js";

const CAUSE_CHARACTERS = 300;
/** Keys of shapes that `redact` does not know: in a URL's query, or any long run of letters and digits. */
const KEY_LIKE = /(?<=[?&][\w-]{1,40}=)[^\s&"']+|\b(?=[A-Za-z_]{0,200}\d)\w{20,}/g;

export interface Reply {
  text: string;
  /** In and out, where the model's host says. */
  tokens?: number;
  /** It reached the limit on its tokens. */
  cutOff?: boolean;
}

export interface Model {
  /** One call, never retried. */
  ask: (prompt: string, call: JudgeCall) => Promise<Reply>;
  /** An error in one line, with no key. */
  explain: (error: unknown) => string;
}

export function modelOf({ client, model }: Pick<JudgeOptions, "client" | "model">): Model {
  const explain = explainerOf(client);
  if (typeof client === "function")
    return { explain, ask: async (prompt, call) => replyOf(await client(prompt, call)) };

  const [anthropic, openai] = [object(client).messages, object(object(client).chat).completions].map(creatorOf);
  const create = anthropic ?? openai;
  if (!create) {
    throw new InvalidInputError(
      "invalid judge options: client: expected a client of @anthropic-ai/sdk or openai, or a function from a prompt to text",
    );
  }
  if (!model) throw new InvalidInputError("invalid judge options: model: an SDK client needs the name of a model");
  const [limit, read] = anthropic ? ["max_tokens", messageReply] : ["max_completion_tokens", completionReply];
  return {
    explain,
    async ask(content, { signal, maxTokens }) {
      const body = { model, [limit]: maxTokens, messages: [{ role: "user", content }] };
      // The SDK's own retries would spend unseen.
      return read(object(await create(body, { signal, maxRetries: 0 })));
    },
  };
}

export function explainerOf(client: unknown): Model["explain"] {
  const keys = [object(client).apiKey, object(client).authToken].flatMap((key) => string(key) ?? []);
  return (error) => causeOf(error, keys);
}

/** The `create` method of a resource of either SDK. */
export function creatorOf(resource: unknown): ((body: Json, options: Json) => unknown) | undefined {
  const { create } = object(resource);
  return typeof create === "function" ? (...given) => Reflect.apply(create, resource, given) : undefined;
}

function replyOf(given: unknown): Reply {
  if (typeof given === "string") return { text: given };
  const { text, tokens } = object(given);
  if (typeof text === "string") return { text, tokens: count(tokens) || undefined };
  throw new InvalidInputError("the function returned neither text nor { text, tokens }");
}

function messageReply({ content, usage, stop_reason }: Json): Reply {
  const kinds = ["input_tokens", "output_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"];
  const tokens = sum(kinds.map((kind) => count(object(usage)[kind])));
  return { text: textOf(content), tokens: tokens || undefined, cutOff: stop_reason === "max_tokens" };
}

function completionReply({ choices, usage }: Json): Reply {
  const { message, finish_reason } = object(objects(choices)[0]);
  const { prompt_tokens, completion_tokens, total_tokens } = object(usage);
  // Some hosts count a model's thinking only in the total.
  const tokens = Math.max(count(prompt_tokens) + count(completion_tokens), count(total_tokens));
  return { text: textOf(object(message).content), tokens: tokens || undefined, cutOff: finish_reason === "length" };
}

function causeOf(error: unknown, keys: string[]): string {
  // The SDKs say only "Connection error.", and keep the reason two causes down.
  const { cause } = object(error);
  const root = object(cause).cause ?? cause;
  let text = root === undefined ? messageOf(error) : `${messageOf(error)} (${messageOf(root)})`;
  // A local server's key is often a stand-in such as "x", which is in every other word.
  for (const key of keys) if (key.length >= 6) text = text.replaceAll(key, "[key]");
  return excerpt(redact(text).replace(KEY_LIKE, "[key]"), CAUSE_CHARACTERS);
}
