import { spawn } from 'node:child_process';
import { BoxwoodError } from '../base/boxwood-error.js';
import { LastWords } from '../base/last-words.js';

const STDERR_KEPT = 4000;

/**
 * Starts an engine on this machine, and links to it by Node's IPC.
 * @param {import('./protocol.ts').EngineCommand} command
 * @param {(text: string) => void} [relay] Gets its stderr, whose last lines also become the stack of a crash's error.
 * @returns {import('./protocol.ts').ClientChannel}
 */
export function spawnEngine({ program, args, env }, relay) {
  const words = new LastWords(relay);
  const child = spawn(program, args, {
    env: { ...process.env, ...env },
    stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
    serialization: 'advanced',
  });
  const pipe = /** @type {import('node:net').Socket | null} */ (child.stderr);
  pipe?.setEncoding('utf8').on('data', (text) => words.hear(String(text)));
  return {
    pid: child.pid,
    // A message to a dead engine is lost, and `onEnd` reports why.
    send: (request) => child.send(request, () => {}),
    onMessage: (listener) => child.on('message', listener),
    onEnd(listener) {
      child.on('error', ({ message }) =>
        listener(new BoxwoodError('setup-failed', `The engine could not be started: ${message}`)),
      );
      child.on('close', (status, signal) =>
        listener(words.end(signal) ?? crashError(signal ?? `status ${status}`, words.printed.slice(-STDERR_KEPT))),
      );
    },
    keepAlive(isWanted) {
      for (const handle of [child, child.channel, pipe]) handle?.[isWanted ? 'ref' : 'unref']();
    },
    close: () => child.kill('SIGKILL'),
  };
}

/** @type {(ending: string, printed: string) => BoxwoodError} */
function crashError(ending, printed) {
  const cause =
    ending === 'SIGKILL' ? 'It was killed, or the machine ran out of memory' : 'An input is probably damaged';
  const options = { hint: `${cause}. Existing files are untouched.`, cause: printed };
  const error = new BoxwoodError('engine-crashed', `The engine stopped with ${ending}`, {}, options);
  if (printed) error.stack = printed;
  return error;
}
