import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, it } from "vitest";
import { METRIC_GROUPS } from "../../src/telemetry/metrics.js";

const PAGE = fileURLToPath(new URL("../../docs/metrics.md", import.meta.url));
const MARKER = "<!-- The rest is generated from src/telemetry/metrics.ts. -->";

it("the reference page lists every metric as it is", async () => {
  const [prose] = readFileSync(PAGE, "utf8").split(MARKER);
  const sections = Object.entries(METRIC_GROUPS).map(([heading, metrics]) => {
    const rows = metrics.map(
      ({ name, type, labels, help }) => `| \`${name}\` | ${type} | ${labels.join(", ")} | ${help} |`,
    );
    return [`## ${heading}`, "", "| metric | type | labels | meaning |", "| --- | --- | --- | --- |", ...rows].join(
      "\n",
    );
  });
  await expect(`${prose}${MARKER}\n\n${sections.join("\n\n")}\n`).toMatchFileSnapshot(PAGE);
});
