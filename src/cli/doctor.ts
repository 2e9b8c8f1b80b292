import { readReportQuery } from "../api/input.js";
import { type Diagnosis, diagnose } from "../doctor/diagnose.js";
import { locate } from "../store/location.js";
import { formatDiagnosis } from "./format-diagnosis.js";
import { printableJson } from "./text.js";

export interface DoctorFlags {
  store: string;
  agent?: string;
  from?: string | number;
  json?: boolean;
}

/** 1 is taken: every command exits with it for a bad flag. */
const EXIT_CODES: Record<Diagnosis["status"], number> = { healthy: 0, problems: 2, no_store: 3 };

export async function doctor({ store, json, ...query }: DoctorFlags): Promise<void> {
  const { agent, from } = readReportQuery(query);
  const diagnosis = await diagnose(locate(store), { agent, from });
  console.log(json ? printableJson(diagnosis) : formatDiagnosis(diagnosis));
  process.exitCode = EXIT_CODES[diagnosis.status];
}
