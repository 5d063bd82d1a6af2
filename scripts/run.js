// The npm scripts. Each sets up what it needs, then runs its tools on the engine's Node.
import { join } from 'node:path';
import { ensureDependencies } from '../core/setup/dependencies.js';
import { ensureEngine } from '../core/setup/engine.js';
import { cacheFolder, packageRoot } from '../core/setup/places.js';
import { ensureRuntime, toolEnvironment } from '../core/setup/runtime.js';
import { SetupError } from '../core/setup/steps.js';
import { supervise } from '../core/setup/supervise.js';

const [taskName, ...extra] = process.argv.slice(2);

/**
 * @param {string} name
 * @returns {string}
 */
function tool(name) {
  return join(packageRoot, 'node_modules', '.bin', name);
}

const everythingOrExtra = extra.length > 0 ? extra : ['.'];

/** @type {Record<string, { needsEngine?: boolean, commands: string[][] }>} */
const TASKS = {
  setup: { needsEngine: true, commands: [] },
  test: { needsEngine: true, commands: [[tool('vitest'), 'run', ...extra]] },
  'test:fresh': { commands: [['test/fresh/main.ts', ...extra]] },
  'test:arm': { needsEngine: true, commands: [['scripts/test-arm.ts', ...extra]] },
  bench: { needsEngine: true, commands: [['test/bench/main.ts', ...extra]] },
  'bench:gpu': { needsEngine: true, commands: [['test/bench/gpu.ts', ...extra]] },
  fuzz: { needsEngine: true, commands: [['test/fuzz/main.ts', ...extra]] },
  screenshots: { needsEngine: true, commands: [['scripts/screenshots.ts']] },
  types: { commands: [['scripts/library-types.ts']] },
  dist: { needsEngine: true, commands: [['scripts/dist/main.ts', ...extra]] },
  'gpu-kit': { needsEngine: true, commands: [['scripts/gpu-kit/main.ts', ...extra]] },
  lint: {
    commands: [
      [tool('eslint'), '--max-warnings=0', '--no-warn-ignored', ...everythingOrExtra],
      [tool('prettier'), '--check', '--ignore-unknown', '--log-level=warn', ...everythingOrExtra],
      ['scripts/format-cpp.ts', '--check', ...everythingOrExtra.filter((word) => !word.startsWith('-'))],
      ['scripts/lint-python.ts', ...everythingOrExtra.filter((word) => !word.startsWith('-'))],
    ],
  },
  format: {
    commands: [
      [tool('prettier'), '--write', '--ignore-unknown', '--log-level=warn', ...everythingOrExtra],
      ['scripts/format-cpp.ts', ...everythingOrExtra],
      ['scripts/lint-python.ts', '--format', ...everythingOrExtra],
    ],
  },
  typecheck: {
    commands: [
      [tool('tsc')],
      [tool('svelte-check'), '--workspace', 'renderer', '--tsconfig', 'tsconfig.json', '--fail-on-warnings'],
    ],
  },
};

try {
  const { needsEngine, commands } = TASKS[taskName];
  if (needsEngine) ensureEngine();
  else ensureDependencies();
  const runtime = ensureRuntime();
  const env = { ...toolEnvironment(runtime), NODE_COMPILE_CACHE: join(cacheFolder(), 'compile-cache') };
  for (const command of commands) {
    const { status } = await supervise(runtime.node, command, { cwd: packageRoot, env });
    if (status !== 0) process.exit(status);
  }
} catch (error) {
  if (!(error instanceof SetupError)) throw error;
  console.error(`error: ${error.message}`);
  process.exit(1);
}
