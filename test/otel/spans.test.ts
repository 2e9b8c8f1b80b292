import { trace } from "@opentelemetry/api";
import { describe, expect, it } from "vitest";
import { APIS, mockProvider } from "../support/mock-provider.js";
import * as openai from "../support/openai.js";
import { newBuiltSight, newSight } from "../support/sight.js";
import {
  conversation,
  DONE,
  deferred,
  message,
  play,
  references,
  result,
  search,
  tool,
  URLS,
  use,
} from "../support/traffic.js";
import { PARENT, sendTurn, startSdk, TOOLS, under } from "./sdk.js";

const SEARCH = "retrieval tools";
const names = (spans) => spans.map(({ name }) => name);
const values = (spans, key) => spans.map(({ attributes }) => attributes[key]);
const ownSearchChat = (sight, name) =>
  conversation(sight, { tools: [tool(name), tool("clock"), deferred("mail__send")] });

describe("spans", () => {
  it("describe a search and a choice, under the span that was active at the model call", async () => {
    const sdk = await startSdk();
    const sight = newSight({ agent: "support" });
    const chat = conversation(sight, { tools: TOOLS });
    const [blocks, call] = [search(["mail__draft", "mail__send"], "secret query"), use("mail__send", { to: "secret" })];
    const reply = await under(PARENT, () =>
      sight.context({ conversation: "c1" }, () => chat.say("secret message", [...blocks, call], { model: "dated" })),
    );
    const spans = await sdk.spans(sight);

    const common = {
      "gen_ai.provider.name": "anthropic",
      "gen_ai.request.model": "test-model",
      "gen_ai.response.model": "dated",
      "gen_ai.response.id": reply.id,
      "gen_ai.agent.name": "support",
      "gen_ai.conversation.id": "c1",
    };
    expect(spans.map(({ name, traceId, parentSpanId }) => [name, traceId, parentSpanId])).toEqual(
      [SEARCH, "choose_tool mail__send"].map((name) => [name, PARENT.traceId, PARENT.spanId]),
    );
    expect(spans.map(({ attributes }) => attributes)).toEqual([
      {
        ...common,
        "gen_ai.operation.name": "retrieval",
        "gen_ai.tool.call.id": blocks[0].id,
        "gen_ai.retrieval.documents": '[{"id":"mail__draft"},{"id":"mail__send"}]',
        "toolsight.search.mode": "bm25",
        "toolsight.search.state": "answered",
        "toolsight.search.result_count": 2,
      },
      {
        ...common,
        "gen_ai.operation.name": "choose_tool",
        "gen_ai.tool.name": "mail__send",
        "gen_ai.tool.call.id": call.id,
        "toolsight.tool.server": "mail",
        "toolsight.choice.retrieved": true,
        "toolsight.choice.rank": 2,
      },
    ]);
    expect(JSON.stringify(spans)).not.toContain("secret");
  });

  it("hold redacted text with captureText, from a provider that came after the toolsight", async () => {
    const sight = newSight({ captureText: true });
    await sendTurn(sight);
    await sight.flush();
    const sdk = await startSdk();
    const blocks = [...search(["mail__send"], "mail ops@example.com"), use("mail__send", { subject: "Hi" })];
    await conversation(sight, { tools: TOOLS }).say("Go.", blocks);

    const [found, chosen, ...rest] = await sdk.spans(sight);
    expect(found.attributes["gen_ai.retrieval.query.text"]).toMatch(/^mail [^@]+$/);
    expect([chosen.attributes["gen_ai.tool.call.arguments"], rest]).toEqual(['{"subject":"Hi"}', []]);
  });

  it("mark a failed search as an error, and an empty one not", async () => {
    const sdk = await startSdk();
    const sight = newSight();
    await sendTurn(sight, { searches: ["too_many_requests", []], calls: [] });
    const spans = await sdk.spans(sight);
    expect(spans.map(({ status }) => status?.code ?? 0)).toEqual([2, 0]);
    expect(values(spans, "error.type")).toEqual(["too_many_requests", undefined]);
    expect(values(spans, "toolsight.search.result_count")).toEqual([undefined, 0]);
  });

  it("are left out of a trace that is not sampled, whatever the sampler", async () => {
    const sdk = await startSdk({}, { OTEL_TRACES_SAMPLER: "always_on" });
    const sight = newSight();
    await under({ ...PARENT, traceFlags: 0 }, () => sendTurn(sight));
    expect(await sdk.spans(sight)).toEqual([]);
  });

  it("stay with their own trace when calls overlap", async () => {
    const sdk = await startSdk();
    const sight = newSight();
    const traces = ["a", "b", "c"].map((digit) => digit.repeat(32));
    const replies = await Promise.all(traces.map((traceId) => under({ ...PARENT, traceId }, () => sendTurn(sight))));
    const pairs = (await sdk.spans(sight)).map(
      ({ traceId, attributes }) => `${traceId} ${attributes["gen_ai.response.id"]}`,
    );
    expect(pairs.sort()).toEqual(replies.flatMap(({ id }, index) => Array(2).fill(`${traces[index]} ${id}`)));
  });

  it.each(["search_tools", "a_name_never_seen"])(
    "make one search of the app's %s, though history is resent",
    async (name) => {
      const sdk = await startSdk();
      const sight = newSight();
      const chat = ownSearchChat(sight, name);
      const [find, send, clock] = [use(name, { query: "mail" }), use("mail__send"), use("clock")];
      await under(PARENT, () => chat.say("Go.", [find]));
      await chat.answer([result(find, references(["mail__send"]))], [send]);
      await chat.answer([result(send)], [clock]);
      await chat.answer([result(clock)]);
      await chat.say("Thanks.", [DONE]);

      const spans = await sdk.spans(sight);
      expect(names(spans)).toEqual([SEARCH, "choose_tool mail__send", "choose_tool clock"]);
      expect(spans[0]).toMatchObject({
        parentSpanId: PARENT.spanId,
        attributes: { "toolsight.search.result_count": 1 },
      });
      expect(values(spans, "toolsight.choice.rank")).toEqual([undefined, 1, undefined]);
    },
  );

  it("let a search wait through flush(), and end it as unanswered at close()", async () => {
    const sdk = await startSdk();
    const sight = newSight();
    await ownSearchChat(sight, "search_tools").say("Go.", [use("search_tools"), use("clock")]);
    expect(names(await sdk.spans(sight))).toEqual(["choose_tool clock"]);
    await sight.close();
    expect(values(await sdk.spans(), "toolsight.search.state")).toEqual([undefined, "unanswered"]);
  });

  it("pair searches whose ids repeat from call to call", async () => {
    const sdk = await startSdk();
    const sight = newSight({ searchTools: ["find"] });
    const chat = openai.chat(sight, { tools: [openai.chatTool("find"), openai.chatTool("b")] });
    const [find, call] = ["find", "b"].map((name) => openai.toolCall(name, "{}", "call_0"));
    await chat([openai.user("Go.")], [find]);
    await chat([openai.toolMessage(find, "[]")], [find]);
    await chat([openai.toolMessage(find, '["a","b"]')], [call]);
    await chat([openai.toolMessage(call)], "Done.");

    const spans = await sdk.spans(sight);
    expect(values(spans, "toolsight.search.result_count")).toEqual([0, 2, undefined]);
    expect(spans[2].attributes).toMatchObject({ "gen_ai.provider.name": "openai", "toolsight.choice.rank": 2 });
  });

  it("pair OpenAI's client search where the provider holds the history", async () => {
    const sdk = await startSdk();
    const sight = newSight();
    const respond = openai.responder(sight, { tools: [{ ...openai.TOOL_SEARCH, execution: "client" }] });
    const [asked, answer] = openai.clientSearch([openai.deferredFn("a"), openai.deferredFn("b")]);
    const first = await respond({ input: "Go." }, [asked]);
    await respond({ input: [answer], previous_response_id: first.id }, [openai.functionCall("b")]);

    const spans = await sdk.spans(sight);
    expect(names(spans)).toEqual([SEARCH, "choose_tool b"]);
    expect(values(spans, "toolsight.choice.rank")).toEqual([undefined, 2]);
  });

  it("come once for a background response, under the call that queued it", async () => {
    const sdk = await startSdk();
    const sight = newSight();
    const url = URLS["openai.responses"];
    const queued = openai.response([], { status: "queued", background: true });
    const done = { ...queued, status: "completed", output: [openai.functionCall("a")] };
    await under(PARENT, () => play(sight, { model: "m", input: "Go.", tools: [openai.fn("a")] }, queued, { url }));
    for (const body of [queued, done, done])
      await play(sight, undefined, body, { url: `${url}/${queued.id}`, method: "GET" });
    expect(await sdk.spans(sight)).toMatchObject([{ name: "choose_tool a", parentSpanId: PARENT.spanId }]);
  });

  it("come once for an MCP call and the request for its approval", async () => {
    const sdk = await startSdk();
    const sight = newSight();
    const respond = openai.responder(sight, { tools: [{ type: "mcp", server_label: "wiki" }] });
    const asked = { id: "mcpr_01ABCDEF23456789", name: "read", server_label: "wiki", arguments: "{}" };
    const first = await respond({ input: "Go." }, [{ type: "mcp_approval_request", ...asked }]);
    const input = [{ type: "mcp_approval_response", approval_request_id: asked.id, approve: true }];
    const call = {
      ...asked,
      type: "mcp_call",
      id: "mcp_01ABCDEF23456780",
      approval_request_id: asked.id,
      output: "ok",
    };
    await respond({ input, previous_response_id: first.id }, [call, openai.said()]);
    expect(names(await sdk.spans(sight))).toEqual(["choose_tool wiki.read"]);
  });

  it.each(APIS)("come once from a $name client that is wrapped in layers", async (api) => {
    const sdk = await startSdk();
    const [first, second] = [newSight(), newBuiltSight()];
    const client = second.wrap(first.wrap(api.client((await mockProvider()).url, { fetch: first.fetch() })));
    const host = await trace.getTracer("host").startActiveSpan("request", async (span) => {
      await api.resource(client).create(api.request);
      span.end();
      return span.spanContext();
    });
    expect(await sdk.spans(first, second)).toMatchObject([{ name: "choose_tool get_weather", traceId: host.traceId }]);
  });

  it.each(["onStart", "onEnd"])("cost one warning and no data when a processor throws in %s", async (hook) => {
    const idle = async () => undefined;
    const fail = () => {
      throw new Error("broken");
    };
    await startSdk({
      spanProcessors: [{ onStart: idle, onEnd: idle, forceFlush: idle, shutdown: idle, [hook]: fail }],
    });
    const sight = newSight();
    const reply = message([use("a")]);
    expect(await play(sight, { messages: [], tools: [tool("a")] }, reply)).toBe(JSON.stringify(reply));
    expect(await sight.confirm((await sendTurn(sight)).id)).toMatchObject({ status: "joined" });
    expect((await sight.report()).turns).toBe(2);
    expect(sight.warnings).toEqual([expect.stringContaining("tracer provider threw")]);
  });
});
