// What `import … from 'boxwood'` gives. Like set-up, it is plain JavaScript for any Node from 20 up. All work is done
// in engine processes, so no native code enters the caller's.
import { resolve } from 'node:path';
import { Connection } from './connection.js';
import { BoxwoodError } from './error.js';

export { BoxwoodError };

/** An engine waits this long for another call, which then finds its indexes loaded. */
const IDLE_MS = 5000;

/** @type {{ engine: Connection, folder: string, timer: NodeJS.Timeout } | undefined} */
let idle;

/** @type {typeof import('./api.js').run} */
export async function run(name, input, options = {}) {
  if (String(name).startsWith('lookup '))
    throw new BoxwoodError('usage', `There is no operation ${JSON.stringify(name)}`);
  // An engine resolves paths against the folder in which it started.
  const folder = process.cwd();
  const engine = takeIdleEngine(folder) ?? new Connection('workbench');
  try {
    return await engine.call(name, input, options);
  } finally {
    if (idle) engine.close();
    else idle = { engine, folder, timer: setTimeout(() => takeIdleEngine(undefined), IDLE_MS).unref() };
  }
}

/**
 * @param {string | undefined} folder An idle engine that started anywhere else is stopped.
 * @returns {Connection | undefined}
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

/** @type {typeof import('./api.js').openImageDb} */
export function openImageDb(path, variant = {}) {
  return openReader('openImageDb', path, [variant], ['keys', 'read']);
}

/** @type {typeof import('./api.js').openTextDb} */
export function openTextDb(path) {
  return openReader('openTextDb', path, [], ['ids', 'lengths', 'read', 'textsOf']);
}

/**
 * @template Reader
 * @param {string} opener One in readers-main.ts.
 * @param {string} path
 * @param {unknown[]} more Its further arguments.
 * @param {(keyof Reader & string)[]} methods
 * @returns {Promise<Reader>}
 */
async function openReader(opener, path, more, methods) {
  if (typeof path !== 'string' || !path) throw new BoxwoodError('usage', `${opener} needs a path`);
  const engine = new Connection('readers');
  try {
    /** @type {Record<string, unknown>} */
    const reader = await engine.call(opener, [resolve(path), ...more]);
    for (const method of methods) reader[method] = (/** @type {unknown[]} */ ...args) => engine.call(method, args);
    reader.close = async () => engine.close();
    return /** @type {Reader} */ (reader);
  } catch (error) {
    engine.close();
    throw error;
  }
}
