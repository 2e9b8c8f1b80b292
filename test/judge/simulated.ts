import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { newSight } from "../support/sight.js";
import { BM25, deferred, turn } from "../support/traffic.js";

// No model can be reached from the tests. The judge here is simulated: it names the tool that a request names.

export const NAMES = ["calendar_create", "mail_send", "notes_add"];
export const TOOLS = [BM25, ...NAMES.map((name) => deferred(name))];

/** The data blocks of a prompt. */
export function dataOf(prompt) {
  const blocks = [...prompt.matchAll(/^<data>\n(.*?)\n<\/data>$/gms)].map(([, lines]) =>
    lines.split("\n").map((line) => JSON.parse(line)),
  );
  const [tools, before] = [blocks[0], blocks.length > 2 ? blocks[1][0] : undefined];
  return { tools, names: tools.map(({ name }) => name), before, request: blocks.at(-1)[0].request };
}

export function simulatedJudge(prompt) {
  const { names, request } = dataOf(prompt);
  const needs = names.filter((name) => request.split(" ").includes(name)).map((name) => [name]);
  return JSON.stringify({ reason: "The request names it.", needs });
}

/** A turn that asks for `wanted`, and retrieves and calls `called`. Returns its id. */
export async function ask(sight, wanted, called = wanted, tools = TOOLS) {
  return (await turn(sight, { tools, text: `Use ${wanted} now`, searches: [[called]], calls: [called] })).id;
}

export async function sightWith(turns, options = {}) {
  const sight = newSight({ captureText: true, ...options });
  for (let index = 0; index < turns; index++) await ask(sight, "mail_send");
  return sight;
}

/** The simulated judge on loopback, in two formats. `refuse` may give a status and a message in place of an answer. */
export async function judgeServer(refuse = (_index) => undefined) {
  const calls = [];
  const billed = { tokens: 0 };
  const serve = async (request, response) => {
    const body = JSON.parse(await text(request));
    const send = (status, value) =>
      response
        .writeHead(status, { "content-type": "application/json", "retry-after-ms": "1" })
        .end(JSON.stringify(value));
    const refusal = refuse(calls.push(body) - 1);
    if (refusal) return send(refusal.status, { error: { message: refusal.message } });

    const prompt = body.messages[0].content;
    const [answer, input, output] = [simulatedJudge(prompt), Math.ceil(prompt.length / 4), 20];
    billed.tokens += input + output;
    const id = `msg_01JUDGE${String(calls.length).padStart(8, "0")}`;
    if (request.url.endsWith("/messages")) {
      const usage = { input_tokens: input, output_tokens: output };
      const content = [{ type: "text", text: answer }];
      return send(200, { id, type: "message", role: "assistant", content, stop_reason: "end_turn", usage });
    }
    const choices = [{ message: { role: "assistant", content: answer }, finish_reason: "stop" }];
    return send(200, { id, choices, usage: { prompt_tokens: input, completion_tokens: output } });
  };
  const server = createServer((request, response) => void serve(request, response).catch(() => response.destroy()));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  return { url: `http://127.0.0.1:${server.address().port}`, calls, billed };
}
