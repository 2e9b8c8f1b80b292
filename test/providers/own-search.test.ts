import { describe, expect, it } from "vitest";
import { newSight } from "../support/sight.js";
import { conversation, deferred, message, play, result, tool, use } from "../support/traffic.js";

async function turnAfter(answer, tools) {
  const sight = newSight({ searchTools: ["find"] });
  const chat = conversation(sight, { tools: [tool("find"), ...tools] });
  const find = use("find", { query: "mail" });
  await chat.say("Mail it.", [find]);
  await chat.answer([result(find, answer)]);
  return (await sight.turns()).items[0];
}

describe("the app's own search, answering in plain text", () => {
  const known = [deferred("send_mail"), deferred("draft"), deferred("list_mail")];
  const names = ({ searches }) => searches.map(({ results }) => results.map(({ name }) => name));

  it.each([
    ["send_mail\ndraft\n"],
    ["send_mail, draft"],
    ["Found 2 tools: send_mail, draft."],
    ["Matches:\r\n1. `send_mail`: sends, unlike list_mail\r\n2. `draft`: keeps it for later"],
    [["send_mail", "draft"].map((text) => ({ type: "text", text }))],
  ])("is read from %j", async (answer) => {
    expect(names(await turnAfter(answer, known))).toEqual([["send_mail", "draft"]]);
  });

  it.each(["No tools found for: send_mail", "Try a query such as send_mail instead."])(
    "finds nothing in %j",
    async (answer) => {
      expect(names(await turnAfter(answer, known))).toEqual([[]]);
    },
  );

  it("is read without a catalogue only when it holds nothing but identifiers", async () => {
    expect(names(await turnAfter("send_mail\nlist_mail", []))).toEqual([["send_mail", "list_mail"]]);
    expect(await turnAfter("You could try\nsend_mail", [])).toMatchObject({ searches: [], pendingSearches: [{}] });
  });
});

it("links by a plain Anthropic call id when the app has rewritten the history", async () => {
  const sight = newSight();
  const call = use("clock", {}, "toolu_1");
  const tools = [tool("clock")];
  await play(sight, { tools, messages: [{ role: "user", content: "Time?" }] }, message([call], { id: "msg_1" }));
  await play(sight, { tools, messages: [{ role: "user", content: [result(call)] }] }, message([], { id: "msg_2" }));
  expect((await sight.turns()).items).toMatchObject([{ responseIds: ["msg_1", "msg_2"], flags: [] }]);
});
