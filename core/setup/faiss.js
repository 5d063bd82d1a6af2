import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join, resolve } from 'node:path';
import { ADDONS } from './addons.js';
import { ensureOwnAddon, linkFrom } from './compiler.js';
import { ensureRuntime } from './runtime.js';
import { SetupError } from './steps.js';

/**
 * @typedef {object} FaissLibrary
 * @property {string} prefix Holds `include/faiss` and `lib`.
 * @property {'faiss' | 'faiss_avx2'} name
 */

/**
 * The libfaiss under `FAISS_ROOT` or else the runtime's, in the fastest build that this CPU runs.
 * @returns {FaissLibrary | undefined}
 */
export function findFaiss() {
  const prefix = process.env.FAISS_ROOT ? resolve(process.env.FAISS_ROOT) : ensureRuntime().prefix;
  if (!prefix) return undefined;
  if (!existsSync(join(prefix, 'include', 'faiss', 'Index.h'))) {
    throw new SetupError(`${prefix} has no include/faiss/Index.h. Point FAISS_ROOT at an installed libfaiss.`);
  }
  const runsAvx2 = createRequire(import.meta.url)(ADDONS.kernels()).simd !== 'plain';
  return { prefix, name: hasAvx2Build(prefix) && runsAvx2 ? 'faiss_avx2' : 'faiss' };
}

/**
 * @param {string} prefix
 * @returns {boolean}
 */
export function hasAvx2Build(prefix) {
  return ['so', 'dylib'].some((ending) => existsSync(join(prefix, 'lib', `libfaiss_avx2.${ending}`)));
}

/**
 * @param {FaissLibrary} library
 * @returns {string} The addon's file.
 */
export function ensureFaissAddon({ prefix, name }) {
  return ensureOwnAddon('faiss', 'Compiling the FAISS backend', {
    compileFlags: ['-O2', '-ffp-contract=fast', `-I${join(prefix, 'include')}`],
    linkFlags: linkFrom(prefix, name),
  });
}
