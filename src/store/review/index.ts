export const REVIEW_TASKS = {};
