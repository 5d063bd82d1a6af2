// What set-up found last time. While no source has changed, a command starts from this and checks nothing else.
// Every command loads this file, so it imports little.
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { dirname, join } from 'node:path';
import { cacheFolder, findConda, packageRoot } from './places.js';

/** A file without it may name an engine that does not wait for the launcher's word. */
const FORMAT_VERSION = 2;

/**
 * @typedef {object} Launch The paths from which an engine starts.
 * @property {string} node
 * @property {string} [snapshot]
 * @property {string} bundle A folder with a file for each entry point.
 * @property {string} compileCache A folder for Node's compile cache.
 * @property {Record<string, string>} addons
 * @property {string} [awaitedRuntime] Only without conda: a file that will exist once its runtime does.
 */

/** @typedef {keyof typeof import('./entry-points.js').ENGINES} EngineEntry */

/**
 * Changes when a source of the engine does, or the npm packages.
 * @returns {string}
 */
export function sourceStamp() {
  const files = ['package.json', 'package-lock.json', 'node_modules/.boxwood-lock'];
  return `${packageRoot} ${files.map((file) => changeTime(join(packageRoot, file)))} ${stampOf(join(packageRoot, 'core'))}`;
}

/**
 * @param {string} folder
 * @returns {string}
 */
function stampOf(folder) {
  let stamp = '';
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    const path = `${folder}/${entry.name}`;
    stamp += `${entry.name} ${entry.isDirectory() ? stampOf(path) : changeTime(path)};`;
  }
  return stamp;
}

/**
 * @param {string} path
 * @returns {number | undefined}
 */
function changeTime(path) {
  return statSync(path, { throwIfNoEntry: false })?.ctimeMs;
}

/**
 * Two copies of Boxwood with similar paths may get the same file. That is harmless, because the stamp holds the path.
 * @returns {string}
 */
function launchFile() {
  return join(cacheFolder(), 'launch', `${packageRoot.replace(/\W+/g, '-').slice(-100)}.json`);
}

/**
 * @param {string} stamp
 * @returns {Launch | undefined}
 */
export function recallLaunch(stamp) {
  const launch = lastLaunch();
  return launch?.stamp === stamp ? launch : undefined;
}

/**
 * It is out of date unless its stamp is still that of the sources.
 * @returns {(Launch & { stamp: string }) | undefined}
 */
export function lastLaunch() {
  try {
    /** @type {Launch & { stamp: string, cache: string, formatVersion?: number }} */
    const launch = JSON.parse(readFileSync(launchFile(), 'utf8'));
    const { node, snapshot = node, bundle, addons, awaitedRuntime } = launch;
    if (awaitedRuntime && (findConda() || existsSync(awaitedRuntime))) return undefined;
    const isWhole = [node, snapshot, bundle, ...Object.values(addons)].every(existsSync);
    return launch.formatVersion === FORMAT_VERSION && launch.cache === cacheFolder() && isWhole ? launch : undefined;
  } catch {
    return undefined;
  }
}

/**
 * @param {string} stamp
 * @param {Launch} launch
 * @returns {void}
 */
export function rememberLaunch(stamp, launch) {
  const partial = `${launchFile()}.${process.pid}`;
  try {
    mkdirSync(dirname(partial), { recursive: true });
    writeFileSync(partial, JSON.stringify({ formatVersion: FORMAT_VERSION, ...launch, cache: cacheFolder(), stamp }));
    renameSync(partial, launchFile());
  } catch {
    // The file only saves time, and the packaged app must run where the cache cannot be written.
  }
}

/**
 * @param {Launch} launch
 * @param {EngineEntry} entry
 * @returns {{ program: string, args: string[], env: Record<string, string> }} `env` is added to the environment.
 */
export function launchCommand({ node, snapshot, bundle, compileCache, addons }, entry) {
  // V8 options in NODE_OPTIONS would differ from those that the snapshot was made with.
  const flags = snapshot && !process.env.NODE_OPTIONS ? ['--snapshot-blob', snapshot] : [];
  return {
    program: node,
    args: [...flags, join(bundle, `${entry}.cjs`)],
    env: {
      BOXWOOD_NODE: node,
      BOXWOOD_ROOT: packageRoot,
      BOXWOOD_ADDONS: JSON.stringify(addons),
      // Unlike a call of `module.enableCompileCache`, the variable also covers the entry point's own imports.
      NODE_COMPILE_CACHE: compileCache,
      // A worker thread cannot set a variable for native code.
      ORT_DISABLE_TELEMETRY: '1',
      // Node's fetch otherwise ignores HTTPS_PROXY, which npm and conda obey.
      NODE_USE_ENV_PROXY: process.env.NODE_USE_ENV_PROXY ?? '1',
      // By default glibc maps and unmaps each large block, such as a record or the snapshot. The page faults then cost more
      // than the copy.
      MALLOC_MMAP_THRESHOLD_: String(16 << 20),
      MALLOC_TRIM_THRESHOLD_: String(128 << 20),
      // sharp decodes on libuv's threads, of which the whole process has 4 unless it is told otherwise at its start.
      UV_THREADPOOL_SIZE: process.env.UV_THREADPOOL_SIZE ?? String(Math.max(4, availableParallelism())),
    },
  };
}
