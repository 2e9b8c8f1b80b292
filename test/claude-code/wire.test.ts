import { describe, expect, it } from "vitest";
import { importingSight, outcomeIf, outline, turnsOf } from "./helpers.ts";
import { say, search, use } from "./model.ts";

const SEND = "mcp__mail__send";
const reminder = (text) => `<system-reminder>\n${text}\n</system-reminder>`;
const ANNOUNCED = say(reminder(`The following deferred tools are now available via ToolSearch:\n${SEND}`));
const REMOVED = reminder(`The following deferred tools are no longer available:\n${SEND}`);
const TOOLS = ["ToolSearch", "Read"].map((name) => ({ name, input_schema: { type: "object", required: ["query"] } }));

/** Sends simulated requests as Claude Code would, each with the history so far. */
function conversation(more = {}) {
  const sight = importingSight();
  const messages = [];
  const send = async (content, ...reply) => {
    messages.push({ role: "user", content });
    const body = JSON.stringify({ system: "You are Claude Code, the CLI.", tools: TOOLS, messages, ...more });
    const fetch = sight.fetch(async () => Response.json({ id: `msg_${use("").id}`, content: reply }));
    await (await fetch("http://127.0.0.1/v1/messages", { method: "POST", body })).text();
    messages.push({ role: "assistant", content: reply });
  };
  return { sight, send };
}

const resultOf = ({ id }, content) => ({ type: "tool_result", tool_use_id: id, content });

describe("Claude Code's requests", () => {
  it("open a turn at the prompt after an interruption", async () => {
    const { sight, send } = conversation();
    const read = use("Read");
    await send([ANNOUNCED, say("Read it")], read);
    const interruption = say("[Request interrupted by user for tool use]");
    await send([resultOf(read, "Rejected"), interruption, say("No, mail it")], search("mail"));
    const turns = await turnsOf(sight);
    expect(outline(turns)).toEqual([["Read it", "Read"], ["No, mail it"]]);
    expect(turns[0].calls).toMatchObject([{ invalidArguments: true }]);
  });

  it.each([
    ["ends a result", `Text\n\n${REMOVED}`, "not_in_catalogue"],
    ["a result only quotes", `The log says ${REMOVED} and more.`, "never_searched"],
    [
      "a later one takes back",
      `${REMOVED}${reminder(`1 deferred tool is available again in this session (as before): ${SEND}. Load it.`)}`,
      "never_searched",
    ],
  ])("are read rightly with a removal that %s", async (_, text, outcome) => {
    const { sight, send } = conversation();
    const read = use("Read");
    await send([ANNOUNCED, say("Read it")], read);
    await send([resultOf(read, text)], say("Read."));
    await send("Mail it", say("No."));
    expect(await outcomeIf(sight, "Mail it", [SEND])).toBe(outcome);
  });

  it("make no turn of a call with no tools and no reminders, unless another client sent it", async () => {
    const [chore, other] = [conversation({ tools: [] }), conversation({ tools: [], system: "You write titles." })];
    for (const { send } of [chore, other]) await send("Give this a title", say("A title"));
    expect([(await turnsOf(chore.sight)).length, (await turnsOf(other.sight)).length]).toEqual([0, 1]);
  });
});

describe("the requests of earlier versions", () => {
  it("hide the catalogue where they name no deferred tool", async () => {
    const { sight, send } = conversation();
    await send("Mail it", say("No."));
    expect(await outcomeIf(sight, "Mail it", [SEND])).toBe("never_searched");
  });

  const LIST = `<available-deferred-tools>\n${SEND}\n</available-deferred-tools>`;
  const description = `Loads tools.\n\nAvailable deferred tools (must be loaded before use):\n${SEND}`;

  it.each([
    ["a block before the prompt", [say(LIST), say("Mail it")], TOOLS],
    ["the prompt's own text", `${LIST}\nMail it`, TOOLS],
    ["the search tool's description", "Mail it", [{ ...TOOLS[0], description }, TOOLS[1]]],
  ])("name the deferred tools in %s", async (_, content, tools) => {
    const { sight, send } = conversation({ tools });
    await send(content, say("No."));
    await send("Again", say("No."));
    expect(await outcomeIf(sight, "Again", ["Missing"])).toBe("not_in_catalogue");
    expect(await outcomeIf(sight, "Mail it", [SEND])).toBe("never_searched");
    expect((await sight.report()).catalogues).toMatchObject([{ tools: 2 }]);
  });
});
