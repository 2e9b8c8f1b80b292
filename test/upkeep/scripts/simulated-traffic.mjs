// Two days of simulated traffic and labels, with one of each thing that a store holds. It is the same on every run.

const MINUTE = 60_000;
const [MAIL, DRAFT, CHAT, EVENT] = ["mcp__mail__send", "mcp__mail__draft", "mcp__chat__send", "calendar_create"];
const SEARCH = { type: "tool_search_tool_bm25_20251119", name: "tool_search_tool_bm25" };
const NAMES = [MAIL, DRAFT, CHAT, EVENT, "never_found"];
const TOOLS = [
  SEARCH,
  ...NAMES.map((name) => ({
    name,
    description: `Does ${name}.`,
    input_schema: { type: "object" },
    defer_loading: true,
  })),
];

/** `clock.now` is what `sight` takes for the time, and is moved on. `tag` is in every id. */
export async function simulate(sight, clock, tag = "FIXTURE") {
  let count = 0;
  const id = (prefix) => `${prefix}_01${tag}${String(++count).padStart(10, "0")}`;
  const post = async (path, request, response, status = 200) => {
    clock.now += 7 * MINUTE + 1234;
    const tapped = sight.fetch(async () => new Response(JSON.stringify(response), { status }));
    await (await tapped(`http://127.0.0.1${path}`, { method: "POST", body: JSON.stringify(request) })).text();
    await sight.flush();
  };
  const send = async (messages, said, content, more = {}) => {
    messages.push({ role: "user", content: said });
    const stop_reason = content.some(({ type }) => type === "tool_use") ? "tool_use" : "end_turn";
    const usage = { input_tokens: 100 + count, output_tokens: 10 };
    const reply = { id: id("msg"), type: "message", role: "assistant", model: "model-a", content, stop_reason, usage };
    await post("/v1/messages", { model: "model-a", tools: TOOLS, messages, ...more }, reply);
    messages.push({ role: "assistant", content });
    return reply.id;
  };
  const turn = async (text, found, called, { messages = [], ends = true, ...more } = {}) => {
    const searches = found.flatMap((names) => {
      const search = { type: "server_tool_use", id: id("srvtoolu"), name: SEARCH.name, input: { query: text } };
      const tool_references = names.map((tool_name) => ({ type: "tool_reference", tool_name }));
      const content = { type: "tool_search_tool_search_result", tool_references };
      return [search, { type: "tool_search_tool_result", tool_use_id: search.id, content }];
    });
    const calls = called.map((name) => ({ type: "tool_use", id: id("toolu"), name, input: { about: text } }));
    const done = [{ type: "text", text: `Done ${count}.` }];
    const first = await send(messages, text, [...searches, ...(calls.length > 0 ? calls : done)], more);
    const results = calls.map((call) => ({ type: "tool_result", tool_use_id: call.id, content: "ok" }));
    if (calls.length > 0 && ends) await send(messages, results, done);
    return first;
  };

  await sight.confirm(await turn("Mail the invoice to Zoë", [[MAIL, DRAFT]], [MAIL]));
  await sight.correct(await turn("Post the notes", [[MAIL, CHAT]], [MAIL]), { expected: [CHAT], id: "wrong-pick" });
  await sight.correct(await turn("会議を予約して", [[], [DRAFT]], []), { expected: [EVENT], source: "reviewer" });
  await sight.correct(await turn("Thanks, that's all", [], []), { expected: [] });
  await sight.correct(await turn("Send it", [[MAIL, CHAT]], [DRAFT]), { expected: ["send"] });
  await sight.correct(await turn("Draft a reply", [[DRAFT]], [DRAFT]), { id: "taken-back" });
  await sight.withdraw("taken-back");
  await sight.correct("msg_01NEVERRECORDED0000", { expected: [MAIL], id: "waiting" });
  await turn("Book it", [], [EVENT], { tool_choice: { type: "tool", name: EVENT } });
  await post(
    "/v1/messages",
    { model: "model-a", tools: TOOLS, messages: [{ role: "user", content: "Hello?" }] },
    {},
    529,
  );
  await post("/unknown/generate", { model: "model-a", max_tokens: 9, messages: [{ role: "user", content: "Hi" }] }, {});

  clock.now += 22 * 60 * MINUTE;
  await sight.context({ conversation: "conversation-1", key: "ticket-1" }, async () => {
    const messages = [];
    await turn("Tell the team", [[MAIL, CHAT]], [MAIL], { messages });
    await turn("No, I meant on chat", [], [CHAT], { messages });
  });
  const nextTopic = clock.now;
  await sight.context({ agent: "sales", probe: true }, async () => {
    await sight.correct(await turn("Schedule a call", [[EVENT]], [EVENT]), { expected: [EVENT], source: "probe" });
  });
  const lost = { type: "tool_use", id: id("toolu"), name: MAIL, input: {} };
  const unseen = [
    { role: "user", content: "Begun before recording" },
    { role: "assistant", content: [lost] },
  ];
  await send(unseen, [{ type: "tool_result", tool_use_id: lost.id, content: "ok" }], [{ type: "text", text: "Sent." }]);

  // A history that the provider holds: the second turn calls what the first one loaded.
  const functions = NAMES.map((name) => ({ type: "function", name, defer_loading: true }));
  const respond = async (input, previous_response_id, output) => {
    const response = { id: id("resp"), model: "model-b", status: "completed", output };
    const request = { model: "model-b", tools: [{ type: "tool_search" }, ...functions], input, previous_response_id };
    await sight.context({ agent: "sales" }, () => post("/v1/responses", request, response));
    return response.id;
  };
  const held = await respond("What can you mail?", undefined, [
    { type: "tool_search_call", id: id("tsc"), execution: "server", arguments: { paths: [MAIL] } },
    { type: "tool_search_output", id: id("tso"), execution: "server", tools: functions.slice(0, 1) },
  ]);
  await respond("Go on", held, [{ type: "function_call", call_id: id("call"), name: MAIL, arguments: "{}" }]);
  for (const name of [MAIL, DRAFT, CHAT, EVENT, MAIL, CHAT]) await turn(`Use ${name}`, [[MAIL, name]], [name]);
  await turn("Still under way", [[CHAT]], [CHAT], { ends: false });

  clock.now += MINUTE;
  const [, ...reviewed] = await sight.audit(6, { from: nextTopic + 1 });
  reviewed.push(...(await sight.audit(2, { to: "2026-03-03" })));
  for (const drawn of reviewed) await sight.correct(drawn.id, { expected: [MAIL], source: "reviewer" });
  const client = () => JSON.stringify({ reason: "A simulated judge's reason.", needs: [[CHAT]] });
  await sight.judge({ client, budget: { turns: 4 }, from: nextTopic + 1 });
}
