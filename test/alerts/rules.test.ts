import { execFile, spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import { RULE_FILES } from "../../dashboards/src/alerts.js";
import { METRICS } from "../../src/telemetry/metrics.js";
import { CHECK_NAMES } from "../../src/watch/checks.js";
import { PROMTOOL } from "../support/prometheus.js";
import { newSight, sample } from "../support/sight.js";

const FOLDER = fileURLToPath(new URL("../../dashboards/", import.meta.url));
const TEST_FILES = readdirSync(`${FOLDER}tests`).map((name) => `tests/${name}`);
const MANUAL = readFileSync(`${FOLDER}../docs/alerts.md`, "utf8");
const HAS_AMTOOL = !spawnSync("amtool", ["--version"]).error;

const rules = Object.values(RULE_FILES).flatMap((text) => parse(text).groups.flatMap((group) => group.rules));
const alerts = rules.filter((rule) => rule.alert);
const recorded = rules.filter((rule) => rule.record).map((rule) => rule.record);
const cases = TEST_FILES.flatMap((file) => parse(readFileSync(FOLDER + file, "utf8")).tests).flatMap(
  (test) => test.alert_rule_test ?? [],
);
const queries = rules.map((rule) => `${rule.expr}\n${rule.annotations?.description ?? ""}`).join("\n");
const matches = (text, pattern) => [...new Set([...text.matchAll(pattern)].map((match) => match[1]))];
const run = async (program, ...flags) => (await promisify(execFile)(program, flags, { cwd: FOLDER })).stdout;

describe("the rule files", () => {
  it.each(Object.keys(RULE_FILES))("%s is what its source generates", async (name) => {
    await expect(RULE_FILES[name]).toMatchFileSnapshot(FOLDER + name);
  });

  it("query only metrics that exist, by labels that they have", () => {
    const known = new Map(METRICS.map(({ name, labels }) => [name, [...labels, "job"]]));
    const selectors = [...queries.matchAll(/(?<![:\w])(toolsight_\w+)(?:\{(.*?)\})?/g)];
    expect(selectors.length).toBeGreaterThan(alerts.length);
    for (const [, name, matchers = ""] of selectors) {
      expect([name, known.get(name)]).toEqual([name, expect.arrayContaining(matches(matchers, /(\w+)!?=/g))]);
    }
  });

  it("name each recording rule level:metric:operations, and use it", () => {
    expect(new Set(matches(queries, /(\w+:toolsight_\w+:\w+)/g))).toEqual(new Set(recorded));
  });

  it("alert on every check, and wait only on alerts that exist", () => {
    const listed = (label) =>
      new Set(
        matches(queries, new RegExp(`${label}=~?"(.+?)"`, "g"))
          .join("|")
          .split("|"),
      );
    expect(listed("check")).toEqual(new Set(CHECK_NAMES));
    expect(alerts.map(({ alert }) => alert)).toEqual(expect.arrayContaining([...listed("alertname")]));
  });

  it("take increase() only of series that are there, at zero, before any traffic", async () => {
    const text = await newSight().metrics();
    const counters = matches(queries, /(?:increase|rate)\((\w+)/g);
    expect(counters).not.toEqual([]);
    for (const name of counters) {
      expect([name, sample(text, name)]).toEqual([name, 0]);
      expect(METRICS.find((metric) => metric.name === name).labels).not.toContain("model");
    }
  });

  it("have a runbook section for each alert and for nothing else", () => {
    expect(matches(MANUAL, /^#+ (Toolsight\w+)$/gm)).toEqual(alerts.map(({ alert }) => alert));
  });
});

describe.each(alerts)("$alert", ({ alert, for: wait, labels, annotations }) => {
  it("waits, and says what happened and where to look", () => {
    expect(alert).toMatch(/^Toolsight([A-Z][a-z]+)+$/);
    expect(wait).toMatch(/^[1-9]\d*[mh]$/);
    expect(labels).toEqual({ severity: expect.stringMatching(/^(critical|warning)$/) });
    const { page_url = "", ...rest } = annotations;
    expect(page_url.includes("/ui")).toBe(
      /Recall|Selection|Tool(Collapse|s$)|Search|Server|Lookalike|Abandoned/.test(alert),
    );
    expect(rest).toEqual({
      summary: expect.stringMatching(/^[^{]+\.$/),
      description: expect.stringMatching(/\.$/),
      runbook_url: expect.stringMatching(`#${alert.toLowerCase()}$`),
      dashboard_url: expect.stringMatching(/\/d\/toolsight-(overview|tools|health)\{/),
    });
  });

  it("has promtool cases in which it is quiet and in which it fires", () => {
    const fires = cases.filter(({ alertname }) => alertname === alert).map((each) => each.exp_alerts?.length > 0);
    expect(new Set(fires)).toEqual(new Set([false, true]));
  });

  it("is in the manual's table with its severity and wait", () => {
    expect(MANUAL).toMatch(
      new RegExp(`\\[${alert}\\]\\(#${alert.toLowerCase()}\\) *\\| ${labels.severity} *\\| ${wait} `),
    );
  });
});

describe.runIf(PROMTOOL)("promtool", () => {
  it("accepts the rules", async () => {
    expect(await run(PROMTOOL, "check", "rules", "--lint-fatal", ...Object.keys(RULE_FILES))).toContain("SUCCESS");
  });

  it.each(TEST_FILES)("passes %s", async (file) => {
    expect(await run(PROMTOOL, "test", "rules", file)).toContain("SUCCESS");
  });
});

describe.runIf(HAS_AMTOOL)("amtool", () => {
  it("accepts the example configuration", async () => {
    expect(await run("amtool", "check-config", "alertmanager.yml")).toContain("SUCCESS");
  });

  it.each([
    ["critical", "pager"],
    ["warning", "tickets"],
  ])("routes %s to %s", async (severity, receiver) => {
    const flags = ["config", "routes", "test", "--config.file=alertmanager.yml", `severity=${severity}`];
    expect((await run("amtool", ...flags)).trim()).toBe(receiver);
  });
});
