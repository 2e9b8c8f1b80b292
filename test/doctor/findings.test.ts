import { describe, expect, it } from "vitest";
import { diagnose } from "../../src/doctor/diagnose.js";
import { newSight } from "../support/sight.js";
import { STORES } from "../support/stores.js";
import { BM25, conversation, DONE, deferred, play, result, tool, turn, use } from "../support/traffic.js";

const DAY = 86_400_000;
const GOOD = { tools: [BM25, deferred("send"), deferred("draft")], searches: [["send"]], calls: ["send"] };
const many = (count) => Array.from({ length: count }, (_, index) => tool(`tool_${index}`));
const taking = (name, ...keys) =>
  tool(name, { input_schema: { type: "object", properties: Object.fromEntries(keys.map((key) => [key, {}])) } });
const fail = (sight, status = 401) => play(sight, { messages: [] }, "<html>", { status });

async function times(count, work) {
  for (let index = 0; index < count; index++) await work(index);
}

/** A turn that calls each tool in its turn, and gets the answer given. */
async function calling(sight, tools, steps) {
  const chat = conversation(sight, { tools });
  let next = (blocks) => chat.say("Help.", blocks);
  for (const [name, answer, input = { query: "mail" }] of steps) {
    const call = use(name, input);
    await next([call]);
    next = (blocks) => chat.answer([result(call, answer)], blocks);
  }
  await next([DONE]);
}

/** Each run is a process of the app's, with its options. Findings come by code, less the usual lack of labels. */
async function examine(...runs) {
  const store = await STORES[0].create();
  let scope;
  for (const run of runs) {
    const [work, options, given] = [run].flat();
    const sight = newSight({ store, ...options });
    await sight.ready();
    await work(sight);
    await sight.close();
    scope = given;
  }
  const findings = (await diagnose(store, scope)).findings.filter(({ code }) => code !== "no_labels");
  return Object.fromEntries(findings.map(({ code, level, seen, fix }) => [code, `${level}: ${seen} ${fix}`]));
}

const says = (pattern) => expect.stringMatching(pattern);
const good = (sight) => turn(sight, GOOD);

describe("no traffic is told apart:", () => {
  it("an empty store", async () => {
    expect(await examine(() => {})).toEqual({ no_traffic: says(/no model calls.*sight\.wrap.*Proxy.*import/) });
  });

  it("calls that arrive and are not read", async () => {
    const request = {
      method: "POST",
      body: JSON.stringify({ model: "m", messages: [{ role: "user", content: "Hi" }] }),
    };
    const call = (sight) => sight.fetch(async () => Response.json({}))("http://127.0.0.1/generate", request);
    expect(await examine(call)).toEqual({
      no_traffic: says(/do reach toolsight/),
      unrecognised_endpoint: says(/generate/),
    });
  });

  it("another agent's name", async () => {
    expect(await examine([good, { agent: "support" }, { agent: "suport" }])).toEqual({
      no_traffic: says(/those of: support/),
    });
  });

  it("only failures, or only failures now", async () => {
    expect(await examine((sight) => times(3, () => fail(sight)))).toEqual({
      calls_failing: says(/3 of 3 model calls failed \(3 http_401\).*refuses the key/),
    });
    expect(await examine(good, (sight) => times(12, () => fail(sight, 404)))).toEqual({
      calls_failing: says(/latest 12 model calls all failed.*base URL/),
    });
    expect(await examine((sight) => times(12, () => fail(sight)), good)).toEqual({});
  });

  it("replies in another format", async () => {
    expect(await examine(good, (sight) => fail(sight, 200))).toEqual({ unreadable_replies: says(/1 of the latest 3/) });
  });

  it("only probes", async () => {
    expect(await examine((sight) => sight.context({ probe: true }, () => good(sight)))).toEqual({
      only_probes: says(/1 turn.*--probes/),
    });
  });

  it("only partial turns", async () => {
    const unseenStart = (sight) => {
      const [chat, call] = [conversation(sight, { tools: GOOD.tools }), use("send")];
      chat.messages.push({ role: "user", content: "Help." }, { role: "assistant", content: [call] });
      return chat.answer([result(call)]);
    };
    expect(await examine(unseenStart)).toEqual({ partial_turns: says(/1 of the latest 1 turn/) });
  });

  it("nothing lately", async () => {
    const past = { now: () => Date.now() - 3.5 * DAY };
    expect(await examine([good, past])).toEqual({ nothing_lately: says(/^note: .*3 days ago/) });
    expect(await examine([good, past, { from: Date.now() - DAY }])).toEqual({
      nothing_lately: says(/^problem: No turns since/),
    });
  });
});

describe("what was not recorded", () => {
  it("an unrecognised endpoint, with no exchange to send", async () => {
    const request = { model: "m", messages: [{ role: "user", content: "Hello" }] };
    const found = await examine((sight) =>
      times(2, () => play(sight, request, {}, { url: "http://127.0.0.1/api/chat" })),
    );
    expect(found.unrecognised_endpoint).toMatch(/^problem: POST \/api\/chat .* 2 requests/);
  });

  it("drops, summed over processes", async () => {
    const dropping = [(sight) => times(2, () => turn(sight, {})), { queue: { maxBytes: 1 } }];
    expect((await examine(dropping, dropping)).drops).toMatch(/^problem: 4 model calls .*queue_full.*queue option/);
  });
});

