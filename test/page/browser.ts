import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";
import { onTestFinished, test } from "vitest";
import { listen } from "../../src/server/listen.js";

const CHROMIUM = (process.env.PATH ?? "")
  .split(delimiter)
  .map((folder) => join(folder, "chromium"))
  .find((file) => existsSync(file));

const FLAGS = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

/** A test that needs Chromium. Without one on the PATH it is skipped, and says so. */
export function browserTest(title, run, timeout = 90_000) {
  // oxlint-disable-next-line vitest/expect-expect -- `run` has the assertions
  test(title, { timeout }, async (context) => {
    context.skip(!CHROMIUM, "chromium is not on the PATH");
    await run(context);
  });
}

/** Serves a hono app on loopback until the test ends, and gives its URL. */
export async function served(app) {
  const { url, close } = await listen(app, 0);
  onTestFinished(close);
  return url;
}

/** A tab that closes with the test. `problems` gathers script errors, breaches of the policy, and dialogs. */
export async function newTab(options = {}) {
  const browser = await chromium.launch({ executablePath: CHROMIUM, args: FLAGS });
  onTestFinished(() => browser.close());
  const page = await (await browser.newContext({ viewport: { width: 1280, height: 900 }, ...options })).newPage();
  const problems: string[] = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
  page.on("dialog", (dialog) => {
    problems.push(`dialog: ${dialog.message()}`);
    void dialog.dismiss();
  });
  return { page, problems };
}
