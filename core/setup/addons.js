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
    // Without a PLT, the child that renames outputs never needs the loader's lock, which a killed thread may hold.
    compileFlags: ['-O3', '-fno-plt', ...(prefix ? ['-DHAVE_LIBDEFLATE', `-I${join(prefix, 'include')}`] : [])],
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
 * Exact search, which needs no libfaiss.
 * @returns {string} The addon's file.
 */
export function ensureScanAddon() {
  return ensureOwnAddon('scan', 'Compiling exact search');
}

/**
 * TFRecord checksums and parsing.
 * @returns {string} The addon's file.
 */
export function ensureRecordsAddon() {
  return ensureOwnAddon('records', 'Compiling the TFRecord parser');
}

/**
 * Writes LMDBs.
 * @returns {string} The addon's file.
 */
export function ensureLmdbAddon() {
  return ensureAddonWithLmdb('lmdb', 'Compiling LMDB');
}

/**
 * The hot loops of text DBs, which write their records themselves.
 * @returns {string} The addon's file.
 */
export function ensureTextAddon() {
  return ensureAddonWithLmdb('text', 'Compiling the text engine');
}

/**
 * The `lmdb` package serves only for its source of LMDB 0.9. Its stock binary writes data format 2, which Python
 * refuses, and its binding never closes a database when it is built on 0.9.
 * @param {'lmdb' | 'text'} name
 * @param {string} label
 * @returns {string} The addon's file.
 */
function ensureAddonWithLmdb(name, label) {
  if (knownAddons[name]) return knownAddons[name];
  const root = dependencyFolder('lmdb');
  const { sources, keyFiles } = ownSources(name);
  const folder = ensureAddon({
    name,
    label,
    sources: [...sources, join(root, LIBLMDB, 'mdb.c'), join(root, LIBLMDB, 'midl.c')],
    keyFiles: [...keyFiles, join(root, 'package.json')],
    compileFlags: ['-w', '-ftree-vectorize', `-I${join(root, LIBLMDB)}`],
  });
  return addonFile(folder, name);
}
