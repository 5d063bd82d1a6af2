// `boxwood serve --stdio`, which a window runs through ssh. The workbench is a server in the background, so that jobs
// outlast the link. This only starts that server, and carries bytes to its socket and back.
import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { lstatSync, mkdirSync, openSync, readFileSync } from 'node:fs';
import type { Socket } from 'node:net';
import { homedir, tmpdir, userInfo } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { BoxwoodError } from '../base/errors.ts';
import { dataFolder, packageRoot } from '../setup/places.js';
import { GREETING_MARK, greetingOf } from './greeting.ts';
import { reachSocket } from './listen.ts';

const IDLE_MINUTES = 5;
const POLL_MS = 25;

export async function relay(bundle: string, signal: AbortSignal): Promise<void> {
  const greeting = greetingOf(bundle);
  process.stdout.write(`\n${GREETING_MARK}${JSON.stringify(greeting)}\n`);
  // A window of another version hangs up here.
  await once(process.stdin, 'readable', { signal });
  if (process.stdin.readableLength === 0) return;
  const name = createHash('sha256').update(`${greeting.build} ${dataFolder()}`).digest('hex').slice(0, 12);
  const path = join(privateFolder(), name);
  const socket = (await reachSocket(path)) ?? (await startServer(path, signal));
  process.stdin.pipe(socket).pipe(process.stdout);
  await once(socket, 'close', { signal }).finally(() => [socket, process.stdin].forEach((each) => each.destroy()));
}

/** Not in the home folder, which other machines may share, nor in XDG_RUNTIME_DIR, which goes when the user logs out. */
function privateFolder(): string {
  const { uid } = userInfo();
  const path = join(tmpdir(), `boxwood-sockets-${uid}`);
  mkdirSync(path, { recursive: true, mode: 0o700 });
  const found = lstatSync(path);
  if (found.isDirectory() && found.uid === uid && (found.mode & 0o077) === 0) return path;
  const hint = 'Remove it, or set TMPDIR to another folder.';
  throw new BoxwoodError('permission-denied', 'this folder must be yours alone', { path }, { hint });
}

async function startServer(path: string, signal: AbortSignal): Promise<Socket> {
  const log = `${path}.log`;
  const args = [join(packageRoot, 'bin/boxwood.js'), 'serve', '--socket', path, '--idle-minutes', `${IDLE_MINUTES}`];
  const child = spawn(process.execPath, args, {
    cwd: homedir(),
    detached: true,
    stdio: ['ignore', 'ignore', openSync(log, 'w')],
  });
  child.unref();
  for (;;) {
    // If it has ended, another window's server may have taken the socket.
    const hasEnded = child.exitCode !== null || child.signalCode !== null;
    const socket = await reachSocket(path);
    if (socket) return socket;
    if (hasEnded)
      throw new BoxwoodError('setup-failed', `The server did not start. ${readFileSync(log, 'utf8').trim()}`);
    await sleep(POLL_MS, undefined, { signal });
  }
}
