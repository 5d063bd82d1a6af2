import { existsSync, mkdirSync, readdirSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { dependencyFolder } from './dependencies.js';
import { cacheFolder, carriedFolder, findProgram, keyedFolder, packageRoot } from './places.js';
import { ensureRuntime } from './runtime.js';
import { ensureFolder, runProgram, SetupError } from './steps.js';

/**
 * @typedef {object} AddonRecipe
 * @property {string} name
 * @property {string} label
 * @property {string[]} sources C and C++ files.
 * @property {string[]} keyFiles Files whose content decides whether an earlier build can be reused.
 * @property {string[]} compileFlags
 * @property {string[]} [linkFlags]
 */

const COMMON_FLAGS = ['-c', '-O2', '-fPIC', '-fvisibility=hidden'];

/** @returns {string | undefined} */
export function findCompiler() {
  return process.env.CXX || findProgram('g++', 'clang++', 'c++');
}

/**
 * The sources and headers of one of our addons, with the headers that they all share.
 * @param {string} name A folder in core/native.
 * @returns {{ sources: string[], keyFiles: string[] }}
 */
export function ownSources(name) {
  const native = join(packageRoot, 'core', 'native');
  const keyFiles = [native, join(native, name)].flatMap((folder) =>
    readdirSync(folder)
      .filter((file) => /\.(cc|h)$/.test(file))
      .sort()
      .map((file) => join(folder, file)),
  );
  return { sources: keyFiles.filter((file) => file.endsWith('.cc')), keyFiles };
}

/**
 * Flags that link libraries from a conda-style prefix and find them there at run time.
 * @param {string} prefix
 * @param {string[]} libraries
 * @returns {string[]}
 */
export function linkFrom(prefix, ...libraries) {
  const folder = join(prefix, 'lib');
  // Relative to the addon, so that a cache can be moved, and the app can carry both.
  const origin = process.platform === 'darwin' ? '@loader_path' : '$ORIGIN';
  const isSibling = [cacheFolder(), carriedFolder].includes(dirname(prefix));
  const atRunTime = isSibling ? `${origin}/../../../${basename(prefix)}/lib` : folder;
  return [`-L${folder}`, '-Xlinker', '-rpath', '-Xlinker', atRunTime, ...libraries.map((library) => `-l${library}`)];
}

/**
 * Strips a flag of absolute paths, so that checkouts, installed copies and the app hash to the same build.
 * @param {string} flag
 * @returns {string}
 */
function withoutPlaces(flag) {
  return flag
    .replace(/^-I.*\/node_modules\//, '-I')
    .replace(`${carriedFolder}/`, '')
    .replace(`${cacheFolder()}/`, '');
}

/**
 * Compiles a Node addon unless the cache has it. It calls the compiler itself, because node-gyp needs Python.
 * @param {AddonRecipe} recipe
 * @returns {string} The addon's file.
 */
export function ensureAddon(recipe) {
  const { name, compileFlags, linkFlags = [] } = recipe;
  const flags = [...COMMON_FLAGS, ...compileFlags, ...linkFlags].map(withoutPlaces);
  const folder = keyedFolder(name, [...flags, ...recipe.keyFiles.map((file) => readFileSync(file))]);
  ensureFolder(folder, recipe.label, () => compile(recipe, folder));
  return addonFile(folder, name);
}

/**
 * @param {string} name A folder in core/native.
 * @param {string} label
 * @param {Partial<Pick<AddonRecipe, 'compileFlags' | 'linkFlags'>>} [flags]
 * @returns {string} The addon's file.
 */
export function ensureOwnAddon(name, label, flags = {}) {
  return ensureAddon({ name, label, ...ownSources(name), compileFlags: [], ...flags });
}

/**
 * Where npm packages keep their binary, and so do we.
 * @param {string} folder
 * @param {string} name
 * @returns {string}
 */
export function addonFile(folder, name) {
  return join(folder, 'build', 'Release', `${name}.node`);
}

/**
 * @param {AddonRecipe} recipe
 * @param {string} folder
 * @returns {void}
 */
function compile({ name, sources, compileFlags, linkFlags = [] }, folder) {
  const compiler = findCompiler();
  if (!compiler) throw new SetupError('No C++ compiler was found. Install g++ or clang++, or name one in CXX.');
  const output = addonFile(folder, name);
  mkdirSync(dirname(output), { recursive: true });
  const includes = [nodeHeaders(), dependencyFolder('node-addon-api'), join(packageRoot, 'core', 'native')];
  // Assertions would otherwise name this machine's folders in the app.
  const hidden = [cacheFolder(), packageRoot].map((path) => `-ffile-prefix-map=${path}=.`);
  const common = [...COMMON_FLAGS, ...hidden, ...includes.map((path) => `-I${path}`)];
  const objects = sources.map((source) => {
    const object = join(folder, `${basename(source)}.o`);
    const language = source.endsWith('.c') ? ['-x', 'c'] : ['-std=c++20'];
    runProgram(compiler, [...common, ...language, ...compileFlags, source, '-o', object]);
    return object;
  });
  const lateBinding = process.platform === 'darwin' ? ['-undefined', 'dynamic_lookup'] : [];
  runProgram(compiler, ['-shared', '-pthread', ...lateBinding, ...objects, ...linkFlags, '-o', output]);
  for (const object of objects) rmSync(object);
}

/** @returns {string} */
function nodeHeaders() {
  const folder = join(dirname(realpathSync(ensureRuntime().node)), '..', 'include', 'node');
  if (existsSync(join(folder, 'node_api.h'))) return folder;
  throw new SetupError(`Node's headers are not in ${folder}. Install them (libnode-dev), or put micromamba on PATH.`);
}
