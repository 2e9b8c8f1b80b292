/** One long session of the real Agent SDK with a simulated model, read from the stream, the disk and the wire. */
import { query } from "@anthropic-ai/claude-agent-sdk";
import { beforeAll, describe, expect, it } from "vitest";
import { isTranscriptLine } from "../../src/providers/claude-code/transcript.ts";
import { recorded } from "../support/mock-provider.ts";
import { newSight } from "../support/sight.ts";
import { mcpServer, sandbox } from "./harness.ts";
import { importingSight, linesOf, outcomeIf, outline, turnsOf } from "./helpers.ts";
import { say, scriptedModel, search, use } from "./model.ts";

const [CREATE, WEATHER, SEND, NOW] = ["cal__create_event", "cal__weather", "mail__send", "cal__now"].map(
  (name) => `mcp__${name}`,
);
const agent = (prompt, run_in_background) =>
  use("Agent", { description: "Help", prompt, subagent_type: "general-purpose", run_in_background });
const SCRIPTS = () => ({
  "Book it": [
    [say("Looking."), search("zebra")],
    [search("calendar")],
    [search(`select:${SEND}`)],
    [use(CREATE), use(SEND)],
    [say("Booked.")],
  ],
  "Once more": [[use(CREATE), use(NOW)], [say("Again.")]],
  "Ask around": [[agent("Check the sky", true), agent("Write a letter", false)], [say("Asked.")]],
  "Check the sky": [[say("Hm."), search("forecast")], [use(WEATHER)], [say("Sunny.")]],
  "Write a letter": [[search("letter")], [say("No tool.")]],
  "After the summary": [[use(CREATE), use("made_up")], [say("So.")]],
  "Mail it": [529, [search("mail")], [say("No mail.")]],
});
const EXPECTED = [
  ["After the summary", "create_event", "made_up"],
  ["Ask around", "Agent", "Agent"],
  ["Book it", "zebra → ", "calendar → create_event", `select:${SEND} → send`, "create_event", "send"],
  ["Check the sky", "forecast → weather", "weather"],
  ["Mail it", "mail → "],
  ["Once more", "create_event", "now"],
  ["Write a letter", "letter → "],
];

const servers = () => ({
  cal: mcpServer(
    "cal",
    { create_event: "Add to the calendar", weather: "The forecast", now: "The time" },
    { now: { alwaysLoad: true } },
  ),
  mail: mcpServer("mail", { send: "Send mail" }),
});

/** Runs the session, and keeps all that passed between the app and the SDK so that each test can replay it. */
async function runSession(model) {
  const mock = await scriptedModel(SCRIPTS());
  const box = sandbox(mock.url);
  const options = box.options({ mcpServers: servers(), model });
  const log = [];
  let wake;
  const until = (test) => new Promise((resolve) => (wake = () => test() && resolve(undefined)));
  // A subagent in the background is over once the model has answered the notice of its end.
  const isOver = ({ task_id }) =>
    mock.requests.some(
      ({ body, message }) =>
        JSON.stringify(body.messages).includes(`<task-id>${task_id}<`) &&
        log.some((seen) => seen.type === "assistant" && seen.message.id === message?.id),
    );
  const idle = () =>
    log.at(-1).type === "result" &&
    log.filter(({ subtype, is_backgrounded }) => subtype === "task_started" && is_backgrounded).every(isOver);
  async function* prompts() {
    for (const content of ["Book it", "Once more", "Ask around", "/compact", "After the summary", "/cost", "Mail it"]) {
      if (content === "Mail it") await running.setMcpServers({ cal: options.mcpServers.cal });
      const message = { type: "user", message: { role: "user", content }, parent_tool_use_id: null };
      log.push({ sent: message });
      const answered = until(idle);
      yield message;
      await answered;
    }
  }
  const running = query({ prompt: prompts() as any, options });
  try {
    for await (const message of running) {
      log.push(message);
      wake();
    }
    return { options, log, requests: mock.requests, files: box.transcripts().map(linesOf) };
  } finally {
    mock.close();
    box.remove();
  }
}

async function replayStream(sight, { options, log }) {
  async function* fake({ prompt }) {
    const prompts = prompt[Symbol.asyncIterator]();
    for (const entry of log) {
      if (entry.sent) await prompts.next();
      else yield entry;
    }
  }
  const prompt = (async function* () {
    yield* log.flatMap(({ sent }) => sent ?? []);
  })();
  for await (const _ of sight.wrap(fake)({ prompt, options }));
}

