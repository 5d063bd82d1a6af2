import { availableParallelism } from 'node:os';
import { svelte } from '@sveltejs/vite-plugin-svelte';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    // Vitest would leave one of two cores idle.
    maxWorkers: process.env.CI || availableParallelism() <= 2 ? 2 : undefined,
    setupFiles: ['test/support/setup.ts'],
    // Generous, because the first test to need a Python library or Electron installs it.
    testTimeout: 300_000,
    hookTimeout: 300_000,
    expect: { poll: { timeout: 20_000 } },
    projects: [
      { extends: true, test: { name: 'node', include: ['test/**/*.test.ts'], exclude: ['test/renderer/**'] } },
      {
        extends: true,
        plugins: [svelte({ configFile: false })],
        resolve: { conditions: ['browser'] },
        test: {
          name: 'page',
          include: ['test/renderer/**/*.test.ts'],
          environment: './test/support/page-environment.ts',
        },
      },
    ],
  },
});
