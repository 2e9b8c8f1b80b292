export const ROLES = ["write", "read", "review", "admin"] as const;
export type Role = (typeof ROLES)[number];

/** A role, or `any` of them, or the signed token of one `turn`. */
export type Need = Role | "any" | "turn" | "nothing";

const GRANTS: Record<Role, Need[]> = {
  write: ["any", "write"],
  read: ["any", "read"],
  review: ["any", "write", "read", "review"],
  admin: ["any", "write", "read", "review", "admin"],
};

/** What each route needs, by its method and its path as hono is given it, without the patterns in braces. */
export const NEEDS: Record<string, Need> = {
  "GET /healthz": "nothing",
  "GET /readyz": "nothing",
  "GET /openapi.json": "nothing",
  "GET /runbook": "nothing",

  "POST /v1/collector/batches": "write",
  "POST /v1/collector/catalogues": "write",
  "POST /v1/collector/revisions": "write",
  "POST /v1/labels": "write",
  "DELETE /v1/labels/:id": "write",
  // An agent's own gauges: counts by agent, model and tool, with no turn and no text.
  "GET /v1/collector/overview": "any",

  "GET /metrics": "read",
  "GET /v1/report": "read",
  "GET /v1/turns": "read",

  // These show turns, and change what the estimates rest on.
  "POST /v1/audits": "review",
  "POST /v1/collector/judge": "review",

  "POST /v1/collector/upkeep": "admin",

  "POST /v1/corrections": "turn",
  "OPTIONS /v1/corrections": "nothing",

  "GET /ui": "read",
  "GET /ui/changes": "read",
  "GET /ui/tool": "read",
  "GET /ui/pairs": "read",
  "GET /ui/turns": "read",
  "GET /ui/turn": "read",
  "GET /ui/review": "read",
  "POST /ui/:action": "review",
  "GET /ui/assets/:file": "nothing",
  "GET /ui/login": "nothing",
  "POST /ui/login": "nothing",
  "POST /ui/logout": "nothing",
};

export function nameOfRoute(method: string, path: string): string {
  return `${method} ${path.replace(/(:\w+)\{[^/]*\}/g, "$1").replace(/(?<=.)\/$/, "")}`;
}

/** Closed by default: a route that the table lacks is the administrator's alone. */
export function needOf(method: string, path: string): Need {
  return NEEDS[nameOfRoute(method, path)] ?? "admin";
}

export function allows(role: Role, need: Need): boolean {
  return GRANTS[role].includes(need);
}
