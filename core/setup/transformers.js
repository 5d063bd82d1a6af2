import { copyFileSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { keyedFolder, packageRoot } from './places.js';
import { ensureRuntime, toolEnvironment } from './runtime.js';
import { ensureFolder, runProgram } from './steps.js';

/** npm leaves a file named package-lock.json out of a published package. */
const LOCK = 'core/setup/transformers/lock.json';

/** @returns {string} */
export function transformersFolder() {
  return keyedFolder('transformers', [readFileSync(join(packageRoot, LOCK))]);
}

/**
 * `@huggingface/transformers` and ONNX Runtime take 470 MB, so they go into the cache when something is first embedded.
 * The CPU binaries come inside the packages, and need no install script.
 * @returns {string} A folder from which the package resolves.
 */
export function ensureTransformers() {
  const pinned = join(packageRoot, 'core/setup/transformers');
  return ensureFolder(transformersFolder(), 'Installing the model runtime', (folder) => {
    mkdirSync(folder);
    copyFileSync(join(pinned, 'package.json'), join(folder, 'package.json'));
    copyFileSync(join(packageRoot, LOCK), join(folder, 'package-lock.json'));
    // The runtime's own npm, because a user of the app may have no other.
    const env = toolEnvironment(ensureRuntime());
    runProgram('npm', ['ci', '--ignore-scripts', '--no-audit', '--no-fund'], { cwd: folder, env });
  });
}
