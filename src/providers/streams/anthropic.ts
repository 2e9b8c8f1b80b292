import { isObject, type Json, object, objects, parse, string } from "../json.js";
import type { Assembler } from "../reader.js";
import { deltaJoiner, INTEGER } from "./delta.js";

const KINDS = 'text_delta","text|input_json_delta","partial_json|thinking_delta","thinking';

export const joinDeltas = deltaJoiner(
  (same) =>
    `event: content_block_delta\ndata: {"type":"content_block_delta","index":${same(INTEGER)},` +
    `"delta":{"type":"${same(KINDS)}":"`,
  // The provider pads its events with spaces.
  '"} *} *',
);

export function assemble(): Assembler {
  let message: Json = {};
  let usage: Json = {};
  let stopped = false;
  // A fallback block may reuse the index of a block that was cut off, so an index names only the open block.
  const open = new Map<unknown, { block: Json; json: string }>();
  let content: Json[] = [];

  const extend = (index: unknown, delta: Json): void => {
    const current = open.get(index);
    if (!current) return;
    const { block } = current;
    if (delta.type === "input_json_delta") current.json += string(delta.partial_json) ?? "";
    else if (delta.type === "text_delta" && string(delta.text))
      block.text = (string(block.text) ?? "") + string(delta.text);
    else if (delta.type === "compaction_delta") Object.assign(block, delta, { type: block.type });
  };
  const close = (index: unknown, incomplete: boolean): void => {
    const current = open.get(index);
    open.delete(index);
    if (incomplete) content = content.filter((block) => block !== current?.block);
    else if (current?.json) current.block.input = parse(current.json);
  };

  return {
    add(_name, data) {
      const event = object(parse(data));
      switch (event.type) {
        case "message_start":
          message = object(event.message);
          usage = object(message.usage);
          // With programmatic calling, a whole call can be here and in no other event.
          content = objects(message.content);
          break;
        case "content_block_start":
          if (!isObject(event.content_block)) break;
          content.push(event.content_block);
          open.set(event.index, { block: event.content_block, json: "" });
          break;
        case "content_block_delta":
          extend(event.index, object(event.delta));
          break;
        case "content_block_stop":
          close(event.index, event.incomplete === true);
          break;
        case "message_delta":
          message.stop_reason = object(event.delta).stop_reason ?? message.stop_reason;
          // These are running totals, not increments.
          for (const [key, value] of Object.entries(object(event.usage))) usage[key] = value ?? usage[key];
          break;
        case "error":
          message.type = "error";
          stopped = true;
          break;
        case "message_stop":
          stopped = true;
      }
      return stopped;
    },
    body() {
      for (const index of open.keys()) close(index, false);
      return { ...message, content, usage, unfinished: !stopped && string(message.stop_reason) === undefined };
    },
  };
}
