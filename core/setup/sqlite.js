// better-sqlite3, built from the sources in its package, for systems on which its own binary does not load.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { linkFrom } from './compiler.js';
import { dependencyFolder } from './dependencies.js';
import { ensureRuntime } from './runtime.js';

/** As in the package's binding.gyp. */
const BINDING_DEFINES = [
  'NDEBUG',
  'NAPI_VERSION=10',
  'NAPI_DISABLE_CPP_EXCEPTIONS',
  'NODE_API_SWALLOW_UNTHROWABLE_EXCEPTIONS',
];

/** @returns {import('./compiler.js').AddonRecipe} */
export function sqliteRecipe() {
  const root = dependencyFolder('better-sqlite3');
  const { prefix } = ensureRuntime();
  // The package's own options, so that SQL means the same as with its binary.
  const options = Array.from(readFileSync(join(root, 'deps/defines.gypi'), 'utf8').matchAll(/'([A-Z][\w=-]+)'/g));
  const defines = [...BINDING_DEFINES, ...options.map(([, option]) => option)];
  return {
    name: 'sqlite',
    label: 'Compiling SQLite',
    sources: [join(root, 'deps/sqlite3/sqlite3.c'), join(root, 'src/better_sqlite3.cpp')],
    keyFiles: [join(root, 'package.json')],
    compileFlags: ['-w', `-I${join(root, 'deps/sqlite3')}`, ...defines.map((define) => `-D${define}`)],
    // Electron loads it too, and must find the runtime's C++ library.
    linkFlags: ['-ldl', ...(prefix ? linkFrom(prefix) : [])],
  };
}
