/** For `vi.mock("node:timers")`, since fake timers replace only the global ones. */
export const fakeable = async (original) => ({
  ...(await original()),
  setTimeout: (work: () => void, delay) => globalThis.setTimeout(work, delay),
  clearTimeout: (timer) => globalThis.clearTimeout(timer),
});
