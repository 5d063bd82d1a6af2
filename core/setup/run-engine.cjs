// Starts an engine process, or one of its threads, from the bundle. The first argument names the entry point.
const { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } = require('node:fs');
const { dirname, join } = require('node:path');
const { pathToFileURL } = require('node:url');
const { Script } = require('node:vm');
const { isMainThread, threadId, workerData } = require('node:worker_threads');

/** Slow to load, and often imported by a module that has no use for them on this run. */
const LOADED_ON_USE = /^(?!node:)|^node:(child_process|crypto|zlib|stream|fs\/promises)/;

/** @type {import('./launch-record.js').EngineBuild} */
const { bundle, codeCaches, addons } = JSON.parse(process.env.BOXWOOD_ENGINE_BUILD ?? '');
const entry = isMainThread ? process.argv.splice(2, 1)[0] : 'worker';
const work = isMainThread ? process.argv.slice(2).find((word) => !word.startsWith('-')) : workerData.name;
const cacheFile = join(codeCaches, `${entry}-${/^\w{1,40}$/.test(work ?? '') ? work : ''}`);

const script = new Script(readFileSync(bundle, 'latin1'), { filename: bundle, cachedData: readCodeCache() });
// Unlike Node's own cache, this one is taken after the work, so it holds every function that the work compiled.
if (script.cachedDataRejected !== false) {
  if (entry === 'cli')
    process.on('exit', (status) => status === 0 && !process.argv.includes('--help') && saveCodeCache());
  // The others are killed, and never exit.
  else setImmediate(saveCodeCache);
}

const bundled = { modules: /** @type {Record<string, () => unknown>} */ ({}) };
script.runInThisContext()(bundled, requireOnUse, importModule, pathToFileURL(__filename).href, addons);
bundled.modules[entry]();

/**
 * @param {string} name A package, or a task's module.
 * @returns {Promise<unknown>}
 */
async function importModule(name) {
  return Object.hasOwn(bundled.modules, name) ? bundled.modules[name]() : import(name);
}

/**
 * @param {string} name
 * @returns {unknown}
 */
function requireOnUse(name) {
  if (!LOADED_ON_USE.test(name)) return require(name);
  // Each export passes through here once, and is an ordinary property from then on.
  const loader = new Proxy(
    {},
    { get: (_, key, exports) => Object.defineProperty(exports, key, { value: require(name)[key] })[key] },
  );
  return Object.create(loader);
}

/** @returns {Buffer | undefined} */
function readCodeCache() {
  try {
    return readFileSync(cacheFile);
  } catch {
    return undefined;
  }
}

/** @returns {void} */
function saveCodeCache() {
  const partial = `${cacheFile}.${process.pid}.${threadId}`;
  try {
    mkdirSync(dirname(partial), { recursive: true });
    // V8 does not check what it is given, so half of one must never bear the name.
    writeFileSync(partial, script.createCachedData(), { flush: true });
    renameSync(partial, cacheFile);
  } catch {
    // It only saves time.
    if (existsSync(partial)) rmSync(partial);
  }
}
