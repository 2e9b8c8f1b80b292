import { describe, expect, test } from "vitest";
import { METRICS } from "../../src/telemetry/metrics.js";
import { WINDOWS } from "../../src/watch/overview.js";
import { DASHBOARDS, panelsOf } from "./queries.js";

const BY_NAME = new Map(METRICS.map((metric) => [metric.name, metric]));
const DATASOURCE = { type: "prometheus", uid: "${datasource}" };

describe.each(Object.entries(DASHBOARDS))("%s", (name, dashboard) => {
  const panels = panelsOf(dashboard);
  const variables = Object.fromEntries(dashboard.templating.list.map((variable) => [variable.name, variable]));
  const queries = [...panels.flatMap(({ targets }) => targets), ...dashboard.annotations.list];
  const selectors = queries.flatMap(({ expr }) =>
    [...expr.matchAll(/(\w+)(?: by \([^)]*\) )?\((toolsight_\w+)\{([^}]*)\}(\[[^\]]*\])?/g)].map(
      ([text, operator, metric, matchers, range]) => ({ text, operator, metric, matchers, range }),
    ),
  );

  test("is read-only, has a fixed uid, and links to the others with its variables and time", () => {
    expect(dashboard).toMatchObject({ uid: `toolsight-${name}`, editable: false, tags: ["toolsight"] });
    expect(dashboard.links).toMatchObject([
      { type: "dashboards", tags: ["toolsight"], includeVars: true, keepTime: true },
      ...["turns", "review"].map((view) => ({
        type: "link",
        url: expect.stringContaining(`\${page:raw}/${view}?agent=`),
      })),
    ]);
  });

  test("names no data source but the variable", () => {
    expect(variables.datasource).toMatchObject({ type: "datasource", query: "prometheus" });
    for (const user of [...panels, ...queries, variables.job, variables.instance, variables.agent]) {
      expect(user.datasource).toEqual(DATASOURCE);
    }
  });

  test("offers any jobs and instances, one agent and the store's windows", () => {
    const any = { multi: true, includeAll: true, allValue: ".+", refresh: 2, current: { value: "$__all" } };
    expect(variables).toMatchObject({ job: any, instance: any, agent: { multi: false, refresh: 2 } });
    expect(variables.window.query.split(",")).toEqual(WINDOWS.map((window) => window.name));
  });

  test("defines the variables that it uses, and no others", () => {
    const used = [...JSON.stringify(dashboard).matchAll(/\$\{?([a-z]+)/g)].map(([, variable]) => variable);
    expect(new Set(used)).toEqual(new Set(Object.keys(variables)));
  });

  test("gives each panel a title, a description, a unit and a query", () => {
    const incomplete = panels.filter(
      ({ title, description, fieldConfig, targets }) =>
        !(title && description && fieldConfig.defaults.unit && targets.length > 0),
    );
    expect(incomplete).toEqual([]);
    expect(new Set(panels.map(({ id }) => id)).size).toBe(panels.length);
  });

  test("lays its panels out with no overlap and no gap", () => {
    const cells = dashboard.panels.flatMap(({ gridPos: { x, y, w, h } }) =>
      Array.from({ length: w * h }, (_, cell) => (y + Math.floor(cell / w)) * 24 + x + (cell % w)),
    );
    expect(cells.sort((a, b) => a - b)).toEqual(cells.map((_, index) => index));
  });

  test("queries only metrics and labels that exist, and no recording rule", () => {
    const text = queries.map(({ expr }) => expr).join("\n");
    expect(text.match(/[\w:]*\{/g)).toEqual(selectors.map(({ metric }) => `${metric}{`));
    for (const { metric, matchers } of selectors) {
      expect([...BY_NAME.keys()]).toContain(metric);
      const labels = [...matchers.matchAll(/(\w+)(?:=~|!=|=)"/g)].map(([, label]) => label);
      expect(["job", "instance", ...BY_NAME.get(metric).labels]).toEqual(expect.arrayContaining(labels));
      expect(matchers).toContain('job=~"$job", instance=~"$instance"');
    }
  });

  test("takes counters through rate over $__rate_interval, and only on Health", () => {
    const counters = selectors.filter(({ metric }) => BY_NAME.get(metric).type === "counter");
    expect(counters.filter(({ operator, range }) => operator !== "rate" || range !== "[$__rate_interval]")).toEqual([]);
    expect(counters.length > 0).toBe(name === "health");
  });

  test("takes the maximum across replicas first, and never mixes agents, windows or bases", () => {
    const ofStore = selectors.filter(({ metric }) => {
      const { type, labels } = BY_NAME.get(metric);
      return type === "gauge" && labels.includes("agent");
    });
    for (const { text, operator, metric } of ofStore) {
      expect(operator).toBe("max");
      for (const label of BY_NAME.get(metric).labels.filter((each) => ["agent", "window", "basis"].includes(each))) {
        expect(text).toMatch(new RegExp(`\\b${label}="|by \\([^)]*\\b${label}\\b`));
      }
    }
  });

  test("takes single figures from instant queries, so that none outlives its series", () => {
    const targets = panels.filter(({ type }) => type !== "timeseries").flatMap((panel) => panel.targets);
    expect(targets.filter(({ instant, range }) => !instant || range)).toEqual([]);
  });

  test("marks catalogue changes at the time that they happened", () => {
    expect(dashboard.annotations.list).toMatchObject([
      { enable: true, useValueForTime: true, expr: expect.stringMatching(/catalogue_change_timestamp.* \* 1000$/) },
    ]);
  });
});

test("a quality rate comes with its basis, its interval, its n and its label coverage", () => {
  const rated = Object.values(DASHBOARDS)
    .flatMap(panelsOf)
    .filter(({ targets }) => targets.some(({ expr }) => /(recall|accuracy)_ratio|_rate_numerator/.test(expr)));
  expect(rated.length).toBeGreaterThan(10);
  const shown = {
    stat: [/95% CI \{\{low\}\}–\{\{high\}\}/, /n = \{\{n\}\}/, /\{\{labelled\}\}\/\{\{turns\}\}/],
    table: [/"(95% low|Low)"/, /"(95% high|High)"/, /"n"/, /"(Coverage|Labelled)"/],
    // Each lies under the stat that gives its n and coverage.
    timeseries: [/_low_ratio/, /_high_ratio/],
  };
  for (const panel of rated) {
    expect(panel.title).toMatch(/basis|assumed|estimated/);
    expect(panel.fieldConfig.defaults.noValue).toBe("Not measured yet");
    for (const pattern of shown[panel.type]) expect(JSON.stringify(panel)).toMatch(pattern);
  }
});
