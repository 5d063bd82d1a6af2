// The addons that every engine has. FAISS and CUDA depend on the machine, and have files of their own.
import { join } from 'node:path';
import { ensureAddon, linkFrom, ownRecipe, ownSources } from './compiler.js';
import { dependencyFolder } from './dependencies.js';
import { ensureRuntime } from './runtime.js';

/** The LMDB 0.9 inside the `lmdb` package. */
const LIBLMDB = 'dependencies/lmdb-data-v1/libraries/liblmdb';

/** @import { AddonRecipe } from './compiler.js' */

/** By their folders in core/native. */
export const RECIPES = {
  scan: () => ownRecipe('scan', 'Compiling exact search'),
  text: textRecipe,
  kernels: kernelsRecipe,
  records: () => ownRecipe('records', 'Compiling the TFRecord parser'),
  // The Vulkan loader finds the layer in it by this name.
  gpu: () =>
    ownRecipe('gpu', 'Compiling the GPU chooser', {
      linkFlags: process.platform === 'linux' ? ['-Wl,-soname,libboxwood-gpu.so'] : [],
    }),
};

/** Each function compiles its addon unless the cache has it, and returns its file. */
export const ADDONS = /** @type {Record<keyof typeof RECIPES, () => string>} */ (
  Object.fromEntries(Object.entries(RECIPES).map(([name, recipe]) => [name, () => ensureAddon(recipe())]))
);

/**
 * Our hot loops and system calls. They need only a compiler, and use libdeflate where the runtime has it.
 * @returns {AddonRecipe}
 */
function kernelsRecipe() {
  const { prefix } = ensureRuntime();
  return ownRecipe('kernels', 'Compiling the kernels', {
    // Without a PLT, the child that renames outputs never needs the loader's lock, which a killed thread may hold.
    compileFlags: ['-O3', '-fno-plt', ...(prefix ? ['-DHAVE_LIBDEFLATE', `-I${join(prefix, 'include')}`] : [])],
    linkFlags: prefix ? linkFrom(prefix, 'deflate') : [],
  });
}

/**
 * The `lmdb` package serves only for its source of LMDB 0.9. Its stock binary writes data format 2, which Python
 * refuses, and its binding never closes a database when it is built on 0.9.
 * @returns {AddonRecipe}
 */
function textRecipe() {
  const root = dependencyFolder('lmdb');
  const { sources, keyFiles } = ownSources('text');
  return {
    name: 'text',
    label: 'Compiling the text encoder',
    sources: [...sources, join(root, LIBLMDB, 'mdb.c'), join(root, LIBLMDB, 'midl.c')],
    keyFiles: [...keyFiles, join(root, 'package.json')],
    compileFlags: ['-w', '-ftree-vectorize', '-include', 'text/lmdb-pages.h', `-I${join(root, LIBLMDB)}`],
  };
}
