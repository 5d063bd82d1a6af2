// What set-up found last time. While no source has changed, a command starts from this and checks nothing else. It is
// on the path of every command, so it imports little.
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { cacheFolder, packageRoot } from './places.js';

/**
 * @typedef {object} EngineBuild What run-engine.cjs needs.
 * @property {string} bundle
 * @property {string} codeCaches A folder.
 * @property {Record<string, string>} addons
 */

/** @typedef {{ node: string, snapshot?: string, build: EngineBuild }} LaunchRecord */
/** @typedef {'cli' | 'operations' | 'cuda'} EngineEntry */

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
 * Two copies of Boxwood may share one. That costs only time, because the stamp names the copy.
 * @returns {string}
 */
function recordFile() {
  return join(cacheFolder(), 'launch', `${packageRoot.replace(/\W+/g, '-').slice(-100)}.json`);
}

/**
 * @param {string} stamp
 * @returns {LaunchRecord | undefined}
 */
export function recallLaunch(stamp) {
  try {
    /** @type {LaunchRecord & { stamp: string, cache: string }} */
    const record = JSON.parse(readFileSync(recordFile(), 'utf8'));
    const { node, snapshot = node, build } = record;
    const isWhole = [node, snapshot, build.bundle, ...Object.values(build.addons)].every(existsSync);
    return record.stamp === stamp && record.cache === cacheFolder() && isWhole ? record : undefined;
  } catch {
    return undefined;
  }
}

/**
 * @param {string} stamp
 * @param {LaunchRecord} record
 * @returns {void}
 */
export function rememberLaunch(stamp, record) {
  const partial = `${recordFile()}.${process.pid}`;
  try {
    mkdirSync(dirname(partial), { recursive: true });
    writeFileSync(partial, JSON.stringify({ ...record, cache: cacheFolder(), stamp }));
    renameSync(partial, recordFile());
  } catch {
    // It only saves time, and the app runs without a cache.
  }
}

/**
 * @param {LaunchRecord} record
 * @param {EngineEntry} entry
 * @returns {{ program: string, args: string[], env: Record<string, string> }} `env` is added to the environment.
 */
export function launchCommand({ node, snapshot, build }, entry) {
  // V8 options in NODE_OPTIONS would differ from those that the snapshot was made with.
  const flags = snapshot && !process.env.NODE_OPTIONS ? ['--snapshot-blob', snapshot] : [];
  return {
    program: node,
    args: [...flags, join(packageRoot, 'core/setup/run-engine.cjs'), entry],
    env: { BOXWOOD_NODE: node, BOXWOOD_ENGINE_BUILD: JSON.stringify(build), NODE_COMPILE_CACHE: build.codeCaches },
  };
}
