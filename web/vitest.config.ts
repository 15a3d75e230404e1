import { defineConfig } from "vitest/config";

/** Only a failing test waits this long. It allows for a real agent that starts on a loaded machine. */
const DEADLINE_MS = Number(process.env.TIELINE_DEADLINE_MS ?? 60_000);

const inBrowser = (name: string, include: string) => ({
  test: {
    name,
    include: [include],
    // One browser serves file after file. Tests share nothing else.
    isolate: false,
    globalSetup: "tests/support/setup.ts",
    provide: { deadline: DEADLINE_MS },
    expect: { poll: { timeout: DEADLINE_MS } },
    // Longer than any one wait, whose own failure says more.
    testTimeout: 5 * DEADLINE_MS,
    hookTimeout: 2 * DEADLINE_MS,
  },
});

/** Outside the tests: each runs only with `--mode` and its name. */
const CHORES: Partial<Record<string, string>> = {
  screenshot: "tests/screenshot/scene.ts",
  "bench-keys": "tests/benchmark/keys.ts",
  "bench-views": "tests/benchmark/views.ts",
};

export default defineConfig(({ mode }) => ({
  test: {
    // Each has a browser, a hub and agents.
    maxWorkers: 2,
    projects: CHORES[mode]
      ? [inBrowser(mode, CHORES[mode])]
      : [
          { test: { name: "unit", include: ["src/**/*.test.ts"] } },
          inBrowser("browser", "tests/**/*.test.ts"),
        ],
  },
}));
