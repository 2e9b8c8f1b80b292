import { describe, expect, it } from "vitest";
import {
  assistant,
  chat,
  chatTool,
  fn,
  functionCall,
  output,
  responder,
  said,
  toolCall,
  toolMessage,
  user,
} from "../support/openai.js";
import { newSight } from "../support/sight.js";
import { BM25, DONE, deferred, message, play, result, search, tool, use } from "../support/traffic.js";
import { dialogue, names, onlyTurn, signalsOf, turnsOf } from "./helpers.js";

const TOOLS = [BM25, tool("clock"), deferred("weather"), deferred("stocks")];
const CHAT = { tools: ["clock", "weather", "stocks"].map((name) => chatTool(name)) };
const callsByTurn = async (sight) => (await turnsOf(sight)).map((turn) => names(turn.calls));

describe("a turn", () => {
  it("runs from one human message to the next, and counts resent history once", async () => {
    const sight = newSight();
    const send = dialogue(sight, { tools: TOOLS });
    const [weather, clock] = [use("weather"), use("clock")];
    await send("Rain?", [...search(["weather"]), weather]);
    await send([result(weather, "Down", { is_error: true }), { type: "text", text: "And the time." }], [clock]);
    await send([result(clock)], [DONE]);
    await send("Stocks?", [...search(["stocks"]), use("stocks")]);
    expect(await callsByTurn(sight)).toEqual([["weather", "clock"], ["stocks"]]);
    expect(await signalsOf(sight)).toMatchObject({ exchanges: 4, searches: 2, toolErrors: 1, partialTurns: 0 });
  });

  it("counts once when an attempt is retried and a response is seen twice", async () => {
    const sight = newSight();
    const request = { tools: TOOLS, messages: [user("Time?")] };
    const reply = message([use("clock")]);
    await play(sight, request, { type: "error" }, { status: 529 });
    await play(sight, request, reply);
    await play(sight, request, reply);
    expect(await callsByTurn(sight)).toEqual([["clock"]]);
    expect((await signalsOf(sight)).failures).toEqual({ http_529: 1 });
  });

  it("holds together when the app drops the start of its history", async () => {
    const sight = newSight();
    const send = dialogue(sight, { tools: TOOLS });
    const clock = use("clock");
    await send("Time?", [clock]);
    send.messages.shift();
    await send([result(clock)], [DONE]);
    expect((await onlyTurn(sight)).flags).toEqual([]);
  });

  it("is partial until its first exchange comes", async () => {
    const sight = newSight();
    const clock = use("clock");
    const messages = [user("Time?"), { role: "assistant", content: [clock] }, user([result(clock)])];
    await play(sight, { tools: TOOLS, messages }, message([DONE]));
    expect((await onlyTurn(sight)).flags).toEqual(["partial"]);
    await play(sight, { tools: TOOLS, messages: messages.slice(0, 1) }, message([clock]));
    expect(await onlyTurn(sight)).toMatchObject({ flags: [], calls: [{ name: "clock" }] });
  });

  it.each([
    ["a prefill", [user("Time?"), assistant("It is")]],
    ["a system prompt alone", [{ role: "system", content: "Tell the time." }]],
  ])("can open with %s", async (_what, messages) => {
    const sight = newSight();
    const send = chat(sight, CHAT);
    const clock = toolCall("clock");
    await send(messages, [clock]);
    await send([toolMessage(clock)], "Noon.");
    expect((await onlyTurn(sight)).flags).toEqual([]);
  });

  it("goes on across a change of provider", async () => {
    const sight = newSight();
    const clock = toolCall("clock");
    await chat(sight, CHAT)([user("Time?")], [clock]);
    const send = dialogue(sight, { tools: TOOLS });
    send.messages.push(user("Time?"), { role: "assistant", content: [use("clock", {}, clock.id)] });
    await send([result(clock)], [use("weather")]);
    expect(await callsByTurn(sight)).toEqual([["clock", "weather"]]);
  });
});

