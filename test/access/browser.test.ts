import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { request } from "node:http";
import { createServer } from "node:https";
import { Hono } from "hono";
import { describe, expect, onTestFinished } from "vitest";
import { createApp } from "../../src/server/app.js";
import { browserTest, newTab } from "../page/browser.js";
import { guardedApp, served, TOKENS } from "./helpers.js";

async function logIn(page, token) {
  await page.getByLabel("Token").fill(token);
  await page.getByRole("button", { name: "Log in" }).click();
}

/** Ends TLS, hides its prefix, rewrites `Host`, says nothing of either, and asks each collector in turn. */
async function gateway(collectors, pem) {
  let count = 0;
  const server = createServer({ key: pem, cert: pem }, (incoming, outgoing) => {
    const { host: _, ...headers } = incoming.headers;
    const url = collectors[count++ % collectors.length] + incoming.url.replace(/^\/sight/, "");
    const onward = request(url, { method: incoming.method, headers, agent: false }, (reply) =>
      reply.pipe(outgoing.writeHead(reply.statusCode, reply.headers)),
    );
    incoming.pipe(onward.on("error", () => outgoing.destroy()));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `https://127.0.0.1:${server.address().port}/sight`;
}

function selfSigned() {
  const command = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost -keyout -";
  try {
    return execFileSync("openssl", command.split(" "), { stdio: "pipe" });
  } catch {
    return undefined;
  }
}

describe("in Chromium", () => {
  browserTest("a reviewer logs in through a TLS gateway to two collectors, labels, and logs out", async ({ skip }) => {
    const pem = selfSigned();
    skip(!pem, "openssl is not on the PATH");
    const { app, sight, id } = await guardedApp();
    const url = await gateway([await served(app), await served(createApp(sight, { tokens: TOKENS }))], pem);
    const { page, problems } = await newTab({ ignoreHTTPSErrors: true });

    await page.goto(`${url}/ui/turn?id=${id}`);
    await logIn(page, TOKENS.review);
    await page.getByText("Label this turn").click();
    await page.getByRole("button", { name: /wrong arguments/i }).click();
    await page.getByRole("button", { name: "Withdraw" }).waitFor();
    expect((await sight.turns()).items[0].label).toMatchObject({ source: "reviewer" });
    expect(await page.context().cookies()).toMatchObject([{ path: "/sight/ui", secure: true, httpOnly: true }]);

    await page.getByRole("button", { name: "Log out" }).click();
    await page.waitForURL(`${url}/ui/login`);
    await page.goto(`${url}/ui`);
    expect([page.url(), await page.context().cookies(), problems]).toEqual([`${url}/ui/login`, [], []]);
  });

  browserTest("another origin corrects a turn with its token, and gains nothing from a log-in", async () => {
    const { app, sight, id } = await guardedApp();
    const url = await served(app);
    // The same site on another port, so the browser does send the cookie.
    const chat = await served(
      new Hono().get("/", (c) => c.html(`<form method="post" action="${url}/ui/logout"><button>Go`)),
    );
    const { page } = await newTab();
    await page.goto(`${url}/ui`);
    await logIn(page, TOKENS.review);
    await page.waitForURL(`${url}/ui`);

    await page.goto(chat);
    const post = (path, headers, more = {}) =>
      page.evaluate(
        ([to, init]) =>
          fetch(to, init)
            .then((response) => response.json())
            .catch(() => "blocked"),
        [url + path, { method: "POST", headers, body: '{"expected":["draft"],"count":null}', ...more }],
      );
    const type = { "content-type": "application/json" };
    const signed = { ...type, authorization: `Bearer ${sight.correctionToken(id)}` };
    expect(await post("/v1/corrections", signed)).toEqual({ status: "received" });
    expect(await post("/v1/corrections", type)).toEqual({ error: expect.stringContaining("needs a token") });
    expect(await post("/v1/labels", signed)).toBe("blocked");
    await post("/ui/review-audit", {}, { body: '{"count":1}', credentials: "include", mode: "no-cors" });
    await page.getByRole("button").click();
    await page.getByText("only toolsight's own page may send this").waitFor();

    expect((await sight.turns()).items[0]).toMatchObject({ label: { source: "user" }, outcome: "not_retrieved" });
    expect((await sight.report()).audit.drawn).toBe(0);
    expect(await page.context().cookies()).toHaveLength(1);
  });
});
