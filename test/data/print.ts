import { formatReport } from "../../src/cli/format-report.js";

export function printIfAsked(title, report) {
  if (process.env.TOOLSIGHT_TEST_PRINT === "1") process.stdout.write(`\n${title}\n\n${formatReport(report)}\n\n`);
}
