import { isObject, type Json, object, objects, parse, string, stringify, textOf } from "../json.js";
import type { Assembler } from "../reader.js";
import { deltaJoiner, INTEGER, TEXT } from "./delta.js";

const FIELD = `"(?:id|object|created|model|service_tier|system_fingerprint)":(?:"${TEXT}"|${INTEGER}|null),`;

export const joinDeltas = deltaJoiner(
  (same) => `data: {${same(`(?:${FIELD}){0,6}`)}"choices":\\[{"index":0,"delta":{"content":"`,
  `"},(?:"logprobs":null,)?"finish_reason":null}](?:,"usage":null)?(?:,"obfuscation":"${TEXT}")?}`,
);

interface Fragments {
  id?: string;
  name?: string;
  arguments: string;
  input?: string;
}

export function assemble(): Assembler {
  const head: Json = {};
  const calls: Fragments[] = [];
  const open = new Map<unknown, Fragments>();
  let content = "";
  let finish_reason: string | undefined;

  const addFragment = (fragment: Json): void => {
    const id = string(fragment.id);
    const { name, arguments: json, input } = object(fragment.function ?? fragment.custom);
    let call = open.get(fragment.index);
    // Some hosts give every call the same index, or none; a new id with a name then starts the next call.
    if (!call || (id !== undefined && id !== call.id && string(name) !== undefined && call.name !== undefined)) {
      call = { arguments: "" };
      calls.push(call);
      open.set(fragment.index, call);
    }
    call.id ??= id;
    call.name ??= string(name);
    call.arguments += (isObject(json) ? stringify(json) : string(json)) ?? "";
    if (typeof input === "string") call.input = (call.input ?? "") + input;
  };

  return {
    add(_name, data) {
      if (data.trim() === "[DONE]") {
        finish_reason ??= "stop";
        return true;
      }
      const chunk = object(parse(data));
      for (const key of ["id", "model", "created", "error"]) head[key] ||= chunk[key];
      head.usage = chunk.usage ?? head.usage;
      const choice = objects(chunk.choices).find(({ index }) => !index) ?? {};
      const delta = object(choice.delta);
      content += textOf(delta.content);
      objects(delta.tool_calls).forEach(addFragment);
      finish_reason ??= string(choice.finish_reason);
      return Boolean(head.error);
    },
    body() {
      const tool_calls = calls.map(({ id, ...rest }) => ({ id, function: rest }));
      return { ...head, choices: [{ message: { content, tool_calls }, finish_reason }], unfinished: !finish_reason };
    },
  };
}
