import { mcpToolOf, nameOf } from "../providers/identity.js";
import { isObject, type Json, object, objects, parse, string, stringify, textOf } from "../providers/json.js";
import { copyOf } from "../providers/json-text.js";
import type { ReportedCall } from "../providers/reported.js";
import type { RecorderParts } from "./recorder.js";

/** More than any search returns, and little enough to hold until the next model call. */
const SEARCH_CHARACTERS = 200_000;
const MAX_SEARCHES = 100;
const RESULT_CHARACTERS = 2001;
const ARGUMENT_CHARACTERS = 4000;

/** A client of the MCP SDK, by the members that wrapping needs. */
export interface McpClient {
  callTool(...args: never[]): unknown;
  listTools(...args: never[]): unknown;
}

export function isMcpClient(client: unknown): client is McpClient {
  return isObject(client) && typeof client.callTool === "function" && typeof client.listTools === "function";
}

type Method = (...args: unknown[]) => unknown;

/** The clients that each toolsight has wrapped. */
const wrapped = new WeakMap<RecorderParts, WeakSet<object>>();

/**
 * A connection cannot be copied, so the client itself is changed: its own listing after a server's notice of a change
 * is then seen too. Nothing is ever sent that the app did not send.
 */
export function wrapMcpClient<C extends McpClient>(client: C, parts: RecorderParts, given?: string): C {
  const known = wrapped.get(parts) ?? new WeakSet();
  if (known.has(client)) return client;
  wrapped.set(parts, known.add(client));
  const { interpreter, reports, backlog, scopes, health, clock } = parts;
  const { memory } = interpreter;
  memory.seesIntoCode = true;

  const guard = <T>(work: () => T): T | undefined => {
    try {
      return work();
    } catch (error) {
      health.warn("mcp", "a call of an MCP client could not be read", error);
      return undefined;
    }
  };
  const server = (): string => nameOf(given ?? object(callOn(client, "getServerVersion")).name) ?? "mcp";
  /** `begin` sees the parameters, and returns what sees the result, or `undefined` for an error. */
  const watch = (name: keyof McpClient, begin: (params: Json) => (result: Json | undefined) => void): void => {
    const original: McpClient[typeof name] = client[name];
    const value: Method = function (this: unknown, ...args) {
      const end = guard(() => begin(object(args[0])));
      const pending: unknown = Reflect.apply(original, this, args);
      if (!end || !(pending instanceof Promise)) return pending;
      // A new promise, so that a rejection which the app ignores is still reported as unhandled.
      return pending.then(
        (result: unknown) => (guard(() => end(object(result))), result),
        (error: unknown) => (guard(() => end(undefined)), Promise.reject(error)),
      );
    };
    Object.defineProperty(client, name, { value, configurable: true, writable: true });
  };

  let pages: { tools: Json[]; next?: string } = { tools: [] };
  watch("listTools", ({ cursor }) => (result) => {
    if (!result || (cursor !== undefined && cursor !== pages.next)) return;
    // Copied, since apps rename tools and edit schemas in place.
    const page = objects(result.tools).map(({ name, description, inputSchema }) => ({
      name,
      description,
      inputSchema,
    }));
    const tools = [...(cursor === undefined ? [] : pages.tools), ...objects(parse(stringify(page) ?? ""))];
    const [name, next] = [server(), string(result.nextCursor)];
    pages = { tools: next === undefined ? [] : tools, next };
    if (next === undefined) backlog.add(() => guard(() => memory.catalogue.setServer(name, tools)));
  });

  const searches: ReportedCall[] = [];
  watch("callTool", ({ name, arguments: input }) => {
    const json = stringify(input ?? {}) ?? "{}";
    const tool = mcpToolOf(name, server());
    const call: ReportedCall = {
      type: "call",
      tool,
      input: json.length > ARGUMENT_CHARACTERS ? undefined : parse(json),
    };
    const [scope, position] = [scopes.current, clock()];
    backlog.add(() => guard(() => reports.add(call, scope, position)));
    return (result) => {
      const inner = memory.gateways.has(tool) ? memory.gateways.unwrap(tool, call.input)?.tool : undefined;
      const limit = memory.searchTools.has(inner ?? tool) ? SEARCH_CHARACTERS : RESULT_CHARACTERS;
      call.result = result ? outcomeOf(result, limit) : { error: "error" };
      if (limit === SEARCH_CHARACTERS) searches.push(call);
      const oldest = searches.length > MAX_SEARCHES ? searches.shift() : undefined;
      if (oldest) oldest.result = undefined;
    };
  });
  return client;
}

function callOn(client: object, name: string): unknown {
  const method: unknown = Reflect.get(client, name);
  return typeof method === "function" ? Reflect.apply(method, client, []) : undefined;
}

/** Only a search's result is read. Of any other, it matters only whether it is empty or an error. */
function outcomeOf({ content, structuredContent, isError }: Json, limit: number): ReportedCall["result"] {
  const text = textOf(content) || (stringify(structuredContent) ?? (objects(content).length > 0 ? "media" : ""));
  return { content: copyOf(text.slice(0, limit)), error: isError === true ? "error" : undefined };
}
