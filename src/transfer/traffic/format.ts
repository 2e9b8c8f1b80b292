import { nameOf } from "../../providers/identity.js";
import { isObject, type Json, object, objects, parse, string } from "../../providers/json.js";
import { type Route, routeOf, routeOfApi } from "../../providers/readers.js";
import { InvalidInputError } from "../../support/errors.js";
import { quoted } from "../quoted.js";
import type { Body, Call } from "./call.js";

/** It may be a log of something else altogether. */
export class UnknownFormatError extends InvalidInputError {}

/** `undefined` for a request that is no model call. `api` and `model` are what the log says beside the call. */
export function routeFor(call: Call, { api, model }: Json): Route | undefined {
  const { url, request, response } = call;
  const byUrl = url === undefined ? undefined : routeOf(call.method ?? "POST", url);
  if (byUrl || call.unfiltered) return byUrl;

  const answered = apiOfResponse(response);
  // A gateway may have a path of its own, but then only a model's answer shows that a model was called.
  if (url !== undefined && (answered === undefined || (call.method ?? "POST").toUpperCase() !== "POST"))
    return undefined;
  if (answered === undefined && isOtherAnswer(firstObject(response))) return undefined;
  const sent = firstObject(request);
  const route = routeOfApi(string(api) ?? "") ?? routeOfApi(answered ?? apiOfRequest(sent) ?? "");
  if (route) return { ...route, model: nameOf(sent.modelId ?? model) };
  if (string(api)) throw new InvalidInputError(`the api ${quoted(api)} is not known, and the bodies do not show one`);
  throw new UnknownFormatError('its format cannot be told: add the URL, or a field such as "api": "openai.chat"');
}

/** A body, or the first event of a stream. */
function firstObject(body: Body | undefined): Json {
  if (Array.isArray(body)) return typeof body[0] === "string" ? firstObject(body.join("\n")) : object(body[0]);
  if (typeof body !== "string" && !Buffer.isBuffer(body)) return body ?? {};
  const text = body.toString();
  const value = parse(text) ?? parse(/^data:(.*)$/m.exec(text)?.[1] ?? "");
  return object(Array.isArray(value) ? value[0] : value);
}

function apiOfResponse(response: Body | undefined): string | undefined {
  if (Buffer.isBuffer(response) && response[0] === 0) {
    return response.includes("messageStart") ? "bedrock.converse" : "bedrock.invoke";
  }
  const body = firstObject(response);
  const type = string(body.type) ?? "";
  if (type === "message" || type === "message_start" || "stop_reason" in body) return "anthropic.messages";
  if (body.object === "response" || type.startsWith("response.") || Array.isArray(body.output))
    return "openai.responses";
  if (Array.isArray(body.steps) || "interaction" in body) return "gemini.interactions";
  if (Array.isArray(body.choices) && body.object !== "text_completion") return "openai.chat";
  if ("candidates" in body || "usageMetadata" in body) return "gemini.generate";
  return "stopReason" in body || "messageStart" in body ? "bedrock.converse" : undefined;
}

/** Embeddings, lists and token counts, whose requests look like a model call's. */
function isOtherAnswer(body: Json): boolean {
  return (
    body.object === "list" || ["input_tokens", "totalTokens", "embedding", "embeddings"].some((key) => key in body)
  );
}

/** For a call that failed. With no tools, Messages and Chat look alike, and a failure reads the same as either. */
function apiOfRequest(body: Json): string | undefined {
  if ("contents" in body) return "gemini.generate";
  if ("input" in body || "previous_response_id" in body) return "openai.responses";
  if (!Array.isArray(body.messages)) return undefined;
  if (isObject(body.toolConfig) || "inferenceConfig" in body || "modelId" in body) return "bedrock.converse";
  const tools = objects(body.tools);
  const isClaude =
    tools.length > 0 ? !tools.some((tool) => "function" in tool) : string(body.model)?.includes("claude");
  return isClaude ? "anthropic.messages" : "openai.chat";
}