describe("two users who both open with hi", () => {
  /** Both open, then both go on, in the same order. */
  async function interleave(sight, firstCalls, more = {}) {
    const users = [chat(sight, CHAT), chat(sight, CHAT)];
    for (const [index, send] of users.entries()) await send([user("hi")], [firstCalls[index]], more);
    for (const [index, send] of users.entries()) {
      await send([toolMessage(firstCalls[index])], [toolCall(["weather", "stocks"][index], "{}", "call_0")], more);
    }
  }
  const APART = [
    ["clock", "weather"],
    ["clock", "stocks"],
  ];

  it("are kept apart by their call ids", async () => {
    const sight = newSight();
    await interleave(sight, [toolCall("clock"), toolCall("clock")]);
    expect(await callsByTurn(sight)).toEqual(APART);
  });

  it.each(["call_0", "call_00000001", "functions.clock:0", "call_getClock"])(
    "are kept apart by their arguments when both calls are %s and every response is chatcmpl-12",
    async (id) => {
      const sight = newSight();
      await interleave(sight, [toolCall("clock", '{"zone":"UTC"}', id), toolCall("clock", '{"zone":"CET"}', id)], {
        id: "chatcmpl-12",
      });
      expect(await callsByTurn(sight)).toEqual(APART);
    },
  );

  it("are kept apart by the reply before, when all else is the same", async () => {
    const sight = newSight();
    const [one, other] = [chat(sight, CHAT), chat(sight, CHAT)];
    const clock = toolCall("clock", "{}", "call_0");
    await one([user("hi")], "Hello.");
    await other([user("hi")], "Good morning.");
    await one([user("Time?")], [clock]);
    await other([user("Time?")], [clock]);
    await one([toolMessage(clock)], [toolCall("weather")]);
    await other([toolMessage(clock)], [toolCall("stocks")]);
    expect(await callsByTurn(sight)).toEqual([[], [], ...APART]);
  });

  it("are kept apart by call ids that are only counters", async () => {
    const sight = newSight();
    await interleave(sight, [toolCall("clock", "{}", "call_1"), toolCall("clock", "{}", "call_2")]);
    expect(await callsByTurn(sight)).toEqual(APART);
  });

  it("are kept apart by the app's conversation, when nothing on the wire differs", async () => {
    const sight = newSight();
    const clock = toolCall("clock", "{}", "call_0");
    const users = ["weather", "stocks"].map((next) => ({ next, send: chat(sight, CHAT) }));
    for (const { next, send } of users) await sight.context({ conversation: next }, () => send([user("hi")], [clock]));
    for (const { next, send } of users)
      await sight.context({ conversation: next }, () => send([toolMessage(clock)], [toolCall(next)]));
    expect(await callsByTurn(sight)).toEqual(APART);
  });
});

describe("weak ids", () => {
  it("do not merge the rounds of a loop, and each result goes to its own call", async () => {
    const sight = newSight();
    const send = chat(sight, CHAT);
    const clock = toolCall("clock", "{}", "call_0");
    const same = { id: "chatcmpl-12" };
    await send([user("Wait for noon")], [clock], same);
    for (const text of ["Not yet", "Error: stopped", "Not yet"]) await send([toolMessage(clock, text)], [clock], same);
    expect((await onlyTurn(sight)).calls.map((call) => call.failed)).toEqual([undefined, true, undefined, undefined]);
  });

  it("still link when the app rewrites the reply that it sends back", async () => {
    const sight = newSight();
    const send = chat(sight, CHAT);
    const clock = toolCall("clock", '{"b":1,"a":2}', "call_0");
    await send([user("Time?")], [clock]);
    send.messages[1] = { ...assistant([toolCall("clock", '{"a":2,"b":1}', "call_0")]), content: "<think>Hm.</think>" };
    await send([toolMessage(clock)], "Noon.");
    expect((await onlyTurn(sight)).flags).toEqual([]);
  });

  it("still link, and pair results, when the host gives none and the framework makes them up", async () => {
    const sight = newSight({ searchTools: ["lookup"] });
    const send = chat(sight, CHAT);
    const answer = (name, text) => {
      const madeUp = toolCall(name);
      send.messages.splice(-1, 1, assistant([madeUp]));
      return [toolMessage(madeUp, text)];
    };
    await send([user("Time?")], [toolCall("lookup", "{}", "")]);
    await send(answer("lookup", '["clock"]'), [toolCall("clock", "{}", "")]);
    await send(answer("clock", "Error: stopped"), [toolCall("clock", "{}", "")]);
    await send(answer("clock", "Noon"), "Noon.");
    const { flags, searches, calls } = await onlyTurn(sight);
    expect(flags).toEqual([]);
    expect(searches).toMatchObject([{ results: [{ name: "clock" }] }]);
    expect(calls).toEqual([{ name: "clock", failed: true }, { name: "clock" }]);
  });

  it("lose no turn when a Responses host numbers its responses afresh", async () => {
    const sight = newSight();
    const send = responder(sight, { tools: [fn("clock"), fn("weather")] });
    for (const name of ["clock", "weather"]) {
      const call = functionCall(name, { id: "fc_1", call_id: "call_0" });
      await send({ input: `Use ${name}` }, [call], { id: "resp_1" });
      await send({ previous_response_id: "resp_1", input: [output(call)] }, [said()], { id: "resp_2" });
    }
    const turns = await turnsOf(sight);
    expect(turns.map((turn) => [...names(turn.calls), ...turn.responseIds])).toEqual([
      ["clock", "resp_1", "resp_2"],
      ["weather", "resp_1", "resp_2"],
    ]);
  });
});
