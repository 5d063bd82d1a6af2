import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';

/** @type {NodeJS.Signals[]} */
const FORWARDED = ['SIGINT', 'SIGTERM', 'SIGHUP'];

/**
 * Runs a program on our terminal, passing on the signals that ask us to stop.
 * @param {string} program
 * @param {string[]} args
 * @param {{ cwd?: string, env?: NodeJS.ProcessEnv, hear?: (text: string) => void }} [options] `hear` gets what the
 * program writes to descriptor 3.
 * @returns {Promise<{ status: number, crash?: NodeJS.Signals }>} `crash` is a signal that nobody asked for.
 */
export async function supervise(program, args, { hear, ...options } = {}) {
  const child = spawn(program, args, { ...options, stdio: hear ? [0, 1, 2, 'pipe'] : 'inherit' });
  if (hear) /** @type {import('node:stream').Readable} */ (child.stdio[3]).setEncoding('utf8').on('data', hear);
  const forward = (/** @type {NodeJS.Signals} */ signal) => void child.kill(signal);
  for (const signal of FORWARDED) process.on(signal, forward);
  try {
    const [status, signal] = /** @type {[number, NodeJS.Signals | null]} */ (await once(child, 'close'));
    if (!signal) return { status };
    return FORWARDED.includes(signal) ? { status: 128 + constants.signals[signal] } : { status: 1, crash: signal };
  } finally {
    for (const signal of FORWARDED) process.off(signal, forward);
  }
}
