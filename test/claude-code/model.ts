import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { messageEvents, sse } from "../support/sse.ts";

const fresh = (prefix) => `${prefix}_01${randomUUID().replaceAll("-", "").slice(0, 20)}`;

export const say = (words) => ({ type: "text", text: words });
export const use = (name, input = {}) => ({ type: "tool_use", id: fresh("toolu"), name, input });
export const search = (query) => use("ToolSearch", { query });

/**
 * A simulated model. `scripts` maps words of a prompt to the replies that follow it, each a list of blocks or an HTTP
 * status. A request gets the next reply of the prompt that comes last in its history, else plain text.
 */
export async function scriptedModel(scripts) {
  const requests = [];
  const left = new Map(Object.entries(scripts).map(([words, replies]) => [words, [...(replies as any[])]]));
  const next = ({ messages }) => {
    const said = messages
      .filter(({ role }) => role === "user")
      .flatMap(({ content }) => (typeof content === "string" ? content : content.map((block) => block.text ?? "")))
      .join("\n");
    const [words] = [...left.keys()]
      .filter((each) => said.includes(each))
      .sort((a, b) => said.lastIndexOf(b) - said.lastIndexOf(a));
    return left.get(words)?.shift() ?? [say("Done.")];
  };
  const serve = async (request, response) => {
    const raw = await text(request);
    const json = (status, value) =>
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(value));
    if (!request.url.split("?")[0].endsWith("/v1/messages")) return json(404, {});
    const body = JSON.parse(raw);
    const content = next(body);
    if (typeof content === "number") {
      requests.push({ body, status: content });
      return json(content, { type: "error", error: { type: "api_error", message: "Refused by the mock" } });
    }
    const message = {
      id: fresh("msg"),
      type: "message",
      role: "assistant",
      model: body.model,
      content,
      stop_reason: content.some(({ type }) => type === "tool_use") ? "tool_use" : "end_turn",
      usage: { input_tokens: 100, output_tokens: 20 },
    };
    requests.push({ body, status: 200, message });
    if (!body.stream) return json(200, message);
    return response.writeHead(200, { "content-type": "text/event-stream" }).end(sse(messageEvents(message)));
  };
  const server = createServer((request, response) => void serve(request, response).catch(() => response.destroy()));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => {
    server.close();
    server.closeAllConnections();
  };
  return { url: `http://127.0.0.1:${server.address().port}`, requests, close };
}