async function replayWire(sight, { requests }) {
  for (const { body, status, message = {} } of requests) {
    const fetch = sight.fetch(async () => Response.json(message, { status }));
    await (
      await fetch("http://127.0.0.1/v1/messages?beta=true", { method: "POST", body: JSON.stringify(body) })
    ).text();
  }
}

const READERS = {
  stream: replayStream,
  transcripts: (sight, { files }) => sight.load(...files),
  wire: replayWire,
};

// The first gets its reminders in tags in the user's messages, and the second in messages of the system's role.
describe.each(["claude-sonnet-4-5", "claude-opus-5-6"])("a session on %s", (model) => {
  let session;
  beforeAll(async () => {
    session = await runSession(model);
  }, 60_000);

  describe.each(Object.keys(READERS))("from its %s", (source) => {
    const read = async () => {
      const sight = importingSight();
      await READERS[source](sight, session);
      return sight;
    };

    it("has a turn for each prompt and subagent, and none for commands, summaries or notices", async () => {
      const sight = await read();
      const turns = await turnsOf(sight);
      expect(outline(turns).sort(([a], [b]) => a.localeCompare(b))).toEqual(EXPECTED);
      expect(turns.flatMap(({ text, flags }) => flags.map((flag) => `${text}: ${flag}`)).sort()).toEqual([
        "Mail it: abandoned",
        "Write a letter: abandoned",
      ]);
      expect(turns[0].usage).toMatchObject({ input: 500, output: 100 });
      expect(turns[0].searches.map(({ mode }) => mode)).toEqual(["custom", "custom", "name"]);
      expect(sight.warnings).toEqual([]);
    });

    it("knows what was deferred, loaded, forgotten and gone", async () => {
      const sight = await read();
      expect(await outcomeIf(sight, "Book it", [WEATHER])).toBe("not_retrieved");
      expect(await outcomeIf(sight, "Book it", [NOW])).toBe("wrong_pick");
      expect(await outcomeIf(sight, "Once more", [SEND])).toBe("wrong_pick");
      expect(await outcomeIf(sight, "Once more", [WEATHER])).toBe("never_searched");
      expect(await outcomeIf(sight, "Write a letter", [SEND])).toBe("not_retrieved");
      expect(await outcomeIf(sight, "After the summary", [SEND])).toBe("never_searched");
      expect(await outcomeIf(sight, "Mail it", [SEND])).toBe("not_in_catalogue");
      expect((await sight.report()).signals).toMatchObject({ callsNotOffered: 1, callsToUnknownTools: 1 });
    });

    it("changes the catalogue's version only when a server goes", async () => {
      const versions = (await turnsOf(await read())).map(({ catalogue }) => catalogue);
      expect(new Set(versions.slice(0, -1)).size).toBe(1);
      expect(versions.at(-1)).not.toBe(versions[0]);
    });
  });

  it.each(["stream", "transcripts"])("names each subagent's parent, from its %s", async (source) => {
    const sight = importingSight();
    await READERS[source](sight, session);
    const turns = await turnsOf(sight);
    const [starter] = turns.find(({ text }) => text === "Ask around").responseIds;
    expect(turns.flatMap(({ parent }) => parent ?? [])).toEqual([starter, starter]);
  });

  it("counts once when seen live and then imported twice", async () => {
    const [once, thrice] = [importingSight(), importingSight()];
    await once.load(...session.files);
    await replayStream(thrice, session);
    await thrice.flush();
    await thrice.load(...session.files, ...session.files);
    const counts = async (sight) => {
      const { turns, signals } = await sight.report();
      // The stream never gives a subagent's final count of output tokens.
      return { turns, ...signals, tokens: { ...signals.tokens, output: undefined } };
    };
    expect(await counts(thrice)).toEqual(await counts(once));
    expect(await counts(once)).toMatchObject({ turns: 7, failures: { http_529: 1 } });
    expect(session.files.flat().every(isTranscriptLine)).toBe(true);
  });

  it("counts a retried attempt by its cause, and keeps no text unless asked", async () => {
    const sight = newSight();
    await replayStream(sight, session);
    expect(await recorded(sight)).toMatchObject({ failed: { http_529: 1 }, dropped: {} });
    expect(JSON.stringify(await turnsOf(sight))).not.toMatch(/Book it|zebra|Check the sky/);
  });
});
