import { spawn } from 'node:child_process';
import { BoxwoodError } from '../base/boxwood-error.js';

const STDERR_KEPT = 4000;

/**
 * Starts an engine on this machine, and links to it by Node's IPC.
 * @param {import('./protocol.ts').EngineCommand} command
 * @param {'pipe' | 'inherit'} [stderr] When piped, its last lines become the stack of a crash's error.
 * @returns {import('./protocol.ts').ClientChannel}
 */
export function spawnEngine({ program, args, env }, stderr = 'pipe') {
  const child = spawn(program, args, {
    env: { ...process.env, ...env },
    stdio: ['ignore', 'ignore', stderr, 'ipc'],
    serialization: 'advanced',
  });
  const pipe = /** @type {import('node:net').Socket | null} */ (child.stderr);
  let printed = '';
  pipe?.on('data', (text) => (printed = `${printed}${text}`.slice(-STDERR_KEPT)));
  return {
    pid: child.pid,
    // A message to a dead engine is lost, and `onEnd` reports why.
    send: (request) => child.send(request, () => {}),
    onMessage: (listener) => child.on('message', listener),
    onEnd(listener) {
      child.on('error', ({ message }) =>
        listener(new BoxwoodError('setup-failed', `The engine could not be started: ${message}`)),
      );
      child.on('close', (status, signal) => listener(crashError(signal ?? `status ${status}`, printed)));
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
