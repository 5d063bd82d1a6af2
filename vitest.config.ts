import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    // Vitest would leave one of two cores idle.
    maxWorkers: process.env.CI || availableParallelism() <= 2 ? 2 : undefined,
    setupFiles: ['test/support/setup.ts'],
    // Generous, because the first test to need a Python library or Electron installs it.
    testTimeout: 300_000,
    hookTimeout: 300_000,
    expect: { poll: { timeout: 20_000 } },
  },
});
