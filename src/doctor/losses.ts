import { DAY } from "../measure/time.js";
import type { NoticeTotal } from "../store/notices.js";
import type { DropReason } from "../support/health.js";
import { plural } from "../support/numbers.js";
import type { Evidence } from "./evidence.js";
import { type Finding, type Result, when } from "./finding.js";

const DROPS: Record<DropReason, [why: string, fix: string]> = {
  queue_full: [
    "the queue was full",
    "The store was slow or down. Mend that, or raise the library's queue option to outlast it.",
  ],
  store_error: [
    "the store kept failing",
    "The warning of the app or the proxy gives the store's error. Check its disk space, locks and connections.",
  ],
  expired: [
    "the reply was never read to its end, or too many were open at once",
    "Have the app read each stream to its end, or abort it. The limits on open calls are in docs/capture.md.",
  ],
  too_large: [
    "the request or the reply was too large to read",
    "The calls themselves went through. Keep files out of their bodies; the limits are in docs/capture.md.",
  ],
  internal_error: [
    "toolsight failed to read them",
    "Upgrade toolsight. If it goes on, report it with the warning that the app or the proxy printed.",
  ],
  spool_damaged: [
    "their file in the spool was damaged",
    "Check the disk, and that nothing else changes or cleans the spool's folder.",
  ],
  too_old: [
    "the store had already pruned their time",
    "Check the sender's clock. To take in older traffic, use another store: see docs/data.md.",
  ],
  closed: ["they ended after close()", "Await the last model call before sight.close()."],
  refused: [
    "the collector refused them",
    "The warning of the app or the proxy gives the cause. Check the collector's address and version, and the limits in docs/collector.md.",
  ],
};

export function checkEndpoints(evidence: Evidence): Result {
  return check(evidence, "endpoint", "no model call went to an endpoint that is not read", ({ subject, count }) => ({
    code: "unrecognised_endpoint",
    seen: `POST ${subject} is no endpoint that toolsight reads, and had ${plural(count, "request")} that looked like a model call`,
    fix: "The path decides the format. Have the client (or the agent behind the proxy) use one that is read, such as /v1/messages, /responses or /chat/completions, which most gateways also serve. All are in docs/capture.md.",
  }));
}

export function checkDrops(evidence: Evidence): Result {
  const reasons = new Map(Object.entries(DROPS));
  return check(evidence, "drop", "no process has told of a dropped model call", ({ subject, count }) => {
    const [why, fix] = reasons.get(subject) ?? ["of a cause that a newer version knows", "Upgrade toolsight."];
    return { code: "drops", seen: `${plural(count, "model call")} went unrecorded (${subject}), because ${why}`, fix };
  });
}

function check(
  { notices, now, from = now - DAY }: Evidence,
  kind: NoticeTotal["kind"],
  passed: string,
  describe: (notice: NoticeTotal) => Omit<Finding, "level">,
): Result {
  const findings = (notices ?? [])
    .filter((notice) => notice.kind === kind)
    .map((notice): Finding => {
      const { code, seen, fix } = describe(notice);
      const level = notice.lastAt >= from ? "problem" : "note";
      return { code, level, agent: notice.agent, seen: `${seen}. The latest was at ${when(notice.lastAt)}.`, fix };
    });
  return { findings, passed: notices && passed };
}
