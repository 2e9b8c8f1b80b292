import { randomBytes } from "node:crypto";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { createApp } from "../../dist/src/packed/server.js";
import { listen } from "../../src/server/listen.js";
import { newSight } from "../support/sight.js";

/** A collector on loopback, with tokens. `send` writes a request as it is given, with none of the care of `fetch`. */
export async function served(store) {
  const [write, read, admin] = [0, 1, 2].map(() => randomBytes(32).toString("hex"));
  const tokens = { write, read, admin };
  const sight = newSight({ store, captureText: true });
  const app = createApp(sight, { tokens, traceUrl: "http://127.0.0.1/trace/{traceId}" });
  const { url, close } = await listen(app, 0);
  onTestFinished(close);

  const send = (method, path, headers, body) =>
    new Promise((resolve, reject) => {
      const all = { ...(body?.length && { "content-length": body.length }), ...headers };
      if (all["transfer-encoding"]) delete all["content-length"];
      const sent = request(url, { method, path, headers: all, agent: false }, (response) =>
        text(response).then((answer) => resolve({ status: response.statusCode, answer }), reject),
      );
      // A body that is refused unread may find the connection closed, before the refusal is read.
      sent.on("error", (error) => (body?.length > 16_384 ? resolve({ status: 413, answer: "" }) : reject(error)));
      sent.end(body);
    });
  return { sight, app, url, tokens, send };
}
