import { existsSync, mkdirSync, readdirSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { dependencyFolder } from './dependencies.js';
import { ensureNpmHeaders } from './npm-runtime.js';
import { cacheFolder, carriedFolder, keyedFolder, packageRoot } from './places.js';
import { ensureRuntime } from './runtime.js';
import { ensureFolders, isReady, runProgram, SetupError } from './steps.js';
import { ensureCompiler } from './toolchain.js';

/**
 * @typedef {object} AddonRecipe
 * @property {string} name
 * @property {string} label
 * @property {string[]} sources C and C++ files.
 * @property {string[]} keyFiles Files whose content decides whether an earlier build can be reused.
 * @property {string[]} compileFlags
 * @property {string[]} [linkFlags]
 */

/** On Arm, compilers would otherwise fuse `a * b + c`, which rounds differently from x86 and NumPy. */
const COMMON_FLAGS = ['-c', '-O2', '-fPIC', '-fvisibility=hidden', '-ffp-contract=off'];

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
  const folder = libraryFolder(prefix, libraries[0]) ?? join(prefix, 'lib');
  // Relative to the addon, so that a cache can be moved, and the app can carry both.
  const origin = process.platform === 'darwin' ? '@loader_path' : '$ORIGIN';
  const isSibling = [cacheFolder(), carriedFolder].includes(dirname(prefix));
  const atRunTime = isSibling ? `${origin}/../../../${basename(prefix)}/lib` : folder;
  return [`-L${folder}`, '-Xlinker', '-rpath', '-Xlinker', atRunTime, ...libraries.map((library) => `-l${library}`)];
}

/**
 * Where a prefix has this shared library. On Red Hat's systems, CMake installs into lib64.
 * @param {string} prefix
 * @param {string} library
 * @returns {string | undefined}
 */
export function libraryFolder(prefix, library) {
  const file = `lib${library}.${process.platform === 'darwin' ? 'dylib' : 'so'}`;
  return ['lib', 'lib64'].map((name) => join(prefix, name)).find((folder) => existsSync(join(folder, file)));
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
 * Compiles those of these Node addons that the cache lacks. It calls the compiler itself, because node-gyp needs Python.
 * @param {AddonRecipe[]} recipes
 * @param {string} label
 * @returns {string[]} Their files.
 */
export function ensureAddons(recipes, label) {
  const builds = recipes.map((recipe) => {
    const flags = [...COMMON_FLAGS, ...recipe.compileFlags, ...(recipe.linkFlags ?? [])].map(withoutPlaces);
    const folder = keyedFolder(recipe.name, [...flags, ...recipe.keyFiles.map((file) => readFileSync(file))]);
    return { ...recipe, folder };
  });
  const folders = builds.map(({ folder }) => folder);
  if (!folders.every(isReady)) {
    // Either may be a step of its own.
    const [compiler, headers] = [ensureCompiler(), lacksHeaders() ? ensureNpmHeaders() : runtimeHeaders()];
    ensureFolders(folders, label, (missing) =>
      compile(
        compiler,
        headers,
        builds.filter(({ folder }) => missing.includes(folder)),
      ),
    );
  }
  return builds.map(({ folder, name }) => addonFile(folder, name));
}

/**
 * @param {AddonRecipe} recipe
 * @returns {string} The addon's file.
 */
export function ensureAddon(recipe) {
  return ensureAddons([recipe], recipe.label)[0];
}

/**
 * @param {string} name A folder in core/native.
 * @param {string} label
 * @param {Partial<AddonRecipe>} [changes]
 * @returns {AddonRecipe}
 */
export function ownRecipe(name, label, changes = {}) {
  return { name, label, ...ownSources(name), compileFlags: [], ...changes };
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
 * @param {string} compiler
 * @param {string} headers
 * @param {(AddonRecipe & { folder: string })[]} builds
 * @returns {void}
 */
function compile(compiler, headers, builds) {
  const includes = [headers, dependencyFolder('node-addon-api'), join(packageRoot, 'core', 'native')];
  // Assertions would otherwise name this machine's folders in the app.
  const hidden = [cacheFolder(), packageRoot].map((path) => `-ffile-prefix-map=${path}=.`);
  const common = [...COMMON_FLAGS, ...hidden, ...includes.map((path) => `-I${path}`)];
  const lateBinding = process.platform === 'darwin' ? ['-undefined', 'dynamic_lookup'] : [];
  /** @type {Map<string, { command: string[], object: string }>} Addons that differ only in linking share objects. */
  const units = new Map();
  const links = builds.map(({ name, folder, sources, compileFlags, linkFlags = [] }) => {
    const output = addonFile(folder, name);
    mkdirSync(dirname(output), { recursive: true });
    const objects = sources.map((source) => {
      const language = source.endsWith('.c') ? ['-x', 'c'] : ['-std=c++20'];
      const command = [compiler, ...common, ...language, ...compileFlags, source];
      const unit = units.get(command.join('\0')) ?? { command, object: join(folder, `${basename(source)}.o`) };
      units.set(command.join('\0'), unit);
      return unit.object;
    });
    return [compiler, '-shared', '-pthread', ...lateBinding, ...objects, ...linkFlags, '-o', output];
  });
  runAll(Array.from(units.values(), ({ command, object }) => [...command, '-o', object]));
  runAll(links);
  for (const { object } of units.values()) rmSync(object);
}

/**
 * @param {string[][]} commands
 * @returns {void}
 */
function runAll(commands) {
  const runner = join(packageRoot, 'core/setup/run-all.js');
  const failure = runProgram(ensureRuntime().node, [runner], { input: JSON.stringify(commands) });
  if (failure) throw new SetupError(failure);
}

/** @returns {string} */
function runtimeHeaders() {
  return join(dirname(realpathSync(ensureRuntime().node)), '..', 'include', 'node');
}

/** @returns {boolean} Distributions put the headers of their Node in another package. */
export function lacksHeaders() {
  return !existsSync(join(runtimeHeaders(), 'node_api.h'));
}
