import { once } from "node:events";
import { createServer } from "node:http";
import { createServer as createHttp2Server } from "node:http2";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { FORMATS } from "./formats/index.js";

/** One name for every format, so that reports can be compared. Bedrock and Claude Code both go by it. */
export const MODEL = "claude-sonnet-4-5";

/** Ids that look as unique as a provider's, and are the same on every run. */
export function idMaker() {
  let count = 0;
  return (prefix) => `${prefix}_01SIM${String(++count).padStart(8, "0")}`;
}

/** One request, and the ways to answer it. `closed` resolves when the connection or the reply ends. */
function callOf(request, body, response, id) {
  const path = decodeURIComponent(request.url.split("?")[0]);
  const format = FORMATS.find(({ serves }) => serves.test(path));
  const json = JSON.parse(body);
  const { model = json.model ?? MODEL, stream = json.stream } = format.serves.exec(path).groups ?? {};
  const requestId = id("req");
  const sent = [];

  const head = (status, type, more = {}) =>
    response.writeHead(status, { "content-type": type, "x-amzn-requestid": requestId, ...more });
  const write = (chunk, type = format.streamType ?? "text/event-stream") => {
    if (!response.headersSent) head(200, type);
    sent.push(Buffer.from(chunk));
    return new Promise((resolve) => response.write(chunk, resolve));
  };
  const chunksOf = (move) => format.chunks(format.reply(move, id, model));
  return {
    url: request.url,
    headers: request.headers,
    httpVersion: request.httpVersion,
    body,
    format,
    requestId,
    at: new Date(),
    sent,
    closed: once(response, "close"),
    async answer(move) {
      if (stream) for (const chunk of chunksOf(move)) await write(chunk);
      else await write(JSON.stringify(format.reply(move, id, model)), "application/json");
      response.end();
    },
    /** Streams the first half of a move's events, and leaves the response open. */
    async begin(move) {
      const chunks = chunksOf(move);
      for (const chunk of chunks.slice(0, chunks.length >> 1)) await write(chunk);
    },
    endWithError: () => response.end(format.errorChunk),
    hangUp: () => response.destroy(new Error("hung up")),
    refuse(status) {
      const error = { type: "api_error", code: status, message: "Refused" };
      const kind = status === 400 ? "ValidationException" : "ServiceUnavailableException";
      head(status, "application/json", { "retry-after-ms": "1", "x-amzn-errortype": kind });
      response.end(JSON.stringify({ type: "error", message: "Refused", error }));
    },
  };
}

async function listen(server) {
  const sockets = new Set();
  server.on("connection", (socket) => sockets.add(socket));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return `http://127.0.0.1:${server.address().port}`;
}

/**
 * A simulated model on loopback, which answers in the format that the path asks for. `play()` starts it afresh on a
 * list of moves, one for each request. A move may be a function, which is given the call and answers it by hand.
 */
export async function scriptedModel(...first) {
  const calls = [];
  let moves = first;
  let id = idMaker();
  const respond = async (request, response) => {
    response.sendDate = false;
    // Claude Code asks whether the host is there.
    if (request.method !== "POST") return void response.writeHead(404).end();
    const call = callOf(request, await text(request), response, id);
    calls.push(call);
    const move = moves.shift();
    await (typeof move === "function" ? move(call) : call.answer(move));
  };
  // Not a status that clients retry.
  const serve = (request, response) =>
    void respond(request, response).catch((error) => response.writeHead(418).end(`off script: ${error.message}`));
  return {
    url: await listen(createServer(serve)),
    http2Url: await listen(createHttp2Server(serve)),
    calls,
    play(...next) {
      [moves, id, calls.length] = [next, idMaker(), 0];
    },
  };
}
