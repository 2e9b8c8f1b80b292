import { symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { brotliCompressSync, gzipSync } from "node:zlib";
import { describe, expect, it, vi } from "vitest";
import { JUDGE_MARK } from "../../src/support/judge-mark.js";
import { completion, completionEvents, functionCall, response, responseEvents, toolCall } from "../support/openai.js";
import { newSight } from "../support/sight.js";
import { messageEvents, sse } from "../support/sse.js";
import { storedText } from "../support/stored-text.js";
import { STORES, tempFolder } from "../support/stores.js";
import { play, URLS } from "../support/traffic.js";
import {
  activity,
  enveloped,
  fileOf,
  folderOf,
  importer,
  lines,
  NOON,
  ONE_TURN,
  skips,
  turnBodies,
} from "./harness.js";

const utf16 = (text) => Buffer.from(`\uFEFF${text}`, "utf16le");
const streamOf = (body) => sse(messageEvents(body));
const HI = [{ role: "user", content: "Hi." }];

describe("logged requests and responses", () => {
  it("leaves out the judge's calls, but no turn whose user types their mark", async () => {
    const [pairs, into] = [turnBodies(JUDGE_MARK), importer()];
    const request = { model: "test-model", messages: [{ role: "user", content: `${JUDGE_MARK}\nAn AI agent…` }] };
    const judged = { request, response: turnBodies()[1].response };
    const summary = await into.load(lines([judged, enveloped(judged), ...pairs]));
    expect(summary.calls).toMatchObject({ read: 2, other: 2 });
    expect(activity(await into.turns())).toEqual(ONE_TURN);
  });

  it.each<[string, (pair) => object]>([
    ["bare bodies", (pair) => pair],
    ["lines with fields of their own", (pair) => ({ ...pair, time: 45_000, key: "a", expected: { calls: [] } })],
    ["envelopes", (pair) => enveloped(pair)],
    [
      "JSON text",
      ({ request, response }) => ({ request: JSON.stringify(request), response: JSON.stringify(response) }),
    ],
    ["the text of a stream", ({ request, response }) => ({ request, response: streamOf(response) })],
    ["a list of events", ({ request, response }) => ({ request, response: messageEvents(response) })],
    ["a list of lines", ({ request, response }) => ({ request, response: streamOf(response).split("\n") })],
    ["a gateway's own path", (pair) => enveloped(pair, "/llm/ask")],
    [
      "flat fields",
      (pair) => ({ url: "/v1/messages", status_code: "200", request_body: pair.request, response_body: pair.response }),
    ],
  ])("reads %s as the same calls read live", async (_name, log) => {
    const [pairs, into, sight] = [turnBodies(), importer(), newSight()];
    for (const pair of pairs) await play(sight, pair.request, pair.response);
    expect(skips(await into.load(lines(pairs.map(log))))).toEqual([]);
    expect(activity(await into.turns())).toEqual(ONE_TURN);
    expect(await into.report()).toEqual(await sight.report());
  });

  it.each<[string, (records) => string | Buffer]>([
    ["gzip", (records) => gzipSync(lines(records))],
    ["a byte order mark and CRLF", (records) => `\uFEFF${lines(records).replaceAll("\n", "\r\n\r\n")}`],
    ["UTF-16", (records) => utf16(lines(records))],
    ["UTF-16, big-endian and gzipped", (records) => gzipSync(utf16(lines(records)).swap16())],
    ["carriage returns alone", (records) => `\r${lines(records).replaceAll("\n", "\r")}`],
    [
      "Python's NaN",
      (records) => lines(records).replaceAll('{"request"', '{"score": NaN, "low": [-Infinity], "request"'),
    ],
    ["no last line end", (records) => lines(records).trimEnd()],
    ["a JSON list", (records) => JSON.stringify(records, null, 2)],
    ["indented objects one after another", (records) => records.map((it) => JSON.stringify(it, null, 2)).join("\n")],
    ["a recording", (exchanges) => JSON.stringify({ api: "anthropic.messages", exchanges }, null, 1)],
  ])("reads a file saved with %s", async (_name, save) => {
    const [into, text] = [importer(), `Schick’s 送って ${"é".repeat(70_000)}`];
    expect(skips(await into.load(save(turnBodies(text)), { captureText: true }))).toEqual([]);
    const turns = await into.turns();
    expect(activity(turns)).toEqual(ONE_TURN);
    expect(turns[0]?.text).toBe(text.slice(0, 4000));
  });

  it("tells the other formats by their bodies", async () => {
    const chat = () => completion([toolCall("send")]);
    const converse = { role: "assistant", content: [{ toolUse: { toolUseId: "a", name: "send", input: {} } }] };
    const gemini = { content: { role: "model", parts: [{ functionCall: { name: "send" } }] }, finishReason: "STOP" };
    const into = importer();
    const summary = await into.load(
      lines([
        { request: { model: "a", messages: HI }, response: chat() },
        { request: { model: "a", messages: HI }, response: completionEvents(chat()) },
        { request: { model: "a", input: "Hi." }, response: sse(responseEvents(response([functionCall("send")]))) },
        { request: { contents: [{ parts: [{ text: "Hi." }] }] }, response: { candidates: [gemini] } },
        {
          request: { modelId: "nova", messages: [{ role: "user", content: [{ text: "Hi." }] }] },
          response: {
            output: { message: converse },
            stopReason: "tool_use",
            $metadata: { requestId: "request-a81b77c2d9" },
          },
        },
        { request: { model: "a", input: "Hi." }, response: { object: "list", data: [] } },
        { request: { url: "/v1/messages/count_tokens", body: { messages: HI } }, response: { input_tokens: 3 } },
      ]),
    );
    expect(summary).toMatchObject({ calls: { read: 5, other: 2 }, skipped: { count: 0 } });
    const turns = await into.turns();
    expect(activity(turns).map(({ called }) => called)).toEqual(Array.from({ length: 5 }, () => ["send"]));
    expect(turns).toContainEqual(expect.objectContaining({ model: "nova", responseIds: ["request-a81b77c2d9"] }));
  });

  it("keeps the time and the context of each line", async () => {
    const into = importer();
    const context = { time: 45_000, agent: "billing", conversation: 7, key: "m1", timestamp: Date.parse(NOON) / 1000 };
    const summary = await into.load(lines(turnBodies().map((pair) => ({ ...pair, ...context }))), { agent: "other" });
    expect(await into.turns()).toMatchObject([{ at: NOON, agent: "billing", conversation: "7", key: "m1" }]);
    expect(summary).toMatchObject({ calls: { from: NOON, to: NOON } });
    expect(summary.notes).toEqual({});
  });

  it("places a call with no time by its response, else its neighbour, else the file", async () => {
    const dated = { request: { messages: HI }, response: completion("Hello.", { created: Date.parse(NOON) / 1000 }) };
    const into = importer();
    expect((await into.load(lines([...turnBodies(), dated]))).notes).toEqual({ untimed: 2 });
    const file = fileOf(lines(turnBodies()));
    utimesSync(file, new Date("2026-04-01"), new Date("2026-04-01"));
    await into.read(file);
    expect((await into.turns()).map(({ at }) => at)).toEqual([NOON, NOON, "2026-04-01T00:00:00.000Z"]);
  });

  it("names the line of what it skips, without quoting it, and reads on", async () => {
    const [first, second] = turnBodies().map((pair) => JSON.stringify(pair));
    const unsaved = JSON.stringify({ request: { url: URLS["openai.chat"], body: {} }, response: { status: 200 } });
    const badTime = JSON.stringify({ ...turnBodies()[0], time: "lately" });
    const into = importer();
    const text = ['key": "secret"}', first, "", "[1]", unsaved, badTime, second, '{"request": {"key": "secret'];
    expect(skips(await into.load(text.join("\n")))).toEqual([
      [1, "not valid JSON"],
      [4, expect.stringContaining("not a transcript line")],
      [5, "the body of the response was not saved"],
      [6, expect.stringContaining('"lately" is not a time')],
      [8, "not valid JSON: the file may be cut off, or still being written"],
    ]);
    expect(activity(await into.turns())).toEqual(ONE_TURN);
  });

  it("skips a line over the limit, and reads on", async () => {
    const into = importer();
    const file = Buffer.concat([
      Buffer.from('{"a":"'),
      Buffer.alloc(64_000_000, "a"),
      Buffer.from(`"}\n${lines(turnBodies())}`),
    ]);
    expect(skips(await into.load(file))).toEqual([[1, "longer than the limit of 64 MB"]]);
    expect(activity(await into.turns())).toEqual(ONE_TURN);
  });
});

describe.each(STORES)("on $name", ({ create }) => {
  it("counts each attempt and each reply with no id once, however often and from wherever it is imported", async () => {
    const { request } = turnBodies()[0];
    const overloaded = { request, response: { status: 529, body: "Overloaded" } };
    const nameless = {
      request: { messages: HI },
      response: completion("Hello.", { id: undefined, created: undefined }),
    };
    const timedOut = { request, error: "Request timed out.", at: NOON };
    const log = lines([overloaded, overloaded, nameless, nameless, timedOut, timedOut, ...turnBodies()]);
    const into = importer(await create());
    expect((await into.load(log)).calls).toMatchObject({ read: 8, new: 8, failed: 4 });
    const report = await into.report();
    expect(report.signals.failures).toEqual({ http_529: 2, aborted: 2 });

    expect((await into.load(gzipSync(log))).calls).toMatchObject({ read: 8, new: 0 });
    expect(await into.report()).toEqual(report);
    expect((await into.load(log + lines([overloaded]))).calls.new).toBe(1);
  });
});

it("waits for a slow store, and stops with one that fails", async () => {
  const into = importer();
  const log = lines(Array.from({ length: 300 }, (_, index) => turnBodies(`Mail ${index}.`)).flat());
  const ingest = into.store.ingest.bind(into.store);
  const slow = (batch) => new Promise((resolve) => setTimeout(resolve, 50)).then(() => ingest(batch));
  vi.spyOn(into.store, "ingest")
    .mockImplementation(slow)
    .mockImplementationOnce(slow)
    .mockRejectedValueOnce(new Error("disk full"));
  await expect(into.load(log)).rejects.toThrow("disk full");
  const { calls } = await into.load(log);
  expect(calls.new).toBeLessThan(600);
  expect(activity(await into.turns())).toEqual(Array.from({ length: 300 }, () => ONE_TURN[0]));
});

describe("HAR files", () => {
  const SECRET = "hunter2hunter2";
  const entry = ({ request, response }, content: object = { text: streamOf(response) }, more = {}) => ({
    startedDateTime: "2026-03-01T13:00:00.000+01:00",
    request: {
      method: "POST",
      url: `${URLS["anthropic.messages"]}?key=${SECRET}`,
      headers: [{ name: "x-api-key", value: SECRET }],
      postData: { mimeType: "application/json", text: JSON.stringify(request) },
    },
    response: { status: 200, headers: [{ name: "set-cookie", value: SECRET }], content, ...more },
  });
  const har = (entries, indent = 2) =>
    JSON.stringify({ log: { version: "1.2", pages: [{ id: "a" }], entries } }, null, indent);
  const base64 = (bytes) => ({ text: Buffer.from(bytes).toString("base64"), encoding: "base64" });
  const brotli = { headers: [{ name: "Content-Encoding", value: "br" }] };

  it.each<[string, (pair) => object]>([
    ["text", (pair) => entry(pair)],
    ["base64", (pair) => entry(pair, base64(streamOf(pair.response)))],
    ["gzip as it was sent", (pair) => entry(pair, base64(gzipSync(JSON.stringify(pair.response))))],
    ["brotli as it was sent", (pair) => entry(pair, base64(brotliCompressSync(streamOf(pair.response))), brotli)],
    ["brotli that was decoded", (pair) => entry(pair, base64(streamOf(pair.response)), brotli)],
    ["a whole stream that the browser calls aborted", (pair) => entry(pair, undefined, { _error: "net::ERR_ABORTED" })],
  ])("reads bodies saved as %s", async (_name, save) => {
    const into = importer();
    expect(skips(await into.load(har(turnBodies().map(save), 0)))).toEqual([]);
    expect(activity(await into.turns())).toEqual(ONE_TURN);
    expect(await into.turns()).toMatchObject([{ at: NOON }]);
  });

  it("passes over other requests, counts failures, and names the entry whose body is missing", async () => {
    const [first, second] = turnBodies();
    const text = har([
      { ...entry(first), request: { method: "OPTIONS", url: URLS["anthropic.messages"] } },
      { ...entry(first), request: { method: "GET", url: "http://127.0.0.1/app.js" } },
      entry(first, {}, { status: 307 }),
      entry(first, {}, { status: 429 }),
      entry(first, {}, { status: 0, _error: "net::ERR_CONNECTION_RESET" }),
      entry(first, { size: 1234 }),
      entry(first),
      entry(second),
    ]);
    const into = importer();
    const summary = await into.load(text);
    const starts = text.split("\n").flatMap((line, index) => (line.includes("startedDateTime") ? index : []));
    expect(summary.skipped.listed).toMatchObject([
      { line: starts[5], part: "entry 6", reason: expect.stringContaining("not saved") },
    ]);
    expect(summary.calls).toMatchObject({ read: 4, other: 3 });
    expect((await into.report()).signals.failures).toEqual({ http_429: 1, network: 1 });
    expect(activity(await into.turns())).toEqual(ONE_TURN);
  });

  it("keeps what came before the cut in a file that is cut off", async () => {
    const into = importer();
    const text = har([...turnBodies(), ...turnBodies()].slice(0, 3).map((pair) => entry(pair)));
    expect(skips(await into.load(text.slice(0, -300)))).toEqual([
      [expect.any(Number), expect.stringMatching(/cut off/)],
    ]);
    expect(activity(await into.turns())).toEqual(ONE_TURN);
  });

  it("stores no header, no part of a URL, and by default no text", async () => {
    const file = join(tempFolder(), "toolsight.db");
    const into = importer(file);
    await into.load(har(turnBodies("a private wish", "a private query").map((pair) => entry(pair))));
    const stored = await storedText(file);
    expect(stored).toContain("archive");
    expect(stored).not.toMatch(/hunter2|private|127\.0\.0\.1/);
  });
});

describe("folders", () => {
  it("reads what is ours under any name, once, and counts the rest", async () => {
    const folder = folderOf({
      "a/b/calls.txt": lines(turnBodies()),
      "settings.json": JSON.stringify({ theme: "dark" }, null, 2),
      "history.jsonl": lines([{ display: "hi", timestamp: 1 }]),
      "access.log": lines([{ request: { user: 1 }, response: { ok: true } }]),
      "todos/empty.json": "[]",
      "broken.json": "{ not JSON",
      "notes.md": `# Notes\n\nAn example:\n${lines(turnBodies())}`,
      "guide.md": "```csv\nreference,expected\nmsg_1,send\n```\n",
      "image.png": Buffer.from([0x89, 0x50, 0, 0]),
      ".hidden.jsonl": lines(turnBodies()),
      "file-history/abc@v1": "key,expected\n1,2\n",
    });
    symlinkSync(folder, join(folder, "a/loop"));
    const into = importer();
    const summary = await into.read([folder, join(folder, "a")]);
    expect(summary).toMatchObject({ files: { read: 1, passedOver: 10 }, calls: { read: 2 }, skipped: { count: 0 } });
  });

  it.each([
    ["", /empty/],
    ["PK\x03\x04…", /save it as CSV/],
    ['{"theme": "dark"}', /JSON with no transcript lines/],
    ["reference,expected\n", /no rows below its header/],
    ["id,expected\n1,send\n", /needs a column `reference`/],
    [gzipSync(lines(turnBodies())).subarray(0, 100), /could not be read to its end/],
  ])("says why a file that was named gives nothing (%#)", async (content, reason) => {
    expect(skips(await importer().load(content))).toEqual([[undefined, expect.stringMatching(reason)]]);
  });
});

it.each(["createdAt", "@timestamp", "datetime", "logged_at", "date"])("takes a call's time from %s", async (name) => {
  const { calls } = await importer().load(lines(turnBodies().map((pair) => ({ ...pair, [name]: NOON }))));
  expect(calls.from).toBe(NOON);
});

it("keeps no API key that a log has beside a call", async () => {
  const into = importer();
  const key = `sk-${"x".repeat(40)}`;
  await into.load(lines(turnBodies().map((pair) => ({ ...pair, key, conversation: `Bearer ${key}` }))));
  expect(activity(await into.turns())).toEqual(ONE_TURN);
  expect(JSON.stringify(await into.turns())).not.toContain(key);
});

it("imports a call whose status is an object that has no way to be a number", async () => {
  const [pair] = turnBodies();
  const { calls, skipped } = await importer().load(lines([{ ...pair, status: { toString: 0, valueOf: 0 } }]));
  expect([calls.new, skipped.listed]).toEqual([1, []]);
});
