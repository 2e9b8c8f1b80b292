import { describe, expect, it } from "vitest";
import { redact, redactKeys } from "../../src/support/redact.js";

// Put together here, so that secret scanners do not take this file for a leak.
const TAIL = "a1B2c3D4e5".repeat(4);
const pem = (body) => ["-----BEGIN RSA PRIVATE", `KEY-----\n${body}\n-----END RSA PRIVATE`, "KEY-----"].join(" ");

describe("redaction", () => {
  it.each([
    ...["sk-ant-api03-", "sk-proj-", "sk_live_", "ghp_", "github_pat_", "hf_", "xoxb-", "AIza"].map((it) => it + TAIL),
    `AKIA${"A1".repeat(8)}`,
    `eyJ${TAIL}.${TAIL}.${TAIL}`,
    pem(TAIL),
    pem(`Proc-Type: 4,ENCRYPTED\n${TAIL}`),
  ])("removes the key %j, from prose and from JSON", (key) => {
    expect(redact(`Use ${key} now`)).toBe("Use [key] now");
    expect(JSON.parse(redactKeys(JSON.stringify({ note: `Use\n${key}` })))).toEqual({ note: "Use\n[key]" });
  });

  it.each([
    ["postgres://app:hunter2@db/main", "postgres://app:[key]@db/main"],
    ["password=hunter2&page=2", "password=[key]&page=2"],
    ["SECRET_KEY=hunter2", "SECRET_KEY=[key]"],
    ['{"api_key": "two words", "page": 2}', '{"api_key": "[key]", "page": 2}'],
    [String.raw`{"password":"a\"b\\c","page":2}`, '{"password":"[key]","page":2}'],
    [String.raw`{"body":"{\"token\":\"abc\"}"}`, String.raw`{"body":"{\"token\":\"[key]\"}"}`],
    ["{'password': 'two words'}", "{'password': '[key]'}"],
    ["Authorization: Basic dXNlcjpwYXNz", "Authorization: [key]"],
    [`send Bearer ${TAIL}`, "send Bearer [key]"],
  ])("removes a secret by its place in %s", (text, expected) => {
    expect(redact(text)).toBe(expected);
  });

  it.each([
    ["Write to help.desk+tag@mail.example.co.uk.", "Write to [email]."],
    ["<jörg@bücher.example>", "<[email]>"],
    ["d'accueil@example.com", "[email]"],
    ["to='ops@example.com'", "to='[email]'"],
    [String.raw`"Hi\nops@example.com"`, String.raw`"Hi\n[email]"`],
    ["请发给ops@example.com谢谢", "请发给[email]谢谢"],
  ])("removes the address in %s", (text, expected) => {
    expect(redact(text)).toBe(expected);
  });

  it.each([
    "4111111111111111",
    "4111 1111 1111 1111",
    "5555-5555-5555-4444",
    "2223003122003222",
    "3782 822463 10005",
    "6011111111111117",
    "4111\u00a01111\u00a01111\u00a01111",
  ])("removes the card number %s, also between other numbers", (card) => {
    expect(redact(`Pay with ${card}.`)).toBe("Pay with [card].");
    expect(redact(`room 12 ${card} 12 29`)).toBe("room 12 [card] 12 29");
  });

  it.each([
    "Find the task-management-and-planning tool; max_tokens: 500, at 10:30 @ the office.",
    "Uses Bearer authentication. Reset my password, please.",
    "npm_config_registry_mirror_address and hf_hub_download_from_repository",
    "lodash@4.17.21 from https://example.com:8080/a",
    "Call +41 44 668 18 00 about order 4111111111111112",
    "toolu_4111111111111111 and a4111111111111111f, score 0.4111111111111111",
    "41111111-1111-1111-8abc-0123456789ab",
  ])("leaves %s", (text) => {
    expect(redact(text)).toBe(text);
  });

  it("leaves timestamps and lists of numbers, though one in ten has a card's check digit", () => {
    for (let day = 10; day < 29; day++) {
      const times = `202603${day}090000, 17723556000${day}, 17723556000000${day}, 2026-03-01 2026-03-${day}`;
      const text = `${times}, 2026-03-${day}T09:00:00Z, 400 401 403 404 4${day} 5`;
      expect(redact(text)).toBe(text);
    }
  });

  // A pattern that is quadratic would not get through 600,000 characters before the test's limit.
  it.each(["a", "a.", "a@", "1", "4111 ", "-eyJ", "://a:", "token ", 'token:"\\', "-----BEGIN PRIVATE "])(
    "gets through a very long run of %j",
    (unit) => {
      expect(redact(`${unit.repeat(600_000 / unit.length)} " ops@example.com`).slice(-7)).toBe("[email]");
    },
  );
});
