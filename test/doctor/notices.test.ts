import { describe, expect, it, onTestFinished, vi } from "vitest";
import { Notices } from "../../src/capture/notices.js";
import { inspect } from "../../src/store/inspect.js";
import { selectNotices } from "../../src/store/notices.js";
import { SqlStore } from "../../src/store/sql-store.js";
import { newSight } from "../support/sight.js";
import { STORES } from "../support/stores.js";

const stored = async (store) =>
  Object.fromEntries((await inspect(store, ({ db }) => selectNotices(db))).map((it) => [it.subject, it.count]));

const messages = [{ role: "user", content: "Hello" }];
const CHAT = JSON.stringify({ model: "m", messages });

async function posted(send) {
  const store = await STORES[0].create();
  const sight = newSight({ store });
  const received = [];
  await sight.ready();
  await send(
    sight.fetch(async (input, init) => {
      received.push(await new Request(input, init).text());
      return new Response("{}");
    }),
  );
  await sight.flush();
  return { noted: await stored(store), warnings: sight.warnings, received };
}

const post = (path, body, more = {}) => [`http://127.0.0.1${path}`, { method: "POST", body, ...more }];

describe("a POST that no reader takes", () => {
  it.each([
    ["/api/chat", { model: "m", messages }],
    ["/v1/completions", { model: "m", prompt: "Hello" }],
    ["/api/generate", { model: "m", prompt: "Hello", stream: false }],
    ["/v1/ai/language-model", { prompt: messages }],
    ["/llm", { messages, max_tokens: 5 }],
    ["/llm", { tools: [{ name: "a", description: "x".repeat(100_000) }], messages }],
    ["/generation", { model: "m", input: { messages } }],
  ])("is noted, with one warning, if it is a model call: %s (%#)", async (path, body) => {
    const { noted, warnings } = await posted(async (send) => {
      for (let count = 0; count < 3; count++) await send(...post(path, JSON.stringify(body)));
    });
    expect(noted).toEqual({ [path]: 3 });
    expect(warnings).toEqual([expect.stringContaining(`POST ${path} looks like a model call`)]);
  });

  it("is not noted if it is other work", async () => {
    const others = [
      ["/v1/messages/count_tokens", CHAT],
      ["/v1/responses/input_tokens", CHAT],
      ["/v1beta/models/m:countTokens", CHAT],
      ["/v1/messages/batches", JSON.stringify({ requests: [{ params: JSON.parse(CHAT) }] })],
      ["/v1/embeddings", '{"model":"m","input":"Hello"}'],
      ["/v1/images/generations", '{"model":"m","prompt":"Hello","stream":true}'],
      ["/cars", '{"model":"T","tools":["jack"],"temperature":20}'],
      ["/chat/history", JSON.stringify({ messages })],
      ["/events", JSON.stringify({ event: JSON.parse(CHAT) })],
      ["/mcp", '{"jsonrpc":"2.0","method":"tools/call","params":{"model":"m"}}'],
      ["/upload", new Uint8Array([0xff, 0, 1])],
      ["/form", new URLSearchParams({ model: "m" })],
      ["/nothing", undefined],
    ];
    const { noted, warnings } = await posted((send) => Promise.all(others.map((each) => send(...post(...each)))));
    expect([noted, warnings]).toEqual([{}, []]);
  });

  it("reaches the server whole, whatever its body is", async () => {
    const { noted, received } = await posted(async (send) => {
      await send(...post("/a/chat", new TextEncoder().encode(CHAT)));
      await send(...post("/b/chat", new Blob([CHAT])));
      await send(new Request(...post("/c/chat", CHAT)));
      await send(...post("/v2/chat", new Blob([CHAT]).stream(), { duplex: "half" }));
    });
    expect(received).toEqual([CHAT, CHAT, CHAT, CHAT]);
    expect(noted).toEqual({ "/*/chat": 3, "/v2/chat": 1 });
  });

  it("leaves no query, key or id in the store or the warning, and few paths", async () => {
    const { noted, warnings } = await posted(async (send) => {
      await send(...post("/acme/hunter/projects/8412/models/m-7:predict?key=hunter#hunter", CHAT));
      for (let count = 0; count < 50; count++) await send(...post(`/v${count}/llm`, CHAT));
    });
    expect(noted).toMatchObject({ "/*/*/projects/*/models/*:predict": 1, "(other paths)": 31 });
    expect(warnings).toEqual([expect.not.stringMatching(/hunter|acme|8412/)]);
  });
});

describe.each(STORES)("notices on $name", ({ create }) => {
  async function opened() {
    const location = await create();
    const store = new SqlStore(location);
    onTestFinished(() => store.close());
    await store.open();
    return { location, store };
  }

  it("count once through lost answers, and arrive by themselves after an outage", async () => {
    const { location, store } = await opened();
    let fault = "lost answer";
    const write = vi.fn(async (rows) => {
      if (fault !== "down") await store.note(rows);
      if (fault) throw new Error(fault);
    });
    const [notices, other] = [new Notices(write, "a"), new Notices((rows) => store.note(rows), "a")];
    notices.add("drop", "expired", 2);
    other.add("drop", "expired", 10);
    expect(write).not.toHaveBeenCalled();
    await other.close();
    expect(await notices.flush()).toBe(false);
    fault = "";
    await notices.flush();
    fault = "down";
    notices.add("drop", "expired", 1);
    await notices.flush();
    expect(await stored(location)).toEqual({ expired: 12 });

    fault = "";
    await expect.poll(() => stored(location), { timeout: 60_000 }).toEqual({ expired: 13 });
    await store.note(write.mock.calls[0][0]);
    expect(await stored(location)).toEqual({ expired: 13 });
  });

  it("are bounded, and the newest stay", async () => {
    const { location, store } = await opened();
    const row = { hour: 0, kind: "drop", agent: "a", count: 1 };
    const rows = Array.from({ length: 5100 }, (_, at) => ({
      ...row,
      writer: `w${at}`,
      subject: at < 100 ? "old" : "new",
      last_at: at,
    }));
    await store.note(rows);
    expect(await stored(location)).toEqual({ new: 5000 });
  });
});
