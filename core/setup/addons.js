import { join } from 'node:path';
import { addonFile, ensureAddon, ensureOwnAddon, linkFrom, ownSources } from './compiler.js';
import { dependencyFolder } from './dependencies.js';
import { ensureRuntime } from './runtime.js';

/** The LMDB 0.9 inside the `lmdb` package. */
const LIBLMDB = 'dependencies/lmdb-data-v1/libraries/liblmdb';

/**
 * In an engine, what its launcher found. Each thread would otherwise hash the sources again.
 * @type {Partial<Record<'kernels' | 'members' | 'lmdb' | 'text', string>>}
 */
export const knownAddons = {};

/**
 * Our hot loops and system calls. They need only a compiler, and use libdeflate where the runtime has it.
 * @returns {string} The addon's file.
 */
export function ensureKernelsAddon() {
  if (knownAddons.kernels) return knownAddons.kernels;
  const { prefix } = ensureRuntime();
  return ensureOwnAddon('kernels', 'Compiling the kernels', {
    compileFlags: ['-O3', ...(prefix ? ['-DHAVE_LIBDEFLATE', `-I${join(prefix, 'include')}`] : [])],
    linkFlags: prefix ? linkFrom(prefix, 'deflate') : [],
  });
}

/**
 * Scans large JSON objects, such as id2len.json.
 * @returns {string} The addon's file.
 */
export function ensureMembersAddon() {
  return knownAddons.members ?? ensureOwnAddon('members', 'Compiling the JSON scanner');
}

/**
 * Scores again, exactly, the candidates that a GPU found.
 * @returns {string} The addon's file.
 */
export function ensureRescoreAddon() {
  return ensureOwnAddon('rescore', 'Compiling the host’s part of GPU search', { compileFlags: ['-O3'] });
}

/**
 * The `lmdb` package's addon, built on the LMDB 0.9 that it ships. Its stock binary writes data format 2, which
 * Python refuses.
 * @returns {string} The value for `LMDB_PREBUILD`.
 */
export function ensureLmdbAddon() {
  if (knownAddons.lmdb) return knownAddons.lmdb;
  const root = dependencyFolder('lmdb');
  const liblmdb = join(root, LIBLMDB);
  const lz4 = join(root, 'dependencies/lz4/lib');
  const binding = 'lmdb-js writer env compression ordered-binary misc txn dbi cursor v8-functions'.split(' ');
  return ensureAddon({
    name: 'lmdb',
    label: 'Compiling LMDB',
    sources: [
      ...binding.map((file) => join(root, 'src', `${file}.cpp`)),
      join(liblmdb, 'mdb.c'),
      join(liblmdb, 'midl.c'),
      join(lz4, 'lz4.c'),
    ],
    keyFiles: [join(root, 'package.json')],
    compileFlags: ['-w', '-DMDB_MAXKEYSIZE=0', '-DNAPI_DISABLE_CPP_EXCEPTIONS', `-I${liblmdb}`, `-I${lz4}`],
  });
}

/**
 * The hot loops of text DBs. It has a copy of LMDB 0.9 of its own, to write records in bulk.
 * @returns {string} The addon's file.
 */
export function ensureTextAddon() {
  if (knownAddons.text) return knownAddons.text;
  const root = dependencyFolder('lmdb');
  const { sources, keyFiles } = ownSources('text');
  const folder = ensureAddon({
    name: 'text',
    label: 'Compiling the text engine',
    sources: [...sources, join(root, LIBLMDB, 'mdb.c'), join(root, LIBLMDB, 'midl.c')],
    keyFiles: [...keyFiles, join(root, 'package.json')],
    compileFlags: ['-w', '-ftree-vectorize', `-I${join(root, LIBLMDB)}`],
  });
  return addonFile(folder, 'text');
}
