import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { gzipSync } from "node:zlib";
import { expect, it } from "vitest";
import { APIS } from "../support/mock-provider.js";
import { sse } from "../support/sse.js";
import { printedSettings, proxyCommand, rawUpstream } from "./helpers.js";

const PYTHON = process.env.TOOLSIGHT_TEST_PYTHON;
const SCRIPT = fileURLToPath(new URL("scripts/sdks.py", import.meta.url));
if (!PYTHON) {
  process.stderr.write(
    "Skipping the Python SDKs: set TOOLSIGHT_TEST_PYTHON to a Python with anthropic, openai and google-genai.\n",
  );
}

function geminiReply(responseId) {
  const chunk = (part, more = {}) => ({
    responseId,
    candidates: [{ content: { role: "model", parts: [part] }, ...more }],
  });
  const json = chunk({ functionCall: { name: "get_weather", args: { city: "Bern" } } }, { finishReason: "STOP" });
  return { json, events: [sse([chunk({ text: "Looking." })], "\r\n"), sse([json], "\r\n")] };
}

it.runIf(PYTHON)("records the official Python SDKs, given only the printed settings", async () => {
  const upstream = await rawUpstream((response, { url, body }) => {
    const reply = APIS.find(({ path }) => url.includes(path))?.reply ?? geminiReply;
    const { json, events } = reply(`01PYTHON0000000${upstream.seen.length}`);
    if (url.includes("alt=sse") || JSON.parse(body).stream) {
      response.writeHead(200, { "content-type": "text/event-stream" });
      for (const event of events) response.write(event);
      return response.end();
    }
    response.writeHead(200, { "content-type": "application/json", "content-encoding": "gzip" });
    return response.end(gzipSync(JSON.stringify(json)));
  });
  const proxy = await proxyCommand(
    ["anthropic", "openai", "gemini"].flatMap((name) => ["--upstream", `${name}=${upstream.url}`]),
  );
  const env = await printedSettings(proxy);
  // An SDK that was given no URL would call its provider.
  expect(Object.keys(env).filter((name) => name.endsWith("_BASE_URL"))).toHaveLength(3);
  const { stdout } = await promisify(execFile)(PYTHON, [SCRIPT], { env });

  expect(JSON.parse(stdout)).toEqual(Array(8).fill("get_weather"));
  const { items } = await proxy.get("/v1/turns");
  expect(items.reverse().map(({ agent, calls }) => `${agent} ${calls.map(({ name }) => name).join()}`)).toEqual(
    ["anthropic", "responses", "chat", "gemini"].flatMap((agent) => Array(2).fill(`${agent} get_weather`)),
  );
  expect(await proxy.stop()).toMatchObject({ code: 0, stderr: "" });
});
