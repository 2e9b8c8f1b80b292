import { Hono } from "hono";
import { expect } from "vitest";
import { deferred, tool } from "../support/traffic.js";
import { browserTest, newTab, served } from "./browser.js";
import { addMany, addMarkedUp, MARKUP, newWorld, TOOLS } from "./turns-world.js";

const SOON = { timeout: 20_000 };

/** The review, mounted under a prefix. `press` waits until the page takes keys again, as a reader would. */
async function openReview(app, query = "") {
  const url = `${await served(new Hono().route("/ops/sight", app))}/ops/sight/ui`;
  const { page, problems } = await newTab();
  const ready = (tab = page) => tab.waitForSelector('#desk[aria-busy="false"]');
  const press = async (...keys) => {
    for (const key of keys) {
      await page.keyboard.press(key);
      await ready();
    }
  };
  const type = async (text) => {
    await page.keyboard.press("/");
    await page.keyboard.type(text);
    await page.locator("[role=option] code").last().getByText(text, { exact: true }).waitFor();
  };
  await page.goto(`${url}/review${query}`);
  await ready();
  const shown = (tab = page) => tab.getAttribute(".answers", "data-turn");
  return { page, problems, url, ready, press, type, shown };
}

async function labelsOf(sight) {
  const { items } = await sight.turns();
  return Object.fromEntries(
    items.flatMap(({ id, label }) => (label?.source === "reviewer" ? [[id, label.expected]] : [])),
  );
}

browserTest("ten turns are reviewed by keyboard alone, and the estimate appears", async () => {
  const world = newWorld();
  await addMany(world, 30);
  const { page, problems, press, shown } = await openReview(world.app);
  const estimate = () => page.innerText("#estimate");
  expect(await estimate()).toContain("not measured yet");

  await press("d", "1", "0", "Enter");
  const answers = [
    ...Array.from({ length: 6 }, () => [["r"], ["email_send"]]),
    [["n"], []],
    [["2"], ["slack_post"]],
    [["1"], ["email_send"]],
    [
      ["m", "2", "1", "Enter"],
      ["slack_post", "email_send"],
    ],
  ];
  const given = {};
  for (const [keys, expected] of answers) {
    given[await shown()] = expected;
    await press(...keys);
  }
  expect(Object.keys(given)).toHaveLength(10);
  expect(await labelsOf(world.sight)).toEqual(given);
  await expect.poll(estimate, SOON).toContain("10 of 10 draws reviewed");
  expect(await page.innerText("[data-rate=turnAccuracy]")).toMatch(/70\.0%.*n\s=\s10/s);
  expect(await page.innerText("#desk")).toContain("No drawn turn is waiting");
  expect(problems).toEqual([]);
});

browserTest(
  "undo goes back through answers and skips, also after a reload; a second tab gets another turn",
  async () => {
    const world = newWorld();
    await addMany(world, 6);
    await world.sight.audit(6);
    const { page, url, press, shown, ready } = await openReview(world.app);
    const seen: string[] = [];
    for (const key of ["n", "s", "r"]) {
      seen.push(await shown());
      await press(key);
      expect((await page.innerText("#status")).includes("widens the interval")).toBe(key === "s");
    }
    await page.reload();
    await ready();
    for (const turn of seen.toReversed()) {
      await press("u");
      expect(await shown()).toBe(turn);
    }
    expect(await labelsOf(world.sight)).toEqual({});
    expect(await page.isDisabled("#undo")).toBe(true);

    const other = await page.context().newPage();
    await other.goto(`${url}/review`);
    await ready(other);
    expect(await shown(other)).not.toBe(await shown());
  },
);