describe("tools", () => {
  const sending = (tools) => (sight) => turn(sight, { tools });

  it("30 with none deferred are found, amid side calls, until some are deferred", async () => {
    expect(await examine(sending(many(29)))).toEqual({});
    expect(await examine(sending(many(30)), sending([]))).toEqual({
      nothing_deferred: says(/1 of the latest 2 turns.*\(30 .*defer_loading/),
    });
    expect(await examine(sending(many(30)), good)).toEqual({});
  });

  it("Claude Code is told of ENABLE_TOOL_SEARCH alone", async () => {
    const found = await examine(sending([...many(30), tool("Bash"), tool("Read"), tool("Edit")]));
    expect(found.nothing_deferred).toMatch(/no data\. Claude Code .*ENABLE_TOOL_SEARCH=true/);
  });

  it("none at all", async () => {
    expect(await examine(sending([]))).toEqual({ no_tools: says(/latest 1 turn/) });
  });

  it("a pre-filter is suspected until it is recorded, and then its catalogue is asked for", async () => {
    const picking = (record, count) => (sight) =>
      times(12, (index) =>
        sight.context({}, () => {
          const tools = many(50).slice(index, index + count);
          if (record) sight.recordSearch({ results: tools.map(({ name }) => name) });
          return turn(sight, { tools, calls: [tools[0].name] });
        }),
      );
    expect(await examine(picking(false, 3))).toEqual({
      undeclared_prefilter: says(/12 different lists.*recordSearch/),
    });
    expect(await examine(picking(true, 35))).toEqual({
      hidden_catalogue: says(/12 of the latest 12.*--catalogue.*mcpClient/),
    });
    expect(await examine([picking(true, 35), { catalogue: many(50) }])).toEqual({});
  });
});

describe("searches", () => {
  const tools = [taking("find_tools", "query"), taking("web_search", "query"), taking("search_issues", "q")];
  const declared = { searchTools: ["find_tools"], catalogue: ["send_mail"] };
  const finding = (answer) => (sight) =>
    calling(sight, tools, [
      ["find_tools", answer],
      ["web_search", "news"],
    ]);
  const FOUND = '[{"name":"send_mail"}]';

  it("one that is not declared is named, until it is", async () => {
    expect(await examine(finding(FOUND))).toEqual({
      undeclared_search: says(/^problem: find_tools .*1 use.*searchTools: \["find_tools"\].*--search-tools/),
    });
    expect(await examine((sight) => turn(sight, { tools }))).toEqual({ undeclared_search: says(/^note: find_tools/) });
    expect(await examine(finding(FOUND), [finding(FOUND), declared])).toEqual({});
    expect(await examine([(sight) => turn(sight, { tools }), declared])).toEqual({});
  });

  it("a declared one hides the catalogue, unless that is given", async () => {
    expect(await examine([finding(FOUND), { searchTools: ["find_tools"] }])).toEqual({
      hidden_catalogue: says(/^note/),
    });
  });

  it("results that cannot be read are found, and an answer still to come is not one", async () => {
    expect(await examine([finding("Perhaps try the one for letters."), declared])).toEqual({
      unreadable_results: says(/1 of the latest 1 answer of find_tools.*results: \(output\)/),
    });
    expect(await examine([(sight) => times(5, () => finding("[]")(sight)), declared])).toEqual({
      unreadable_results: says(/No tool was found in any of the latest 5/),
    });
    expect(
      await examine([(sight) => conversation(sight, { tools }).say("Help.", [use("find_tools")]), declared]),
    ).toEqual({});
  });

  it.each([
    ["undeclared_gateway", "callTools", taking("run_action", "name", "params"), { name: "send_mail", params: {} }],
    ["undeclared_code_tool", "codeTools", taking("run_python", "code"), { code: "send_mail()" }],
  ])("%s is found until %s names it", async (code, option, means, input) => {
    const work = (sight) =>
      calling(
        sight,
        [tools[0], means],
        [
          ["find_tools", FOUND],
          [means.name, "ok", input],
        ],
      );
    expect(await examine([work, declared])).toEqual({ [code]: says(`${option}: \\["${means.name}"\\]`) });
    expect(await examine([work, { ...declared, [option]: [means.name] }])).toEqual({});
  });
});

describe("labels", () => {
  it("that join nothing come with examples, and with real references", async () => {
    const found = await examine(async (sight) => {
      await good(sight);
      for (const reference of ["chat-17", "chat-18"]) await sight.confirm(reference);
    });
    expect(found).toEqual({
      unjoined_labels: says(/^problem: 2 labels .*"chat-18", "chat-17".*look like: "msg_\w+", "toolu_/),
    });
  });

  it("whose name fits several tools are counted", async () => {
    const found = await examine(async (sight) => {
      const { id } = await turn(sight, { tools: [BM25, deferred("mail__send"), deferred("fax__send")] });
      await sight.correct(id, { expected: ["send"] });
    });
    expect(found).toEqual({ unjoined_labels: says(/In 1 turn a label gives a name that fits several/) });
  });
});
