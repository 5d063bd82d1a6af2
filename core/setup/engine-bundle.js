// The engine runs from a bundle of the sources. It starts in half the time, and Node does not run TypeScript from
// inside node_modules, where an installed copy lives.
import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, dirname, join } from 'node:path';
import { dependencyFolder, findDependency } from './dependencies.js';
import { carriedFolder, isApp, keyedFolder, packageRoot } from './places.js';
import { ensureFolder } from './steps.js';

const ENTRY_POINTS = {
  cli: 'core/cli/main.ts',
  workbench: 'core/workbench/engine-main.ts',
  readers: 'core/library/readers-main.ts',
  worker: 'core/parallel/worker.ts',
};
/** Every command loads these, and they have no native parts. Other packages stay where npm put them. */
export const BUNDLED_PACKAGES = ['zod', 'commander'];
/** A running job still loads parts of its bundle, so an outdated one is kept this long. */
const KEEP_OUTDATED_MS = 7 * 24 * 3600_000;

/**
 * @param {keyof typeof ENTRY_POINTS} entry
 * @returns {{ script: string, env: Record<string, string> }} What Node should run, and variables to add for it.
 */
export function engineScript(entry) {
  const folder = isApp ? join(carriedFolder, 'engine') : ensureBundle();
  const compileCache = isApp ? keyedFolder('compile-cache', [manifestText()]) : join(folder, 'compile-cache');
  return { script: join(folder, `${entry}.js`), env: { NODE_COMPILE_CACHE: compileCache } };
}

/** @returns {string} */
function ensureBundle() {
  const family = keyedFolder('engine', [packageRoot]);
  const version = basename(keyedFolder('bundle', [...stamps(join(packageRoot, 'core')), manifestText()]));
  return ensureFolder(join(family, version), undefined, (folder) => {
    removeOutdated(family);
    bundleEngine(folder, { 'process.env.BOXWOOD_PACKAGE_ROOT': JSON.stringify(packageRoot) });
    linkPackages(folder);
  });
}

/** @returns {string} */
function manifestText() {
  return readFileSync(join(packageRoot, 'package.json'), 'utf8');
}

/**
 * @param {string} folder
 * @returns {string[]}
 */
function stamps(folder) {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = `${folder}/${entry.name}`;
    if (entry.isDirectory()) return stamps(path);
    const { size, ctimeMs } = statSync(path);
    return `${path} ${size} ${ctimeMs}`;
  });
}

/** @returns {string[]} */
export function externalPackages() {
  const { dependencies, optionalDependencies } = JSON.parse(manifestText());
  return Object.keys({ ...dependencies, ...optionalDependencies }).filter((name) => !BUNDLED_PACKAGES.includes(name));
}

/**
 * @param {string} folder Two levels below the package's root, unless `define` says where that is.
 * @param {Record<string, string>} [define]
 * @returns {void}
 */
export function bundleEngine(folder, define = {}) {
  /** @type {typeof import('esbuild')} */
  const esbuild = createRequire(import.meta.url)(dependencyFolder('esbuild'));
  esbuild.buildSync({
    absWorkingDir: packageRoot,
    entryPoints: ENTRY_POINTS,
    outdir: folder,
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    target: 'node22',
    external: externalPackages(),
    define,
    logLevel: 'silent',
  });
  writeFileSync(join(folder, 'package.json'), '{ "type": "module" }\n');
}

/**
 * @param {string} folder
 * @returns {void}
 */
function linkPackages(folder) {
  for (const name of externalPackages()) {
    const installed = findDependency(name);
    const link = join(folder, 'node_modules', name);
    mkdirSync(dirname(link), { recursive: true });
    if (installed) symlinkSync(installed, link);
  }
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
