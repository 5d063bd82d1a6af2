import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    maxWorkers: process.env.CI ? 2 : undefined,
    setupFiles: ['test/support/setup.ts'],
    // Generous, because the first test to need a Python library or Electron installs it.
    testTimeout: 300_000,
    hookTimeout: 300_000,
    expect: { poll: { timeout: 20_000 } },
  },
});
