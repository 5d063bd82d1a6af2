import { delimiter, dirname, join } from 'node:path';
import { ensureNpmNode, INSTALLING_NODE } from './npm-runtime.js';
import { findConda, keyedFolder } from './places.js';
import { ensureFolder, isReady, READY_MARKER, runProgram } from './steps.js';

/**
 * @typedef {object} Runtime
 * @property {string} node The Node that runs engines.
 * @property {string} [prefix] The conda environment with libfaiss and libdeflate, where there is one.
 */

// libfaiss 1.7.4 is the newest conda-forge build with SIMD: 1.10 is about 13 times slower on fp16 indexes.
const PACKAGES = [
  'nodejs=24',
  'libfaiss=1.7.4=*cpu',
  ...(process.arch === 'x64' ? ['libfaiss-avx2=1.7.4=*cpu'] : []),
  'libopenblas=*=*openmp*',
  'libdeflate',
];

const INSTALLING_RUNTIME = 'Installing Node 24 and FAISS from conda-forge';

/**
 * @param {string} conda
 * @param {string} prefix
 * @param {string[]} packages
 * @param {NodeJS.ProcessEnv} [env]
 * @returns {void}
 */
export function createCondaEnvironment(conda, prefix, packages, env = process.env) {
  runProgram(conda, ['create', '-y', '-q', '-p', prefix, '--override-channels', '-c', 'conda-forge', ...packages], {
    env,
  });
}

/** @returns {string} */
function condaPrefix() {
  return keyedFolder('runtime', PACKAGES);
}

/** @returns {string} */
export function condaRuntimeMarker() {
  return join(condaPrefix(), READY_MARKER);
}

/**
 * The conda environment, made on first use. Without conda, the user's own Node if it will do, or else npm's.
 * @returns {Runtime}
 */
export function ensureRuntime() {
  const prefix = condaPrefix();
  if (!isReady(prefix)) {
    const conda = findConda();
    if (!conda) return { node: ownNode() ?? ensureNpmNode() };
    ensureFolder(prefix, INSTALLING_RUNTIME, () => createCondaEnvironment(conda, prefix, PACKAGES));
  }
  return { node: join(prefix, 'bin', 'node'), prefix };
}

/** @returns {string | undefined} The step by which this machine gets its runtime, if it takes one. */
export function runtimeStep() {
  if (isReady(condaPrefix()) || findConda()) return INSTALLING_RUNTIME;
  return ownNode() ? undefined : INSTALLING_NODE;
}

/** @returns {string | undefined} */
function ownNode() {
  if (process.env.BOXWOOD_NODE) return process.env.BOXWOOD_NODE;
  // Before 24, fetch may ignore proxies. Some distributions build Node without TypeScript.
  return parseInt(process.versions.node) >= 24 && process.features.typescript ? process.execPath : undefined;
}

/**
 * An environment in which `node` and `npm` are the engine's.
 * @param {Runtime} runtime
 * @returns {NodeJS.ProcessEnv}
 */
export function toolEnvironment(runtime) {
  return { ...process.env, PATH: `${dirname(runtime.node)}${delimiter}${process.env.PATH ?? ''}` };
}
