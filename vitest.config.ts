import { availableParallelism } from 'node:os';
import { svelte } from '@sveltejs/vite-plugin-svelte';
import { defineConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';

/** These take minutes, though they are short. Started last, as short files are, they would leave the other cores idle. */
const SLOWEST = /docs\/examples|faults\/stopped-commands|shipping\//;

class SlowestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const rank = ({ moduleId }: TestSpecification): number => Number(!SLOWEST.test(moduleId));
    return (await super.sort(files)).toSorted((a, b) => rank(a) - rank(b));
  }
}

export default defineConfig({
  test: {
    // Vitest would leave one of two cores idle.
    maxWorkers: process.env.CI || availableParallelism() <= 2 ? 2 : undefined,
    sequence: { sequencer: SlowestFirst },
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
