import type { Diagnosis } from "../doctor/diagnose.js";
import type { Finding } from "../doctor/finding.js";
import { paragraph, plural, print, printable, table } from "./text.js";

export function formatDiagnosis({ store, status, findings, passed, skipped }: Diagnosis): string {
  const problems = findings.filter(({ level }) => level === "problem").length;
  const notes = findings.length > problems ? `, ${plural(findings.length - problems, "note")}` : "";
  const checks = [
    ...passed.map(({ check, seen }) => ["ok", check, seen]),
    ...skipped.map((check) => ["-", check, "not checked: the store has nothing to go by"]),
  ];
  const sections = [
    [`Store: ${store}`],
    ...findings.map(formatFinding),
    status === "no_store" || checks.length === 0 ? [] : ["Checks", ...table("lll", checks)],
    [`${problems > 0 ? plural(problems, "problem") : "No problems"}${notes}.`],
  ];
  return print(sections);
}

function formatFinding({ code, level, agent, seen, fix }: Finding): string[] {
  return [
    `${level === "problem" ? "Problem" : "Note"}: ${code}${agent === undefined ? "" : ` (agent ${agent})`}`,
    ...paragraph(printable(seen)),
    ...paragraph(printable(`To do: ${fix}`)),
  ];
}
