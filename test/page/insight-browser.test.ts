import { expect } from "vitest";
import { DEPLOY } from "../../src/demo/catalogue.js";
import { createApp } from "../../src/server/app.js";
import { start } from "../support/command.js";
import { deferred } from "../support/traffic.js";
import { browserTest, newTab, served } from "./browser.js";
import { theft, world } from "./world.js";

browserTest("the demo's alert link leads to the tool that stole the requests, and to a failing turn", async () => {
  const [, link] = await start(["demo", "--port", "0"]).until(/The alert's link +(\S+)/);
  expect(link).toMatch(/\/ui\/changes\?agent=demo&check=tool_recall&since=\d{13}$/);
  const { page, problems } = await newTab();
  await page.goto(link);
  const summary = page.getByRole("region", { name: "Summary" });
  expect(await summary.innerText()).toContain(`Retrieval recall of ${DEPLOY.victim} fell`);
  expect(await summary.innerText()).not.toContain("may be noise");

  await summary.getByRole("link").first().click();
  await page.getByRole("heading", { level: 1, name: DEPLOY.thief }).waitFor();
  expect(await page.locator("blockquote mark").allInnerTexts()).toContain("meeting");

  await page
    .getByRole("region", { name: "Turns that called it and did not need it" })
    .getByRole("link")
    .first()
    .click();
  await page.waitForURL(/\/ui\/turn\?/);
  expect(await page.locator("main").innerText()).toMatch(new RegExp(`It needed ${DEPLOY.victim}.*${DEPLOY.thief}`));

  await page.goto(new URL(link).origin);
  expect(await page.title()).toBe("Overview · toolsight");
  await page.keyboard.press("Tab");
  expect(await page.locator(":focus").innerText()).toBe("Skip to the content");
  expect(problems).toEqual([]);
});

browserTest("markup in names and descriptions stays text, and nothing outgrows a narrow screen", async () => {
  const markup = (name) => `"'><img/src=x/id=${name}><script>alert(1)</script>${"w".repeat(40)}`;
  const [agent, name, description, model] = ["agent", "tool", "description", "model"].map(markup);
  const { sight, play } = world({ agent });
  await play(30, [40, 30], () => ({}));
  await theft(play, deferred(name, { description }), { model });
  const url = await served(createApp(sight));
  const { page, problems } = await newTab({ viewport: { width: 380, height: 800 } });

  for (const [path, query, texts] of [
    ["/ui", {}, [agent, name, model]],
    ["/ui/changes", { agent }, [agent, name, description, model]],
    ["/ui/tool", { agent, name }, [name, description]],
    ["/ui/pairs", {}, [name]],
  ] as const) {
    await page.goto(`${url}${path}?${new URLSearchParams(query).toString()}`);
    const shown = await page.locator("main").innerText();
    for (const text of texts) expect(shown).toContain(text);
    expect(await page.locator("main img, main script").count()).toBe(0);
    expect([path, await page.evaluate("document.documentElement.scrollWidth")]).toEqual([path, 380]);
  }
  expect(problems).toEqual([]);
});
