// The engine runs from a bundle of the sources. It starts in a fraction of the time, and Node does not run TypeScript
// from inside node_modules, where an installed copy lives.
import { readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { carriedFolder, isApp, keyedFolder, packageRoot } from './places.js';
import { ensureRuntime } from './runtime.js';
import { ensureFolder, runProgram } from './steps.js';

export const BUNDLE_FILE = 'engine.js';
/** Every command loads these, and they have no native parts. Other packages stay where npm put them. */
export const BUNDLED_PACKAGES = ['zod', 'commander'];
/** A running job still starts threads from its bundle, so an outdated one is kept this long. */
const KEEP_OUTDATED_MS = 7 * 24 * 3600_000;

/**
 * @param {string} stamp Of the sources.
 * @returns {Pick<import('./launch-record.js').EngineBuild, 'bundle' | 'codeCaches'>}
 */
export function ensureEngineBundle(stamp) {
  if (isApp) {
    const bundle = join(carriedFolder, BUNDLE_FILE);
    return { bundle, codeCaches: keyedFolder('code', [readFileSync(bundle)]) };
  }
  const family = keyedFolder('engine', [packageRoot]);
  const folder = ensureFolder(join(family, basename(keyedFolder('bundle', [stamp]))), undefined, (target) => {
    removeOutdated(family);
    runProgram(ensureRuntime().node, [join(packageRoot, 'core/setup/build-engine.js'), join(target, BUNDLE_FILE)]);
  });
  return { bundle: join(folder, BUNDLE_FILE), codeCaches: join(folder, 'code') };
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
