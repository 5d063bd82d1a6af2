import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync, writeSync } from 'node:fs';
import { hostname } from 'node:os';
import { dirname, join } from 'node:path';

/** A missing prerequisite or a failed build. The message says what to do. */
export class SetupError extends Error {
  code = 'setup-failed';
}

export const READY_MARKER = '.boxwood-ready';
const LOCK_POLL_MS = 200;
/** Longer than any step takes. It frees a lock left by another machine that shares this home folder. */
const LOCK_EXPIRY_MS = 30 * 60_000;

/**
 * @param {string} folder
 * @returns {boolean}
 */
export function isReady(folder) {
  return existsSync(join(folder, READY_MARKER));
}

/**
 * Fills `folder` once, however many processes ask at the same moment. It builds in place and marks the folder last,
 * because conda and Python environments cannot be renamed.
 * @param {string} folder
 * @param {string | undefined} label What the user is told, such as "Compiling LMDB". A brief step needs none.
 * @param {(folder: string) => void} build Gets a path that does not exist yet.
 * @returns {string} The folder.
 */
export function ensureFolder(folder, label, build) {
  ensureFolders([folder], label, () => build(folder));
  return folder;
}

/**
 * As `ensureFolder`, for folders that are filled together.
 * @param {string[]} folders
 * @param {string | undefined} label
 * @param {(missing: string[]) => void} build
 * @returns {void}
 */
export function ensureFolders(folders, label, build) {
  // Sorted, so that two processes never wait for each other.
  const wanted = folders.filter((folder) => !isReady(folder)).sort();
  for (const folder of wanted) mkdirSync(dirname(folder), { recursive: true });
  const fill = () => {
    const missing = wanted.filter((folder) => !isReady(folder));
    if (missing.length === 0) return;
    for (const folder of missing) rmSync(folder, { recursive: true, force: true });
    if (label) announce(label, () => build(missing));
    else build(missing);
    for (const folder of missing) writeFileSync(join(folder, READY_MARKER), '');
  };
  wanted.reduceRight((inner, folder) => () => withLock(`${folder}.lock`, inner), fill)();
}

/** @type {{ plan: () => string[], labels?: string[] } | undefined} */
let counting;

/**
 * Numbers the steps that `work` announces. Those that were done before keep their numbers, and are not shown.
 * @template T
 * @param {{ plan: () => string[], notes: () => string[] }} about All the labels in order, and what is said after the
 * last. Neither is asked for unless there is something to do.
 * @param {() => T} work
 * @returns {T}
 */
export function inSteps({ plan, notes }, work) {
  counting = { plan };
  try {
    const result = work();
    if (counting.labels) for (const note of notes()) writeSync(2, `Set-up: ${note}\n`);
    return result;
  } finally {
    counting = undefined;
  }
}

/**
 * @param {string} label
 * @param {() => void} work
 * @returns {void}
 */
export function announce(label, work) {
  const started = Date.now();
  const labels = counting ? (counting.labels ??= counting.plan()) : [];
  const place = labels.includes(label) ? `, step ${labels.indexOf(label) + 1} of ${labels.length}` : '';
  writeSync(2, `Set-up${place}: ${label}… `);
  try {
    work();
  } catch (error) {
    writeSync(2, 'failed\n');
    throw error;
  }
  writeSync(2, `${Math.ceil((Date.now() - started) / 1000)} s\n`);
}

/**
 * Runs a program quietly. Its output is shown only if it fails.
 * @param {string} program
 * @param {string[]} args
 * @param {{ cwd?: string, env?: NodeJS.ProcessEnv, input?: string }} [options]
 * @returns {string} What it printed on stdout.
 */
export function runProgram(program, args, options = {}) {
  const result = spawnSync(program, args, { ...options, encoding: 'utf8', maxBuffer: 256 << 20 });
  if (result.error) throw new SetupError(`Could not run ${program}: ${result.error.message}`);
  if (result.status === 0) return result.stdout;
  const lastLines = `${result.stdout}${result.stderr}`.trim().split('\n').slice(-40).join('\n');
  throw new SetupError(`${program} ${args.join(' ')} failed:\n${lastLines}`);
}

/**
 * Not proper-lockfile: its lock goes stale unless a timer refreshes it, and set-up blocks the event loop for minutes.
 * @param {string} path
 * @param {() => void} work
 * @returns {void}
 */
function withLock(path, work) {
  for (;;) {
    try {
      writeFileSync(path, `${hostname()} ${process.pid}`, { flag: 'wx' });
      break;
    } catch (error) {
      if (errnoOf(error) !== 'EEXIST') throw error;
      if (isAbandoned(path)) rmSync(path, { force: true });
      else Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, LOCK_POLL_MS);
    }
  }
  try {
    work();
  } finally {
    rmSync(path, { force: true });
  }
}

/**
 * @param {string} lockPath
 * @returns {boolean}
 */
function isAbandoned(lockPath) {
  try {
    const [host, pid] = readFileSync(lockPath, 'utf8').split(' ');
    if (host === hostname()) process.kill(Number(pid), 0);
    return Date.now() - statSync(lockPath).mtimeMs > LOCK_EXPIRY_MS;
  } catch (error) {
    return errnoOf(error) === 'ESRCH';
  }
}

/**
 * @param {unknown} error
 * @returns {string | undefined}
 */
function errnoOf(error) {
  return /** @type {NodeJS.ErrnoException} */ (error).code;
}
