import { setTimeout as sleep } from "node:timers/promises";
import { array, object, parse, string } from "../../../providers/json.js";
import { cut } from "../../../support/cut.js";
import { InvalidInputError, messageOf } from "../../../support/errors.js";
import { redactKeys } from "../../../support/redact.js";
import { retryAfter } from "../../../support/retry-after.js";
import type { Embedder } from "./embedder.js";

const BATCH = 64;
const ATTEMPTS = 5;
const BACKOFF_MS = 250;
const MAX_WAIT_MS = 60_000;
const TIMEOUT_MS = 120_000;
/** A text this short is not too long for any model. */
const SHORTEST_CUT = 100;
const TOO_LONG = /too (?:long|large|many tokens)|(?:context|input|sequence) length|\d+ tokens|token limit/i;
const OPENAI = "https://api.openai.com";
const KEY_VARIABLE = "TOOLSIGHT_EMBEDDINGS_KEY";

interface Answer {
  /** 0: none came, and `body` says why. */
  status: number;
  body: string;
  /** What Retry-After asks for, in milliseconds. */
  wait?: number;
}

/** OpenAI's own key goes to OpenAI alone. */
export function keyFor(url: URL, env = process.env): string | undefined {
  return env[KEY_VARIABLE]?.trim() || (url.origin === OPENAI && env.OPENAI_API_KEY?.trim()) || undefined;
}

/** An OpenAI-compatible endpoint, by its base URL or in full. */
export function endpointEmbedder(address: string, model: string): Embedder {
  const url = urlOf(address);
  const key = keyFor(url);
  if (key && /[^!-~]/.test(key)) throw new InvalidInputError("the embeddings key has characters that no key has");
  // Without the query, where a secret may be.
  const place = `${url.origin}${url.pathname}`;

  function failure(what: string, said: string): Error {
    let text = redactKeys(said);
    for (const secret of [key, url.search.slice(1)]) if (secret) text = text.replaceAll(secret, "[key]");
    return new Error(`${place} ${what}: ${cut(text.replace(/[\s\p{Cc}]+/gu, " ").trim(), 300) || "(nothing)"}`);
  }

  async function embed(texts: string[]): Promise<number[][]> {
    const { status, body } = await post(url, key, JSON.stringify({ model, input: texts, encoding_format: "float" }));
    if (status >= 200 && status < 300) {
      const vectors = vectorsIn(body, texts.length);
      if (vectors) return vectors;
      throw failure("did not answer with one embedding for each text", body);
    }
    // Limits differ by server, so they are found by halving: first the batch, then the text.
    const tooLong = isTooLong({ status, body });
    if (texts.length > 1 && (tooLong || status === 400 || status === 422)) {
      const half = Math.ceil(texts.length / 2);
      return [...(await embed(texts.slice(0, half))), ...(await embed(texts.slice(half)))];
    }
    const [text = ""] = texts;
    if (tooLong && text.length > SHORTEST_CUT) return embed([text.slice(0, text.length >> 1).toWellFormed()]);
    if (status === 0) throw failure("cannot be reached", body);
    throw failure(
      `answered ${status}${adviceOn(status, key)}`,
      string(object(object(parse(body)).error).message) ?? body,
    );
  }

  return {
    name: `${model} at ${url.host}`,
    identity: `endpoint ${place} ${model}`,
    async *embed(texts) {
      for (let start = 0; start < texts.length; start += BATCH) yield await embed(texts.slice(start, start + BATCH));
    },
    close: async () => undefined,
  };
}

function urlOf(address: string): URL {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new InvalidInputError("--embeddings-url: expected an http(s) URL, such as http://localhost:11434/v1");
  }
  if (url.username || url.password) {
    throw new InvalidInputError(`--embeddings-url: put the key in ${KEY_VARIABLE}, not in the URL`);
  }
  url.pathname = `${url.pathname.replace(/(?:\/embeddings)?\/*$/, "")}/embeddings`;
  return url;
}

function isTooLong({ status, body }: Answer): boolean {
  return status === 413 || ([400, 422, 500].includes(status) && TOO_LONG.test(body));
}

function adviceOn(status: number, key: string | undefined): string {
  if (status === 401 || status === 403) return key ? " (check the key)" : ` (no key was sent: set ${KEY_VARIABLE})`;
  if (status === 404) return " (check the model's name, and that the URL ends as the server expects, often in /v1)";
  return status < 400 ? " (a redirect is not followed: give the final URL)" : "";
}

/** Tries again after a fault that may pass. */
async function post(url: URL, key: string | undefined, body: string): Promise<Answer> {
  for (let attempt = 1; ; attempt++) {
    const answer = await postOnce(url, key, body);
    const mayPass = [0, 408, 429].includes(answer.status) || (answer.status >= 500 && !isTooLong(answer));
    const wait = answer.wait ?? BACKOFF_MS * 2 ** (attempt - 1);
    if (!mayPass || attempt === ATTEMPTS || wait > MAX_WAIT_MS) return answer;
    await sleep(wait);
  }
}

async function postOnce(url: URL, key: string | undefined, body: string): Promise<Answer> {
  try {
    const response = await fetch(url, {
      method: "POST",
      headers: { "content-type": "application/json", ...(key && { authorization: `Bearer ${key}` }) },
      body,
      redirect: "manual",
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    const wait = retryAfter(response.headers.get("retry-after"));
    return { status: response.status, body: await response.text(), wait };
  } catch (error) {
    return { status: 0, body: messageOf(object(error).cause ?? error) };
  }
}

/** In the order of the texts, which need not be that of the answer. */
function vectorsIn(body: string, count: number): number[][] | undefined {
  const items = array(object(parse(body)).data).map(object);
  const byIndex = new Map(items.map(({ index, embedding }, place) => [index ?? place, embedding]));
  const vectors = Array.from({ length: count }, (_, index) => byIndex.get(index));
  return items.length === count && vectors.every(isVector) ? vectors : undefined;
}

function isVector(value: unknown): value is number[] {
  return Array.isArray(value) && value.length > 0 && value.every(Number.isFinite);
}
