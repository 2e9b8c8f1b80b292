import { expect, it } from "vitest";
import { Interpreter } from "../../src/providers/interpreter.js";
import { routeOfApi } from "../../src/providers/readers.js";

/** A conversation of a host that numbers its ids, so that all rests on hashes. */
function linksOf(question) {
  const [interpreter, route] = [new Interpreter({ searchTools: [], keep: () => undefined }), routeOfApi("openai.chat")];
  const call = { id: "call_0", function: { name: "weather", arguments: '{"city":"Bern"}' } };
  const messages = [
    { role: "user", content: "Hello" },
    { role: "assistant", content: "How can I help?" },
    { role: "user", content: question },
  ];
  const body = { id: "chatcmpl-1", choices: [{ message: { tool_calls: [call] } }] };
  const asked = interpreter.ask(route, JSON.stringify({ model: "test-model", messages }), { agent: "support" }, 1);
  const { id, follows, marks } = interpreter.conclude(asked, route, { body, streamed: false }).exchange;
  return [id, ...follows, ...marks];
}

// The values are those of the first release. A conversation may go on through an upgrade of its agent.
it.each([
  [
    "short",
    "Is it sunny in Bern?",
    [
      "chatcmpl-1~d2f4e40aeb6e9ed4",
      "history:eb92f9541667e087",
      "history:bc9fa65a18e9bda8",
      "history:2c90029a66fe4f95",
      "history:d9f76434276d0acb",
    ],
  ],
  [
    "long",
    `${"Is it\n sunny? ".repeat(500)}In Bern.`,
    [
      "chatcmpl-1~59b59aa3c8eb00bd",
      "history:eb92f9541667e087",
      "history:ed6edf51e065b1db",
      "history:906dd8e6cec7cb5e",
      "history:30400bc7eb293f1c",
    ],
  ],
])("hashes a %s message as every release does", (_length, question, links) => {
  expect(linksOf(question)).toEqual(links);
});
