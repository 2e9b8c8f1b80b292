/** Simulated Claude Code sessions: the lines are of the real shape, and what they say is made up. */
import { hash } from "node:crypto";

const SERVERS = ["github", "linear", "slack", "calendar", "drive", "sentry", "notion", "postgres"];
const VERBS = ["list", "get", "create", "update", "delete"];
const NOUNS = ["issue", "comment", "file", "user", "event"];
const DEFERRED = SERVERS.flatMap((server) =>
  VERBS.flatMap((verb) => NOUNS.map((noun) => `mcp__${server}__${verb}_${noun}`)),
);
const CORE = ["Read", "Bash", "Edit", "Grep"];
/** Not Latin-1, so that it takes two bytes a character in memory, as most real output does. */
const OUTPUT = '    12→  const total = lines.reduce((sum, line) => sum + line["price"], 0);\n';

export class Session {
  turns = 0;
  modelCalls = 0;
  readonly id: string;
  readonly #tools: string[];
  #seed: number;
  #time: number;
  #count = 0;
  #last: string | null = null;

  constructor(number: number, start: number) {
    this.id = hash("md5", `session ${number}`);
    this.#seed = 1 + number * 7919;
    this.#time = start;
    this.#tools = DEFERRED.filter((_, index) => index !== number % 40);
  }

  /** The lines of one turn: up to 11 rounds of calls, and in one turn of three a search. `image` adds so many bytes. */
  *turn(image = 0) {
    if (this.turns % 30 === 29) yield this.#line("system", { subtype: "compact_boundary" });
    yield { type: "file-history-snapshot", messageId: this.#newId(""), snapshot: {} };
    yield this.#line("user", { message: { role: "user", content: `Please see to task ${this.turns}.` } });
    if (this.turns++ === 0) {
      yield this.#line("attachment", {
        attachment: { type: "deferred_tools_delta", addedNames: this.#tools, removedNames: [] },
      });
    }
    if (this.turns % 3 === 1) {
      const at = this.#below(this.#tools.length - 5);
      const matches = this.#tools.slice(at, at + 5);
      const found = matches.map((tool_name) => ({ type: "tool_reference", tool_name }));
      yield* this.#round("ToolSearch", { query: "issue tracker" }, found, { matches });
      yield* this.#round(matches[0], {}, "done", "done");
    }
    for (let rounds = this.#below(10); rounds > 0; rounds--) {
      const text = OUTPUT.repeat(this.#below(10) === 0 ? this.#below(400) : this.#below(30));
      yield* this.#round(CORE[this.#below(CORE.length)], { file_path: "src/total.ts" }, text, { stdout: text });
    }
    if (image > 0) {
      const data = "iVBO".repeat(image / 8);
      const content = [
        { type: "text", text: OUTPUT },
        { type: "image", source: { type: "base64", data } },
      ];
      yield* this.#round("Read", { file_path: "screen.png" }, content, { file: { base64: data } });
    }
    yield* this.#reply([{ type: "text", text: "That is done." }], "end_turn");
  }

  *#round(name, input, content, toolUseResult) {
    const id = this.#newId("toolu_");
    yield* this.#reply(
      [
        { type: "text", text: "Let me look." },
        { type: "tool_use", id, name, input },
      ],
      "tool_use",
    );
    const message = { role: "user", content: [{ type: "tool_result", tool_use_id: id, content }] };
    yield this.#line("user", { message, toolUseResult });
  }

  *#reply(blocks, stop_reason) {
    this.modelCalls++;
    const usage = { input_tokens: 4, cache_read_input_tokens: 30_000, output_tokens: 80 };
    const head = {
      id: this.#newId("msg_"),
      type: "message",
      role: "assistant",
      model: "simulated",
      stop_reason,
      usage,
    };
    for (const block of blocks) yield this.#line("assistant", { message: { ...head, content: [block] } });
  }

  #line(type, fields) {
    const [parentUuid, uuid] = [this.#last, this.#newId("")];
    const timestamp = new Date((this.#time += 2000)).toISOString();
    this.#last = uuid;
    return { parentUuid, isSidechain: false, cwd: "/app", sessionId: this.id, type, uuid, timestamp, ...fields };
  }

  #newId(prefix: string) {
    return prefix + hash("md5", `${this.id} ${this.#count++}`);
  }

  #below(limit: number) {
    this.#seed = (this.#seed * 48_271) % 2_147_483_647;
    return this.#seed % limit;
  }
}
