import { describe, expect, it } from "vitest";
import { toolsMeant } from "../../src/measure/names.js";
import { toolId } from "../../src/measure/tool.js";

const TOOLS = [
  ...[
    "mcp__github__create_issue",
    "mcp__linear__create_issue",
    "zapier__slack_post_message",
    "bsky__create_post",
    "calendar_create_event",
    "get_user",
    "get_car",
    "report_2024",
    "search",
    "web_search",
  ].map((name) => ({ name })),
  { name: "list_orders", server: "shop" },
];
const meant = (name, guess = true) => toolsMeant(name, TOOLS, guess).map(toolId);

describe("the tool that a name means", () => {
  it.each([
    ["search", "search"],
    ["list_orders", "shop.list_orders"],
    ["mcp__shop__list_orders", "shop.list_orders"],
    ["github.createIssue", "mcp__github__create_issue"],
    ["Calendar-Create-Event", "calendar_create_event"],
    ["create_event", "calendar_create_event"],
    ["slack_post_message", "zapier__slack_post_message"],
    ["calender_create_event", "calendar_create_event"],
    ["calendar_craete_evnt", "calendar_create_event"],
    ["calendarcreateevnt", "calendar_create_event"],
    ["github__create_isue", "mcp__github__create_issue"],
  ])("is found for %s", (name, id) => {
    expect(meant(name)).toEqual([id]);
  });

  it("is every tool that fits equally well", () => {
    expect(meant("create_issue")).toEqual(["mcp__github__create_issue", "mcp__linear__create_issue"]);
  });

  it.each([
    "mcp__jira__create_issue",
    "mcp__gitlab__create_issue",
    "slack__post_message",
    "slack.post_message",
    "x__create_post",
    "x_create_post",
    "set_user",
    "get_cat",
    "report_2025",
    "calendar_delete_event",
    "calender_craete_evnt",
    "???",
  ])("is none for %s, which is another tool", (name) => {
    expect(meant(name)).toEqual([]);
  });

  it("is only ever another spelling where tools may be unseen", () => {
    expect(["GetUser", "get_usr", "create_event"].map((name) => meant(name, false))).toEqual([["get_user"], [], []]);
  });
});
