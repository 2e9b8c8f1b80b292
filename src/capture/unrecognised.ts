import { setImmediate } from "node:timers";
import { isArrayBuffer, isArrayBufferView } from "node:util/types";
import { array, isObject, type Json, object, parse } from "../providers/json.js";
import type { Health } from "../support/health.js";
import { isJudgeCall } from "../support/judge-mark.js";
import { pathOf, shapeOf } from "./path-shape.js";

/** These take a model and messages too, and choose no tool. */
const OTHER_WORK =
  /count[-_]?tokens|input_tokens|tokeni[sz]e|batch|embed|rerank|moderation|cachedContents|\/(?:images|audio|videos|files|uploads|fine_tuning|assistants|evals|realtime|traces|logs|ingestion)(?:\/|$)|\/(?:cancel|compact)$/i;
/** Enough by itself, where the body cannot be read. */
const MODEL_PATH = /\/v\d\w*\/(?:chat|completions?|complete|generate)$|:\w*generate\w*$|\/language-model$/i;
/** Worth the copy of a `Request`'s body. */
const LIKELY_PATH = /chat|complet|generat|message|model|llm|infer|predict|invo[ck]|converse|\bai\b/i;

const CONVERSATIONS = ["messages", "contents", "input", "chat_history"];
const SETTING = /^(?:max_?(?:\w+_?)?tokens(?:_to_sample)?|tool_?(?:choice|config)|(?:generation|inference)_?config)$/i;
const HINT = /"(?:model|modelId|model_id|messages|contents|prompt|role|tools|max_?tokens)"\s*:/i;
/** Only this much of each end of a body is looked at on the app's time. */
const GLANCE = 2048;
const MAX_BODY = 16_000_000;
/** A verdict on a body that is dearer to read than this stands for its path, until the minute is out. */
const CHEAP_BODY = 32_000;
const VERDICT_MS = 60_000;
const MAX_VERDICTS = 200;

const verdicts = new WeakMap<Health, Map<string, boolean>>();

/** Tells of a POST that no reader takes, if it looks like a model call. The body is never consumed. */
export function noteUnrecognised(url: string, body: unknown, health: Health): void {
  const path = pathOf(url);
  if (OTHER_WORK.test(path)) return;
  const readable = typeof body === "string" || isArrayBufferView(body) || isArrayBuffer(body);
  if (readable && !mayBeModelCall(body)) return;

  const known = verdicts.get(health) ?? new Map<string, boolean>();
  verdicts.set(health, known);
  const key = `${Math.floor(performance.now() / VERDICT_MS)} ${path}`;
  const judge = (text: unknown): void => {
    if (isJudgeCall(text)) return;
    const dear = typeof text !== "string" || text.length > CHEAP_BODY;
    const read = (): boolean => (typeof text === "string" ? isModelCall(text, path) : MODEL_PATH.test(path));
    const verdict = (dear ? known.get(key) : undefined) ?? read();
    if (known.size >= MAX_VERDICTS) known.clear();
    if (dear && typeof text === "string") known.set(key, verdict);
    if (verdict) health.unread(shapeOf(path));
  };
  if (known.has(key) && (!readable || sizeOf(body) > CHEAP_BODY)) judge(undefined);
  else if (readable) setImmediate(() => judge(decoded(body, 0, MAX_BODY))).unref();
  else void copyOf(body, path).then(judge, () => undefined);
}

function sizeOf(body: Readable): number {
  return typeof body === "string" ? body.length : body.byteLength;
}

type Readable = string | ArrayBufferView | ArrayBufferLike;

function decoded(body: Readable, start: number, end?: number): string {
  if (typeof body === "string") return body.slice(start, end);
  // A buffer that the app has since transferred has no length, and cannot be viewed.
  if (body.byteLength === 0) return "";
  const bytes = "buffer" in body ? new Uint8Array(body.buffer, body.byteOffset, body.byteLength) : new Uint8Array(body);
  return new TextDecoder().decode(bytes.subarray(start, end));
}

function mayBeModelCall(body: Readable): boolean {
  const head = decoded(body, 0, GLANCE);
  return /^\s*\{/.test(head) && (HINT.test(head) || HINT.test(decoded(body, -GLANCE)));
}

/** The app's other uploads are not copied, nor is a stream, which can be read only once. */
async function copyOf(body: unknown, path: string): Promise<unknown> {
  if (body instanceof Promise) return body;
  if (!LIKELY_PATH.test(path)) return undefined;
  if (body instanceof Blob) return body.slice(0, MAX_BODY).text();
  if (!(body instanceof Request) || body.bodyUsed) return undefined;
  return /^(?:application\/json|text\/plain)\s*(?:;|$)/i.test(body.headers.get("content-type") ?? "")
    ? body.clone().text()
    : undefined;
}

/** It takes a conversation, and besides that a model, a limit on its output, or a path that only models have. */
function isModelCall(text: string, path: string): boolean {
  const outer = object(HINT.test(text) ? parse(text) : undefined);
  const named = [outer.model, outer.modelId, outer.model_id].some((value) => typeof value === "string");
  // Some gateways wrap the provider's own request in an envelope that names the model.
  const bodies = [outer, ...(named ? [outer.input, outer.request, outer.body].filter(isObject) : [])];
  const tuned = (body: Json): boolean => Object.keys(body).some((key) => SETTING.test(key));
  const vouched = MODEL_PATH.test(path);
  return bodies.some((body) =>
    hasConversation(body)
      ? named || vouched || tuned(body) || array(body.tools).some(isObject)
      : hasPrompt(body) && (vouched || tuned(body) || (named && ("stream" in body || "tools" in body))),
  );
}

function hasConversation(body: Json): boolean {
  const entries = [...CONVERSATIONS, "prompt"].flatMap((key) => array(body[key]));
  return entries.some((entry) => isObject(entry) && ("role" in entry || "parts" in entry));
}

function hasPrompt({ prompt, input, inputs, message }: Json): boolean {
  return [prompt, input, inputs, message].some((value) => typeof value === "string");
}
