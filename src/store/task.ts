import type { Workspace } from "./workspace.js";

/** Work for the store to do in one transaction. Its argument and its result can be cloned. */
export interface Task<Argument, Result> {
  mode: "read" | "write";
  run: (workspace: Workspace, argument: Argument) => Promise<Result>;
}

export function reading<Argument, Result>(run: Task<Argument, Result>["run"]): Task<Argument, Result> {
  return { mode: "read", run };
}

export function writing<Argument, Result>(run: Task<Argument, Result>["run"]): Task<Argument, Result> {
  return { mode: "write", run };
}
