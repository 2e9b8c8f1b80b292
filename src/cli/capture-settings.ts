import { readFileSync } from "node:fs";
import type { Command } from "commander";
import type { Options } from "../api/options.js";
import { isObject } from "../providers/json.js";
import { messageOf } from "../support/errors.js";
import { addSwitch, listSetting, setting } from "./settings.js";

/** The library's options for reading traffic, as the commands that record take them. */
export interface CaptureFlags {
  agent?: string;
  captureText?: boolean;
  skipInference?: boolean;
  searchTools?: string[];
  callTools?: string[];
  codeTools?: string[];
  catalogue?: string;
}

export function addCaptureSettings(command: Command): Command {
  command.addOption(setting("--agent <name>", "names the agent in reports and metrics"));
  addSwitch(command, "--capture-text", "keep message, query and argument text, after redaction");
  addSwitch(command, "--skip-inference", "infer no labels from what users say next");
  return command
    .addOption(listSetting("--search-tools <names>", "the agent's own search tools, with commas between"))
    .addOption(listSetting("--call-tools <names>", "its gateways, which call another tool by name"))
    .addOption(listSetting("--code-tools <names>", "its tools that run the model's programs"))
    .addOption(setting("--catalogue <file>", "a JSON list of every tool that the agent can reach, or of their names"));
}

/** An empty variable, as Compose passes on an unset one, counts as none. */
export function captureOptions(flags: CaptureFlags): Options {
  const { agent, captureText, skipInference, searchTools, callTools, codeTools, catalogue } = flags;
  return {
    agent: agent || undefined,
    captureText,
    inferLabels: !skipInference,
    searchTools,
    callTools,
    codeTools,
    catalogue: catalogue ? readCatalogue(catalogue) : undefined,
  };
}

function readCatalogue(file: string): Options["catalogue"] {
  try {
    return toolsIn(JSON.parse(decode(readFileSync(file))));
  } catch (error) {
    // The parser quotes the file, which may be the wrong one and hold keys.
    const place = /position \d+/.exec(messageOf(error));
    const cause = error instanceof SyntaxError ? `it is not JSON${place ? ` at ${place[0]}` : ""}` : messageOf(error);
    throw new Error(`cannot read the catalogue ${file}: ${cause}`, { cause: error });
  }
}

/** PowerShell's `>` writes UTF-16. Either decoder drops a byte order mark. */
function decode(bytes: Uint8Array): string {
  return new TextDecoder(bytes[0] === 0xff && bytes[1] === 0xfe ? "utf-16le" : "utf-8").decode(bytes);
}

/** Takes a bare list, a saved request, or an MCP server's answer to `tools/list`. */
function toolsIn(json: unknown): (string | object)[] {
  if (isObject(json)) return toolsIn(json.tools ?? json.result);
  if (!Array.isArray(json)) throw new Error('expected a list of tools or names, or an object with one as "tools"');
  return json.map((entry: unknown, index) => {
    if (typeof entry === "string" && entry.trim() !== "") return entry;
    if (isObject(entry) && typeof (entry.name ?? entry.type) === "string") return entry;
    throw new Error(`entry ${index + 1} is neither a name nor a tool with one`);
  });
}
