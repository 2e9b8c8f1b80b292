import { drawAudit } from "./audits.js";
import { INSIGHT_TASKS } from "./insight/index.js";
import { INTAKE_TASKS } from "./intake-tasks.js";
import { JUDGE_TASKS } from "./judge-tasks.js";
import { REVIEW_TASKS } from "./review/index.js";
import type { Selection } from "./store.js";
import { reading, writing } from "./task.js";
import { answerable } from "./upkeep/range.js";

/** What `Store.run` can be asked for, by name. */
export const TASKS = {
  drawAudit: writing(drawAudit),
  answerable: reading(({ db }, range: Pick<Selection, "from" | "to">) => answerable(db, range)),
  ...INSIGHT_TASKS,
  ...REVIEW_TASKS,
  ...JUDGE_TASKS,
  ...INTAKE_TASKS,
};

export type TaskName = keyof typeof TASKS;
export type ArgumentOf<N extends TaskName> = Parameters<(typeof TASKS)[N]["run"]>[1];
export type ResultOf<N extends TaskName> = Awaited<ReturnType<(typeof TASKS)[N]["run"]>>;
export type RunTask = <N extends TaskName>(name: N, argument: ArgumentOf<N>) => Promise<ResultOf<N>>;
