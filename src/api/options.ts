import { resolve } from "node:path";
import type { QueueLimits } from "../capture/queue.js";
import type { SpoolSettings } from "../capture/spool/spooler.js";
import { nameOf } from "../providers/identity.js";
import { isObject } from "../providers/json.js";
import type { CallTool, SearchTool } from "../providers/roles.js";
import { DEFAULT_STORE, IN_MEMORY, locateAny } from "../store/location.js";
import { InvalidInputError } from "../support/errors.js";
import { periodsOf, type Retention } from "../support/retention.js";
import { weaknessOf } from "../support/token.js";
import type { HostRegistry } from "../telemetry/prometheus.js";

export interface Options {
  /** Names the agent in reports and metrics. Default: `"default"`. */
  agent?: string;
  /** A SQLite file's path, `":memory:"`, a `postgres://` URL or a collector's `http(s)://` address. Default: `"toolsight.db"`. */
  store?: string;
  /** One of the collector's tokens: its write token, to record and correct. It also signs `correctionToken()`. */
  token?: string;
  /** Keeps message, query and argument text, after redaction. No rate needs it. Default: `false`. */
  captureText?: boolean;
  /** Runs on each piece of kept text, after keys, e-mail addresses and card numbers are removed. */
  redact?: (text: string) => string;
  /** Labels a turn when the next message turns the agent to another tool. It needs no `captureText`. Default: `true`. */
  inferLabels?: boolean;
  /** The app's own search tools, besides those recognised: a name, or a name with a hook that reads the results. */
  searchTools?: readonly (string | SearchTool)[];
  /** Gateways such as `call_tool({ name })`, besides those recognised: a name, or a name with a hook. */
  callTools?: readonly (string | CallTool)[];
  /** The app's own tools that run the model's programs. */
  codeTools?: readonly string[];
  /** Every tool that the agent can reach, where the requests do not carry them all: names or definitions. */
  catalogue?: readonly (string | object)[];
  /** The host's prom-client registry, to add our metrics to. Default: one of our own. */
  registry?: HostRegistry;
  /** How much may wait for the store. Default: 20,000 exchanges and 64 MB. */
  queue?: Partial<QueueLimits>;
  /** A folder where exchanges wait while the store fails, and outlive the process. Default: none; 256 MB at most. */
  spool?: string | { folder: string; maxBytes?: number };
  /** How long text, turns and rollups are kept, as in `{ text: "7d", turns: "90d" }`. Default: for good. */
  retention?: Retention;
  /** Called once for each kind of trouble. Default: `console.warn`. */
  onWarning?: (message: string) => void;
}

export interface Settings extends Options {
  agent: string;
  store: string;
  captureText: boolean;
  searchTools: readonly (string | SearchTool)[];
  queue: QueueLimits;
  spool?: SpoolSettings;
  onWarning: (message: string) => void;
}

const isText = (value: unknown): boolean => typeof value === "string" && value.trim() !== "";
const isFunction = (value: unknown): boolean => typeof value === "function";
const isTool = (value: unknown): boolean =>
  isText(value) ||
  (isObject(value) &&
    (isText(value.name) || isText(value.type) || "toolSpec" in value || "functionDeclarations" in value));
const namesOrHooks =
  (hook: string) =>
  (value: unknown): boolean =>
    Array.isArray(value) &&
    value.every((each) => isText(each) || (isObject(each) && isText(each.name) && isFunction(each[hook])));
const isLimit = ([key, value]: [string, unknown]): boolean =>
  (key === "maxExchanges" || key === "maxBytes") && (value === undefined || (typeof value === "number" && value >= 1));
const isSpool = (value: unknown): boolean =>
  isObject(value) &&
  isText(value.folder) &&
  Object.entries(value).every((entry) => entry[0] === "folder" || (entry[0] === "maxBytes" && isLimit(entry)));

/** Checked by hand, because loading zod would triple the time that importing the library takes. */
const RULES: Record<keyof Options, [test: (value: unknown) => boolean, expected: string]> = {
  agent: [isText, "a name"],
  store: [isText, 'a path, ":memory:" or a postgres:// URL, or the address of a collector'],
  token: [
    (value) => typeof value === "string" && weaknessOf(value.trim()) === undefined,
    "one of the collector's tokens, of 32 or more random letters and digits",
  ],
  captureText: [(value) => typeof value === "boolean", "true or false"],
  redact: [isFunction, "a function"],
  inferLabels: [(value) => typeof value === "boolean", "true or false"],
  searchTools: [namesOrHooks("results"), "a list of names, or of { name, results(output) }"],
  callTools: [namesOrHooks("tool"), "a list of names, or of { name, tool(input) }"],
  codeTools: [(value) => Array.isArray(value) && value.every(isText), "a list of names"],
  catalogue: [(value) => Array.isArray(value) && value.every(isTool), "a list of tool names or definitions"],
  registry: [(value) => isObject(value) && isFunction(value.registerMetric), "a prom-client Registry"],
  queue: [
    (value) => isObject(value) && Object.entries(value).every(isLimit),
    "{ maxExchanges, maxBytes }, each 1 or more",
  ],
  spool: [(value) => isText(value) || isSpool(value), "a folder's path, or { folder, maxBytes }"],
  retention: [(value) => isObject(periodsOf(value)), "times such as 30d"],
  onWarning: [isFunction, "a function"],
};

export function settingsOf(options: Options): Settings {
  const given: unknown = options;
  if (!isObject(given)) throw new InvalidInputError("invalid options: expected an object");
  const rules = new Map(Object.entries(RULES));
  for (const [key, value] of Object.entries(given)) {
    const rule = rules.get(key);
    if (!rule) throw new InvalidInputError(`unknown option ${key}; the options are ${[...rules.keys()].join(", ")}`);
    if (value !== undefined && !rule[0](value))
      throw new InvalidInputError(`invalid option ${key}: expected ${rule[1]}`);
  }
  return {
    ...options,
    agent: nameOf(options.agent?.trim()) ?? "default",
    store: locateAny(options.store ?? DEFAULT_STORE),
    token: options.token?.trim(),
    captureText: options.captureText ?? false,
    searchTools: options.searchTools ?? [],
    queue: { maxExchanges: options.queue?.maxExchanges ?? 20_000, maxBytes: options.queue?.maxBytes ?? 64_000_000 },
    retention: options.retention && { ...options.retention },
    spool: spoolOf(options),
    onWarning: options.onWarning ?? ((message) => console.warn(message)),
  };
}

function spoolOf({ spool, store }: Options): SpoolSettings | undefined {
  if (spool === undefined) return undefined;
  if (store === IN_MEMORY)
    throw new InvalidInputError("invalid option spool: a store in memory would empty it for good");
  const { folder, maxBytes = 256_000_000 } = typeof spool === "string" ? { folder: spool } : spool;
  return { folder: resolve(folder), maxBytes };
}
