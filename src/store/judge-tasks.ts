export const JUDGE_TASKS = {};
