// Only type-checked, against the installed package.
import Anthropic from "@anthropic-ai/sdk";
import { Hono } from "hono";
import { Registry } from "prom-client";
import { createToolsight, type Report } from "toolsight";
import { createApp } from "toolsight/server";

const sight = createToolsight({ registry: new Registry() });

export const wrapped: Anthropic = sight.wrap(new Anthropic());
export const tapped = new Anthropic({ fetch: sight.fetch(fetch) });
export const plain: typeof fetch = sight.fetch();
export const report: Report = await sight.context({ key: "k" }, () => sight.report({ from: new Date() }));
export const host = new Hono().route("/toolsight", createApp(sight));

// @ts-expect-error -- `expected` is a list
await sight.correct("msg_1", { expected: "a" });
