import { createHash } from 'node:crypto';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { packageRoot } from './places.js';
import { ensureRuntime, toolEnvironment } from './runtime.js';
import { announce, runProgram, SetupError } from './steps.js';

export const INSTALLING_PACKAGES = 'Installing npm packages';
const LOCK_FILE = join(packageRoot, 'package-lock.json');

/** @returns {boolean} An installed copy of Boxwood has no lock file, and npm has installed its packages. */
export function isCheckout() {
  return existsSync(LOCK_FILE);
}

/**
 * Installs the npm packages of a checkout when they are missing or the lock file has changed.
 * @returns {void}
 */
export function ensureDependencies() {
  if (!isCheckout()) return;
  const wanted = createHash('sha256').update(readFileSync(LOCK_FILE)).digest('hex');
  const stamp = join(packageRoot, 'node_modules', '.boxwood-lock');
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === wanted) return;
  // Removed, not overwritten: a node_modules that was copied with hard links shares this file with its original.
  rmSync(stamp, { force: true });
  // On the engine's Node, because npm leaves out optional binaries that ask for a newer one than it runs on.
  const env = toolEnvironment(ensureRuntime());
  announce(INSTALLING_PACKAGES, () => {
    runProgram('npm', ['install', '--no-save', '--include=dev', '--no-audit', '--no-fund'], { cwd: packageRoot, env });
  });
  writeFileSync(stamp, wanted);
}

/**
 * The folder of an npm package, found without loading it or consulting its `exports`.
 * @param {string} name
 * @param {string} [dependent] The folder of the package that needs it.
 * @returns {string | undefined}
 */
export function findDependency(name, dependent = packageRoot) {
  return searchPath(dependent)
    .map((parent) => join(parent, name))
    .find((folder) => existsSync(join(folder, 'package.json')));
}

/**
 * @param {string} dependent
 * @returns {string[]} The node_modules folders in which a package's imports are looked up.
 */
export function searchPath(dependent) {
  return createRequire(join(dependent, 'package.json')).resolve.paths('any-package') ?? [];
}

/**
 * @param {string} name
 * @returns {string}
 */
export function dependencyFolder(name) {
  const found = findDependency(name);
  if (!found) throw new SetupError(`The npm package ${name} is not installed. Run "npm install" in ${packageRoot}.`);
  return found;
}
