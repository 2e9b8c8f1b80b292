import { defineConfig } from "vitest/config";

export default defineConfig(({ mode }) => ({
  test: {
    include: [mode === "package" ? "test/package/*.check.ts" : "test/**/*.test.ts"],
    // Limits for a hang, not measures of speed.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    execArgv: ["--expose-gc", "--disable-warning=ExperimentalWarning"],
    // The built package runs as Node loads it, with its worker thread.
    server: { deps: { external: [/\/dist\//] } },
  },
}));
