import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';

/** @type {NodeJS.Signals[]} */
const FORWARDED = ['SIGINT', 'SIGTERM', 'SIGHUP'];

/**
 * Runs a program on our terminal, passing on the signals that ask us to stop.
 * @param {string} program
 * @param {string[]} args
 * @param {{ cwd?: string, env?: NodeJS.ProcessEnv, attend?: (channel: import('node:stream').Duplex) => void }} [options]
 * `attend` gets our end of the program's descriptor 3. Until it returns, a signal ends us as usual.
 * @returns {Promise<{ status: number, crash?: NodeJS.Signals, wasStopped: boolean }>} `crash` is a signal that nobody
 * asked for, and `wasStopped` says whether we passed one on.
 */
export async function supervise(program, args, { attend, ...options } = {}) {
  const child = spawn(program, args, { ...options, stdio: attend ? [0, 1, 2, 'pipe'] : 'inherit' });
  attend?.(/** @type {import('node:stream').Duplex} */ (child.stdio[3]));
  let wasStopped = false;
  const forward = (/** @type {NodeJS.Signals} */ signal) => {
    wasStopped = true;
    child.kill(signal);
  };
  for (const signal of FORWARDED) process.on(signal, forward);
  try {
    const [status, signal] = /** @type {[number, NodeJS.Signals | null]} */ (await once(child, 'close'));
    if (!signal) return { status, wasStopped };
    if (FORWARDED.includes(signal)) return { status: 128 + constants.signals[signal], wasStopped };
    return { status: 1, crash: signal, wasStopped };
  } finally {
    for (const signal of FORWARDED) process.off(signal, forward);
  }
}
