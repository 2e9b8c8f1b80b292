import type { Health } from "../support/health.js";

/** Tells of a POST that no reader takes, if it looks like a model call. */
export function noteUnrecognised(_url: string, _body: unknown, _health: Health): void {}
