// The engine runs from a bundle of the sources. It starts in a fraction of the time, and Node does not run TypeScript
// from inside node_modules, where an installed copy lives.
import { readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { carriedFolder, isApp, keyedFolder, packageRoot } from './places.js';
import { ensureRuntime } from './runtime.js';
import { ensureFolder, runProgram } from './steps.js';

export const CARRIED_BUNDLE = 'engine';
/** Plain JavaScript that common commands load, which is quicker from the bundle. The others stay in node_modules. */
export const BUNDLED_PACKAGES = [
  '@msgpack/msgpack',
  'commander',
  'csv-parse',
  'csv-stringify',
  'fastest-levenshtein',
  'tar-stream',
  'zod',
];
/** A running job still starts threads from its bundle, so an outdated one is kept this long. */
const KEEP_OUTDATED_MS = 7 * 24 * 3600_000;

/**
 * @param {string} stamp Of the sources.
 * @returns {Pick<import('./launch-cache.js').Launch, 'bundle' | 'compileCache'>}
 */
export function ensureEngineBundle(stamp) {
  if (isApp) return { bundle: join(carriedFolder, CARRIED_BUNDLE), compileCache: keyedFolder('code', [stamp]) };
  const family = keyedFolder('engine', [packageRoot]);
  const bundle = ensureFolder(join(family, basename(keyedFolder('bundle', [stamp]))), undefined, (target) => {
    removeOutdated(family);
    runProgram(ensureRuntime().node, [join(packageRoot, 'core/setup/build-engine.js'), target]);
  });
  return { bundle, compileCache: join(bundle, 'code') };
}

/** @returns {string[]} */
export function externalPackages() {
  const { dependencies, optionalDependencies } = JSON.parse(readFileSync(join(packageRoot, 'package.json'), 'utf8'));
  return Object.keys({ ...dependencies, ...optionalDependencies }).filter((name) => !BUNDLED_PACKAGES.includes(name));
}

/**
 * @param {string} family
 * @returns {void}
 */
function removeOutdated(family) {
  const newestFirst = readdirSync(family)
    .filter((name) => !name.endsWith('.lock'))
    .map((name) => ({ path: join(family, name), built: statSync(join(family, name)).mtimeMs }))
    .sort((a, b) => b.built - a.built);
  // A bundle became outdated when the next was built.
  newestFirst.slice(1).forEach(({ path }, index) => {
    if (Date.now() - newestFirst[index].built > KEEP_OUTDATED_MS) rmSync(path, { recursive: true, force: true });
  });
}
