import { copyFileSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { keyedFolder, packageRoot } from './places.js';
import { ensureRuntime, toolEnvironment } from './runtime.js';
import { ensureFolder, runProgram, SetupError } from './steps.js';

/** npm leaves a file named package-lock.json out of a published package. */
const LOCK = 'core/setup/transformers/lock.json';

/** @returns {string} */
export function transformersFolder() {
  return keyedFolder('transformers', [readFileSync(join(packageRoot, LOCK))]);
}

/**
 * transformers.js is made for one version of onnxruntime, so an older one that still had the binary cannot stand in.
 * @returns {{ problem: string, remedy: string } | undefined}
 */
export function whyNoModels() {
  if (process.platform !== 'darwin' || process.arch !== 'x64') return undefined;
  return {
    problem: 'Models cannot run on an Intel Mac, because onnxruntime is no longer built for it',
    remedy:
      'Run "boxwood serve" on a Linux server, and work in the browser. On Apple silicon, install a Node and a conda for arm64.',
  };
}

/**
 * Call it before anything is downloaded for a model.
 * @returns {void}
 */
export function requireModelsCanRun() {
  const obstacle = whyNoModels();
  if (obstacle) throw new SetupError(`${obstacle.problem}. ${obstacle.remedy}`);
}

/**
 * `@huggingface/transformers` and ONNX Runtime take 470 MB, so they go into the cache when something is first embedded.
 * The CPU binaries come inside the packages, and need no install script.
 * @returns {string} A folder from which the package resolves.
 */
export function ensureTransformers() {
  requireModelsCanRun();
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
