import { readFileSync } from "node:fs";

/** The committed JSON, as users import it. */
export const DASHBOARDS = Object.fromEntries(
  ["overview", "tools", "health"].map((name) => [
    name,
    JSON.parse(readFileSync(new URL(`../../dashboards/${name}.json`, import.meta.url), "utf8")),
  ]),
);

const DEFAULTS = { job: ".+", instance: ".+", agent: "demo", window: "1d", basis: "assumed", __rate_interval: "1m" };

/** Those in collapsed rows too, but not the rows. */
export const panelsOf = (dashboard) =>
  dashboard.panels.flatMap((panel) => (panel.type === "row" ? panel.panels : [panel]));

export function fill(text, variables = {}) {
  const values = { ...DEFAULTS, ...variables };
  return text.replace(/\$([a-z_]+)/g, (_, name) => values[name] ?? missing(name));
}

function missing(name) {
  throw new Error(`no value for $${name}`);
}

/** Every query of every panel, ready for Prometheus. `variables` replace the defaults above. */
export const panelQueries = (variables = {}) =>
  Object.entries(DASHBOARDS).flatMap(([dashboard, json]) =>
    panelsOf(json).flatMap(({ title, targets }) =>
      targets.map(({ refId, expr, legendFormat }) => ({
        dashboard,
        name: `${dashboard} / ${fill(title, variables)} / ${refId}`,
        expr: fill(expr, variables),
        legend: legendFormat ?? "",
      })),
    ),
  );
