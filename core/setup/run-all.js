// Runs the commands that stdin lists as JSON, on all cores. It is a program because set-up cannot wait for a promise.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { availableParallelism, totalmem } from 'node:os';

/** A login node has many cores, but gives each user little memory. */
const BYTES_PER_COMPILER = 600 << 20;

/** @type {string[][]} */
const waiting = JSON.parse(readFileSync(0, 'utf8'));
const memory = Math.min(totalmem(), process.constrainedMemory() || Infinity);
const lanes = Math.max(1, Math.min(availableParallelism(), Math.floor(memory / BYTES_PER_COMPILER)));

/**
 * @param {string[]} command
 * @returns {Promise<string | undefined>} Why it failed, if it did.
 */
async function run([program, ...args]) {
  const child = spawn(program, args, { stdio: ['ignore', 'ignore', 'pipe'] });
  let printed = '';
  child.stderr.setEncoding('utf8').on('data', (text) => (printed += text));
  try {
    const [status, signal] = await once(child, 'close');
    if (status === 0) return undefined;
    // A compiler's first errors are the cause of the rest.
    const firstLines = printed.trim().split('\n').slice(0, 40).join('\n');
    return `${program} ${args.join(' ')} ${signal ? `was stopped by ${signal}` : 'failed'}:\n${firstLines}`;
  } catch (error) {
    return `Could not run ${program}: ${/** @type {Error} */ (error).message}`;
  }
}

/** @type {string | undefined} */
let failure;
await Promise.all(
  Array.from({ length: lanes }, async () => {
    for (let command; !failure && (command = waiting.shift());) {
      const outcome = await run(command);
      failure ??= outcome;
    }
  }),
);
process.stdout.write(failure ?? '');
