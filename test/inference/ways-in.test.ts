import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { query } from "@anthropic-ai/claude-agent-sdk";
import { describe, expect, it, onTestFinished } from "vitest";
import { mcpServer, sandbox } from "../claude-code/harness.js";
import { importingSight } from "../claude-code/helpers.js";
import { say, scriptedModel, search, use } from "../claude-code/model.js";
import { eventually, newProxy } from "../proxy/helpers.js";
import { run } from "../support/command.js";
import { newSight } from "../support/sight.js";
import { storedText } from "../support/stored-text.js";
import { tempFolder } from "../support/stores.js";
import { EMAIL, FORMATS, pairsOf, playAll, REDIRECTED, SLACK, turnsOf, WITH_QUESTION } from "./formats.js";

const INFERRED = { source: "inferred", expected: [SLACK] };
const labelsIn = async (sight) => (await turnsOf(sight)).map(({ label }) => label);

describe.each(Object.entries(FORMATS))("%s", (_, format) => {
  it.each([
    ["at once", REDIRECTED, [INFERRED, undefined]],
    ["after a question", WITH_QUESTION, [INFERRED, undefined, undefined]],
  ])("labels a turn when the agent changes tool %s", async (_, turns, labels) => {
    const sight = newSight();
    await playAll(sight, pairsOf(format, turns));
    expect(await labelsIn(sight)).toMatchObject(labels);
  });
});

it("labels a turn that another process recorded, under history that the provider holds", async () => {
  const store = join(tempFolder(), "toolsight.db");
  const pairs = pairsOf(FORMATS["Responses, by previous id"], REDIRECTED);
  await playAll(newSight({ store }), pairs.slice(0, 2));
  const sight = newSight({ store });
  await playAll(sight, pairs.slice(2));
  expect(await labelsIn(sight)).toMatchObject([INFERRED, undefined]);
});

it("labels a turn that went through the proxy", async () => {
  const pairs = pairsOf(FORMATS["Chat Completions"], REDIRECTED);
  const replies = pairs.map(({ response }) => JSON.stringify(response));
  const upstream = createServer((request, response) => request.resume().on("end", () => response.end(replies.shift())));
  await once(upstream.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void upstream.close());
  const { url, sight } = await newProxy(`http://127.0.0.1:${upstream.address().port}`);
  for (const { request } of pairs) {
    await (await fetch(`${url}/v1/chat/completions`, { method: "POST", body: JSON.stringify(request) })).text();
  }
  await eventually(async () => expect(await labelsIn(sight)).toMatchObject([INFERRED, undefined]));
});

it("keeps no word of a message but those of the tools' names", async () => {
  const folder = tempFolder();
  const sight = newSight({ store: join(folder, "toolsight.db") });
  await playAll(sight, pairsOf(FORMATS["Anthropic Messages"], REDIRECTED));
  await sight.close();
  const bytes = await storedText(join(folder, "toolsight.db"));
  expect(bytes.match(/"named":\["slack"\]/)).not.toBeNull();
  expect(bytes.match(/zeppelin|quentin|meant/i)).toBeNull();
});

it.each([
  [[], [INFERRED, undefined]],
  [["--skip-inference"], [undefined, undefined]],
])("imports a log with the flags %j", async (flags, labels) => {
  const [log, store] = ["log.jsonl", "toolsight.db"].map((name) => join(tempFolder(), name));
  const pairs = pairsOf(FORMATS["Responses, by previous id"], REDIRECTED);
  const lines = pairs.map((pair, index) => JSON.stringify({ ...pair, timestamp: `2026-03-01T10:00:0${index}Z` }));
  writeFileSync(log, lines.join("\n"));
  expect(await run(["import", log, "--store", store, ...flags])).toMatchObject({ code: 0 });
  expect(await labelsIn(newSight({ store }))).toMatchObject(labels);
});

describe("Claude Code", () => {
  const [email, slack] = [EMAIL, SLACK].map((name) => `mcp__work__${name}`);
  const expected = [{ source: "inferred", expected: [slack], evidence: { rejected: ["email"] } }, undefined];
  const scripts = {
    "Tell the team": [[search("email")], [use(email)], [say("Sent.")]],
    "Slack, not email": [[search("slack")], [use(slack)], [say("Posted.")]],
  };

  it("labels a turn of a transcript", async () => {
    const entries = [email, slack].flatMap((name, index) => {
      const call = use(name);
      return [
        ["user", { content: Object.keys(scripts)[index] }],
        ["assistant", { id: `msg_${call.id}`, model: "m", content: [call] }],
        ["user", { content: [{ type: "tool_result", tool_use_id: call.id, content: "ok" }] }],
      ];
    });
    const sight = importingSight();
    await sight.load(
      entries.map(([type, message], index) => ({
        type,
        message,
        uuid: `u${index}`,
        parentUuid: index === 0 ? null : `u${index - 1}`,
        sessionId: "s1",
        timestamp: `2026-03-01T10:00:0${index}Z`,
      })),
    );
    expect(await labelsIn(sight)).toMatchObject(expected);
  });

  it("labels a turn of the real Agent SDK from the query that resumes it", async () => {
    const mock = await scriptedModel(scripts);
    const box = sandbox(mock.url);
    onTestFinished(() => {
      mock.close();
      box.remove();
    });
    const sight = newSight();
    let resume;
    for (const prompt of Object.keys(scripts)) {
      const work = mcpServer("work", { [EMAIL]: "Sends an email", [SLACK]: "Posts to slack" });
      const options = box.options({ mcpServers: { work }, resume });
      for await (const message of sight.wrap(query)({ prompt, options })) resume = message.session_id;
    }
    expect(await labelsIn(sight)).toMatchObject(expected);
  }, 120_000);
});
