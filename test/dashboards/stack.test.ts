import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { PROMTOOL } from "../support/prometheus.js";

const pathOf = (file) => fileURLToPath(new URL(`../../dashboards/${file}`, import.meta.url));
const read = (file) => parse(readFileSync(pathOf(file), "utf8"));
const { services } = read("compose.yml");

/** The file in this repository that a container finds at `path`. */
function mounted(service, path) {
  const [source, target] = service.volumes.map((volume) => volume.split(":")).find(([, to]) => path.startsWith(to));
  return pathOf(source + path.slice(target.length));
}

test("images are pinned, and ports are published on loopback only", () => {
  for (const { image, ports = [] } of Object.values(services)) {
    expect(image).toMatch(/:v?\d+\.\d+\.\d+/);
    expect(ports.filter((port) => !port.startsWith("127.0.0.1:"))).toEqual([]);
  }
});

test("each container finds the files that it is pointed at", () => {
  const { toolsight, prometheus, alertmanager, grafana } = services;
  const [provider] = read("provisioning/dashboards/toolsight.yml").providers;
  const copied = /cp -R (.*) \/app/.exec(toolsight.command.at(-1))[1].split(" ");
  const files = [
    ...copied.map((file) => mounted(toolsight, `/repository/${file}`)),
    ...[prometheus, alertmanager].map((service) => mounted(service, service.command[0].replace("--config.file=", ""))),
    mounted(grafana, grafana.environment.GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH),
    mounted(grafana, `${provider.options.path}/tools.json`),
    mounted(grafana, "/etc/grafana/provisioning/datasources/prometheus.yml"),
  ];
  expect(files.filter((file) => !existsSync(file))).toEqual([]);
  // All that the build reads: what tsc compiles, the script that packs it, and the licence that it quotes.
  expect(copied).toEqual(expect.arrayContaining([...read("../tsconfig.json").include, "scripts", "LICENSE"]));
});

test("the runbook that alerts link to is written by code that exists", async () => {
  const [, module, name, page] = /import\('\.\/dist\/(.*?)'\).*?m\.(\w+)\(.* > \/pages(\S+)/.exec(
    services.toolsight.command.at(-1),
  );
  expect(await (await import(pathOf(`../dist/${module}`)))[name]()).toContain("<h2");
  expect(read("prometheus.yml").global.external_labels.toolsight_runbook).toBe(`http://127.0.0.1:9090/user${page}`);
});

test("Grafana knows how often Prometheus scrapes", () => {
  const [source] = read("provisioning/datasources/prometheus.yml").datasources;
  expect(source.jsonData.timeInterval).toBe(read("prometheus.yml").global.scrape_interval);
});

test.runIf(PROMTOOL)("promtool accepts the configuration, and finds the rules", () => {
  const { status, stdout } = spawnSync(PROMTOOL, ["check", "config", pathOf("prometheus.yml")], { encoding: "utf8" });
  expect(stdout).toMatch(/[1-9]\d* rule files found/);
  expect(status).toBe(0);
});