browserTest("a burst of keys labels only the turn that was seen, and a failed save loses nothing", async () => {
  const world = newWorld();
  await addMany(world, 4);
  await world.sight.audit(4);
  const { page, press, shown, ready } = await openReview(world.app);
  const first = await shown();
  // From within the page, so that a busy machine cannot put a pause between two of them.
  await page.evaluate(async () => {
    const { turn } = document.querySelector(".answers").dataset;
    for (let onNext = 0; onNext < 30; onNext += Number(document.querySelector(".answers").dataset.turn !== turn)) {
      document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "r", bubbles: true }));
      await new Promise((resolve) => setTimeout(resolve, 20));
    }
  });
  await ready();
  expect(await labelsOf(world.sight)).toEqual({ [first]: ["email_send"] });

  const second = await shown();
  await page.route("**/review-label", (route) => route.abort());
  await press("m", "1", "2", "Enter");
  expect(await page.innerText("#problem")).toContain("Not saved");
  await page.unrouteAll();
  await page.route("**/review-next", (route) => route.abort());
  await press("Enter");
  expect((await labelsOf(world.sight))[second]).toEqual(["email_send", "slack_post"]);
  expect(await page.locator(".answers").count()).toBe(0);
  await page.unrouteAll();
  await press("a");
  expect([first, second]).not.toContain(await shown());
  expect(await page.isHidden("#problem")).toBe(true);
});

browserTest("type-ahead finds one of 10,000 tools, and takes an unlisted name where tools are hidden", async () => {
  const world = newWorld({ searchTools: ["find_tools"] });
  const many = Array.from({ length: 10_000 }, (_, index) => deferred(`server${index % 100}__action_${index}`));
  const hidden = await world.add({ tools: [tool("find_tools")], searches: [], calls: [] });
  const listed = await world.add({ tools: [...TOOLS, ...many] });
  for (const id of [hidden, listed]) await world.sight.correct(id);
  const { page, problems, press, type } = await openReview(world.app, "?queue=thumbs-down");
  const input = page.getByRole("combobox", { name: "Find a tool" });

  await type("no such thing");
  await press("Enter");
  expect(await labelsOf(world.sight)).toEqual({});
  await press("Escape");
  await type("act");
  expect(await page.innerText(".popup [role=status]")).toBe("The best 20 of 10,000 matches");
  await press("Escape");
  expect(await input.getAttribute("aria-expanded")).toBe("false");
  await type("server77 987");
  await press("ArrowDown", "ArrowUp");
  const active = page.locator(`#${await input.getAttribute("aria-activedescendant")}[aria-selected=true]`);
  expect(await active.innerText()).toContain("server77__action_9877");
  await press("Enter");

  await type("fax_send");
  await press("Enter");
  expect(await labelsOf(world.sight)).toEqual({ [listed]: ["server77__action_9877"], [hidden]: ["fax_send"] });
  expect(problems).toEqual([]);
});

browserTest("markup stays text in all that the script inserts, and a turn is labelled from its own page", async () => {
  const { sight, app } = newWorld();
  const { id, name } = await addMarkedUp(sight);
  await sight.audit(1);
  const { page, problems, url, press, type } = await openReview(app);
  const injected = () => page.locator("main img, main script").count();

  expect(await page.innerText(".request")).toBe(MARKUP);
  await press("m");
  await type("<img");
  expect(await page.locator("[role=option]").first().textContent()).toBe(name + MARKUP);
  await press("Enter");
  expect(await page.innerText(".chosen")).toBe(name);
  expect(await injected()).toBe(0);
  await press("Enter");
  expect(await page.innerText("#status")).toBe(`Saved: it needed ${name}.`);
  expect(await injected()).toBe(0);

  await page.goto(`${url}/turns`);
  await page.click(".turn-link");
  await page.waitForLoadState();
  await page.keyboard.press("l");
  await page.waitForSelector(".answers");
  await page.keyboard.press("n");
  await page.getByText("Needless call.").waitFor();
  await page.waitForLoadState();
  await page.getByRole("button", { name: "Withdraw" }).first().click();
  await page.getByText("It called what it needed.").waitFor();
  expect(await labelsOf(sight)).toEqual({ [id]: [name] });
  expect(problems).toEqual([]);
});

browserTest("a reviewer who comes back to a turn that another has answered is moved on", async () => {
  const world = newWorld();
  await addMany(world, 2);
  await world.sight.audit(2);
  const { page, problems, shown } = await openReview(world.app);
  const first = await shown();
  await world.sight.confirm(first, { source: "reviewer" });
  await page.clock.setFixedTime(Date.now() + 11 * 60_000);
  await page.mouse.move(200, 200);
  await expect.poll(() => shown(), SOON).not.toBe(first);
  expect([await page.innerText("#status"), problems]).toEqual([expect.stringContaining("Someone else"), []]);
});
