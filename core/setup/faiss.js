import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join, resolve } from 'node:path';
import { ADDONS } from './addons.js';
import { ensureAddon, libraryFolder, linkFrom, ownRecipe, ownSources } from './compiler.js';
import { ensureRuntime } from './runtime.js';
import { SetupError } from './steps.js';

/**
 * @typedef {object} FaissLibrary
 * @property {string} prefix Holds `include/faiss` and `lib` or `lib64`.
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
  if (!libraryFolder(prefix, 'faiss')) {
    throw new SetupError(`${prefix} has no shared libfaiss in lib or lib64. Build FAISS with -DBUILD_SHARED_LIBS=ON.`);
  }
  const runsAvx2 = createRequire(import.meta.url)(ADDONS.kernels()).simd !== 'plain';
  return { prefix, name: hasAvx2Build(prefix) && runsAvx2 ? 'faiss_avx2' : 'faiss' };
}

/**
 * @param {string} prefix
 * @returns {boolean}
 */
function hasAvx2Build(prefix) {
  return libraryFolder(prefix, 'faiss_avx2') !== undefined;
}

/**
 * @param {FaissLibrary} library
 * @returns {import('./compiler.js').AddonRecipe}
 */
function faissRecipe({ prefix, name }) {
  return ownRecipe('faiss', 'Compiling the FAISS backend', {
    // That header holds the version, which may change under the same FAISS_ROOT.
    keyFiles: [...ownSources('faiss').keyFiles, join(prefix, 'include', 'faiss', 'Index.h')],
    compileFlags: ['-O2', '-ffp-contract=fast', `-I${join(prefix, 'include')}`],
    linkFlags: linkFrom(prefix, name),
  });
}

/**
 * @param {string} prefix
 * @returns {import('./compiler.js').AddonRecipe[]} One for each build of libfaiss there.
 */
export function faissRecipes(prefix) {
  const avx2 = hasAvx2Build(prefix) ? [faissRecipe({ prefix, name: 'faiss_avx2' })] : [];
  return [faissRecipe({ prefix, name: 'faiss' }), ...avx2];
}

/**
 * @param {FaissLibrary} library
 * @returns {string} The addon's file.
 */
export function ensureFaissAddon(library) {
  return ensureAddon(faissRecipe(library));
}
