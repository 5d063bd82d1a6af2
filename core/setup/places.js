// Everything in core/setup is plain JavaScript, because it runs on the user's Node 20 before the engine's Node exists.
import { accessSync, constants, existsSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { homedir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

/** The bundlers define `BOXWOOD_BUNDLED`. A bundle lies in the cache, so whoever starts it says where the package is. */
export const packageRoot = process.env.BOXWOOD_BUNDLED
  ? String(process.env.BOXWOOD_ROOT)
  : resolve(fileURLToPath(new URL('../..', import.meta.url)));

/** The packaged app ships its runtime, addons and bundle in this folder, under the names that the cache gives them. */
export const carriedFolder = join(packageRoot, 'carried');
export const isApp = existsSync(carriedFolder);

/**
 * @param {{ xdgVariable: string, linux: string, mac: string }} convention
 * @returns {string}
 */
function userFolder({ xdgVariable, linux, mac }) {
  if (process.env.BOXWOOD_HOME) return resolve(process.env.BOXWOOD_HOME);
  if (process.platform === 'darwin') return join(homedir(), mac, 'Boxwood');
  return join(process.env[xdgVariable] || join(homedir(), linux), 'boxwood');
}

/**
 * Holds what set-up builds or downloads. Safe to delete.
 * @returns {string}
 */
export function cacheFolder() {
  return userFolder({ xdgVariable: 'XDG_CACHE_HOME', linux: '.cache', mac: 'Library/Caches' });
}

/**
 * Holds the catalog and the sample. `BOXWOOD_DATA` moves it without moving the cache.
 * @returns {string}
 */
export function dataFolder() {
  if (process.env.BOXWOOD_DATA) return resolve(process.env.BOXWOOD_DATA);
  return userFolder({ xdgVariable: 'XDG_DATA_HOME', linux: '.local/share', mac: 'Library/Application Support' });
}

/**
 * A folder named after everything that went into it, so that versions never share a stale build. It is in the cache,
 * unless the app carries it.
 * @param {string} name
 * @param {(string | Uint8Array)[]} ingredients
 * @returns {string}
 */
export function keyedFolder(name, ingredients) {
  // Loaded here, because most commands hash nothing.
  /** @type {typeof import('node:crypto')} */
  const { createHash } = createRequire(import.meta.url)('node:crypto');
  const hash = createHash('sha256').update(`${process.platform}-${process.arch}`);
  for (const ingredient of ingredients) hash.update(ingredient).update('\0');
  const key = `${name}-${hash.digest('hex').slice(0, 12)}`;
  return join(isApp && existsSync(join(carriedFolder, key)) ? carriedFolder : cacheFolder(), key);
}

/**
 * The first of these programs that is on PATH.
 * @param {string[]} names
 * @returns {string | undefined}
 */
export function findProgram(...names) {
  const folders = (process.env.PATH ?? '').split(delimiter).filter(Boolean);
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find(isExecutable);
}

/**
 * The quickest of them. Their shell hooks define functions, and leave the programs off PATH.
 * @returns {string | undefined}
 */
export function findConda() {
  const { MAMBA_EXE, CONDA_EXE } = process.env;
  const mambas = [MAMBA_EXE, findProgram('micromamba', 'mamba'), join(homedir(), '.local/bin/micromamba')];
  return [...mambas, CONDA_EXE, findProgram('conda')].find((path) => path && isExecutable(path));
}

/**
 * @param {string} path
 * @returns {boolean}
 */
export function isExecutable(path) {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
