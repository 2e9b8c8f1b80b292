import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { METRICS } from "../../src/telemetry/metrics.js";

const PAGE = new URL("../../docs/metrics.md", import.meta.url);
const MARKER = "<!-- Generated from src/telemetry/metrics.ts. -->";

it("the reference page lists every metric as it is", async () => {
  const [prose] = readFileSync(PAGE, "utf8").split(MARKER);
  const rows = METRICS.map(
    ({ name, type, labels, help }) => `| \`${name}\` | ${type} | ${labels.join(", ")} | ${help} |`,
  );
  const table = ["| metric | type | labels | meaning |", "| --- | --- | --- | --- |", ...rows];
  await expect(`${prose}${MARKER}\n\n${table.join("\n")}\n`).toMatchFileSnapshot(PAGE.pathname);
});
