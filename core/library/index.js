// What `import … from 'boxwood'` gives. Like set-up, it is plain JavaScript for any Node from 20 up. All work is done
// in engines, so no native code enters the caller's process.
import { resolve } from 'node:path';
import { BoxwoodError } from '../base/boxwood-error.js';
import { EngineClient } from '../engine/client.js';
import { spawnEngine } from '../engine/spawn.js';
import { prepareEngine } from '../setup/engine.js';

export { BoxwoodError };

/** An engine waits this long for another call, which then finds its indexes loaded. */
const IDLE_MS = 5000;

/** @type {{ engine: EngineClient, folder: string, timer: NodeJS.Timeout } | undefined} */
let idle;

/** @type {typeof import('./api.js').run} */
export async function run(name, input, { signal, onProgress, onWarning } = {}) {
  if (String(name).startsWith('lookup '))
    throw new BoxwoodError('usage', `There is no operation ${JSON.stringify(name)}`);
  // An engine resolves paths against the folder in which it started.
  const folder = process.cwd();
  const engine = takeIdleEngine(folder) ?? startEngine();
  try {
    return (await engine.run(name, input, { signal, progress: onProgress, warn: onWarning })).result;
  } finally {
    if (idle) engine.close();
    else idle = { engine, folder, timer: setTimeout(() => takeIdleEngine(undefined), IDLE_MS).unref() };
  }
}

/**
 * @param {string | undefined} folder An idle engine that started anywhere else is stopped.
 * @returns {EngineClient | undefined}
 */
function takeIdleEngine(folder) {
  if (!idle) return undefined;
  const { engine, timer } = idle;
  const fits = idle.folder === folder && engine.isOpen;
  clearTimeout(timer);
  idle = undefined;
  if (!fits) engine.close();
  return fits ? engine : undefined;
}

/** @returns {EngineClient} */
function startEngine() {
  try {
    return new EngineClient(spawnEngine(prepareEngine('operations'), (text) => process.stderr.write(text)));
  } catch (error) {
    throw new BoxwoodError('setup-failed', /** @type {Error} */ (error).message);
  }
}

/** @type {typeof import('./api.js').openImageDb} */
export async function openImageDb(path, variant = {}) {
  const { facts, ask, close } = await openReader('openImageDb', path, 'lookup image db', variant);
  return { ...facts, close, keys: () => ask('keys'), read: (key, arrays) => ask('record', { key, arrays }) };
}

/** @type {typeof import('./api.js').openTextDb} */
export async function openTextDb(path) {
  const { facts, ask, close } = await openReader('openTextDb', path, 'lookup text db');
  return {
    ...facts,
    close,
    ids: () => ask('ids'),
    lengths: () => ask('lengths'),
    read: (id) => ask('record', { id }),
    textsOf: (imageKey) => ask('texts of', { imageKey }),
  };
}

/**
 * Opens a DB in an engine of its own, with the lookups of core/operations/definitions/reader-lookups.ts.
 * @param {string} caller
 * @param {string} path
 * @param {string} lookup The one that opens the DB. The names of those that read it begin with this.
 * @param {object} [variant]
 */
async function openReader(caller, path, lookup, variant) {
  if (typeof path !== 'string' || !path) throw new BoxwoodError('usage', `${caller} needs a path`);
  const engine = startEngine();
  const close = async () => engine.close(new BoxwoodError('usage', 'This DB has been closed'));
  try {
    const { result: facts } = await engine.run(lookup, { path: resolve(path), ...(variant && { variant }) });
    /** @type {<Result>(part: string, input?: object) => Promise<Result>} */
    const ask = async (part, input = {}) => (await engine.run(`${lookup} ${part}`, input)).result;
    return { facts, ask, close };
  } catch (error) {
    await close();
    throw error;
  }
}
