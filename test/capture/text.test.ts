import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { ANTHROPIC, API_KEY, APIS, mockProvider, RESPONSES } from "../support/mock-provider.js";
import { newSight } from "../support/sight.js";
import { storedText } from "../support/stored-text.js";
import { tempFolder } from "../support/stores.js";
import { BM25, conversation, deferred, result, search, turn, use } from "../support/traffic.js";

/** Everything that leaves a toolsight: the bytes of its files, its answers, its metrics and its warnings. */
async function traceOf(options, work) {
  const folder = tempFolder();
  const sight = newSight({ store: join(folder, "toolsight.db"), ...options });
  await work(sight);
  const told = JSON.stringify([await sight.turns(), await sight.report(), await sight.metrics(), sight.warnings]);
  const stored = await storedText(join(folder, "toolsight.db"));
  return { stored, all: told + stored };
}

async function talk(sight, words) {
  const chat = conversation(sight, { system: "SYSTEM-TEXT", tools: [BM25, deferred("send_mail")] });
  const call = use("send_mail", { body: `ARGUMENT-TEXT ${words}` });
  await chat.say(`HUMAN-TEXT ${words}`, [...search(["send_mail"], `QUERY-TEXT ${words}`), call]);
  await chat.answer([result(call, "RESULT-TEXT")], [{ type: "text", text: "REPLY-TEXT" }]);
}

async function keptOf(text, options = {}) {
  const sight = newSight({ captureText: true, ...options });
  await turn(sight, { text });
  return (await sight.turns()).items[0].text;
}

describe("by default", () => {
  it("no text is kept, and the redact hook is never called", async () => {
    const seen = [];
    const { stored, all } = await traceOf({ redact: (text) => seen.push(text) }, (sight) => talk(sight, ""));
    expect(stored).toContain("send_mail");
    expect([all.match(/[A-Z]+-TEXT/g), seen]).toEqual([null, []]);
  });

  it.each(APIS)("no text of $name is kept", async (api) => {
    const { url } = await mockProvider();
    const { stored, all } = await traceOf({}, (sight) => api.resource(sight.wrap(api.client(url))).create(api.request));
    expect(stored).toContain("get_weather");
    expect(all.match(/sunny|Bern/g)).toBeNull();
  });
});

describe("with captureText", () => {
  it("messages, queries and arguments are kept, without keys, addresses and card numbers", async () => {
    const secrets = [API_KEY, "ops@example.com", "4111 1111 1111 1111"];
    const { stored, all } = await traceOf({ captureText: true }, (sight) => talk(sight, secrets.join(", ")));
    const kept = new Set(stored.match(/[A-Z]+(?=-TEXT \[key\], \[email\], \[card\])/g));
    expect(kept).toEqual(new Set(["HUMAN", "QUERY", "ARGUMENT"]));
    expect([...secrets, "SYSTEM-TEXT", "RESULT-TEXT", "REPLY-TEXT"].filter((it) => all.includes(it))).toEqual([]);
  });

  it("the app's hook runs after our redaction", async () => {
    expect(await keptOf("Ops is ops@example.com", { redact: (text) => text.toUpperCase() })).toBe("OPS IS [EMAIL]");
  });

  it("long text is cut, and never inside a character", async () => {
    const kept = await keptOf(`a${"😀".repeat(50_000)}`);
    expect(kept).toMatch(/^a😀{1999}$/u);
  });

  it.each([
    ["the end of what is kept", "word ".repeat(798)],
    ["the end of what is read", `sk-${"a".repeat(7982)} `],
  ])("no part of a secret that lies across %s is kept", async (_title, before) => {
    expect(await keptOf(`${before}4111 1111 1111 1111`)).not.toContain("4111");
    expect(await keptOf(`${before}billing.office@example.com`)).not.toContain("billing");
  });

  it("API keys and the credentials of MCP servers are kept nowhere", async () => {
    const provider = await mockProvider();
    const address = "https://mcp.example/sse?code=PRIVATE-1";
    const requests = [
      [
        ANTHROPIC,
        {
          mcp_servers: [{ type: "url", name: "crm", url: address, authorization_token: "PRIVATE-2" }],
          tools: [{ type: "mcp_toolset", mcp_server_name: "crm" }, deferred("pay", { description: `Use ${API_KEY}` })],
        },
      ],
      [
        RESPONSES,
        {
          tools: [
            { type: "mcp", server_label: "crm", server_url: address, authorization: "PRIVATE-3" },
            { type: "mcp", server_label: "erp", server_url: address, headers: { "x-key": "PRIVATE-4" } },
          ],
        },
      ],
    ];
    const { stored, all } = await traceOf({ captureText: true }, async (sight) => {
      for (const [api, more] of requests) {
        provider.next((call) => call.refuse(500));
        const client = api.client(provider.url, { maxRetries: 1, defaultQuery: { key: "PRIVATE-5" } });
        await api.resource(sight.wrap(client)).create({ ...api.request, ...more });
      }
    });
    expect(stored).toContain("erp");
    expect(all.match(new RegExp(`PRIVATE-\\d|${API_KEY}`, "g"))).toBeNull();
  });

  it("a warning shows no secret that an error quotes", async () => {
    const sight = newSight();
    const withOptions = () => {
      throw new Error(`bad key ${API_KEY} for ops@example.com, password=hunter2`);
    };
    sight.wrap({ fetch, withOptions });
    expect(sight.warnings).toEqual([expect.stringContaining("bad key [key] for [email], password=[key]")]);
  });
});
