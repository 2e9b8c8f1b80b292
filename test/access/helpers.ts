import { randomBytes } from "node:crypto";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { createApp } from "../../src/server/app.js";
import { listen } from "../../src/server/listen.js";
import { newSight } from "../support/sight.js";
import { BM25, deferred, turn } from "../support/traffic.js";

export const newToken = () => randomBytes(32).toString("hex");
export const TOKENS = { write: newToken(), read: newToken(), review: newToken(), admin: newToken() };
export const JSON_TYPE = { "content-type": "application/json" };
export const bearer = (token) => ({ authorization: `Bearer ${token}` });

export const record = (sight, more = {}) =>
  turn(sight, { tools: [BM25, deferred("send"), deferred("draft")], searches: [["send"]], calls: ["send"], ...more });

/** An app with tokens, on a store that has one turn. */
export async function guardedApp(options = {}) {
  const sight = newSight({ token: TOKENS.write, captureText: true });
  const { id } = await record(sight);
  return { sight, id, app: createApp(sight, { tokens: TOKENS, ...options }) };
}

export async function served(app) {
  const { url, close } = await listen(app, 0, { names: "any" });
  onTestFinished(close);
  return url;
}

export const logIn = (app, token, { path = "/ui/login", headers = {} } = {}) =>
  app.request(path, { method: "POST", headers, body: new URLSearchParams({ token }) });

export const cookieOf = (response) => ({ cookie: response.headers.get("set-cookie").split(";")[0] });

/** Unlike `fetch`, it lets a test choose `Host`. */
export function send(url, { method = "GET", headers = {}, body = "" } = {}) {
  return new Promise((resolve, reject) => {
    request(url, { method, headers, agent: false }, (response) =>
      resolve(text(response).then((said) => ({ status: response.statusCode, text: said }))),
    )
      .on("error", reject)
      .end(body);
  });
}
