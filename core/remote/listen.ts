// The two places where a server may listen: loopback, and a Unix socket that only its owner can open.
import { once } from 'node:events';
import { lstatSync, rmSync } from 'node:fs';
import { connect, type AddressInfo, type Server, type Socket } from 'node:net';
import { dirname } from 'node:path';
import { BoxwoodError } from '../base/errors.ts';
import { requireExisting } from '../base/files.ts';

export const USUAL_PORT = 7450;
/** What macOS allows. Linux allows four more, and both cut a longer one short in silence. */
const LONGEST_SOCKET_PATH = 103;

/** Without a `port`, it takes the usual one, or any if that is taken. Returns the port. */
export async function listenOnLoopback(server: Server, port?: number): Promise<number> {
  try {
    await once(server.listen(port ?? USUAL_PORT, '127.0.0.1'), 'listening');
  } catch (error) {
    if (port === undefined) return listenOnLoopback(server, 0);
    const cause = (error as NodeJS.ErrnoException).code === 'EADDRINUSE' ? 'is in use' : 'is not allowed';
    throw new BoxwoodError('unavailable', `Port ${port} ${cause}`, {}, { hint: '--port 0 picks a free one.' });
  }
  return (server.address() as AddressInfo).port;
}

export async function listenOnSocket(server: Server, path: string): Promise<void> {
  if (Buffer.byteLength(path) > LONGEST_SOCKET_PATH)
    throw new BoxwoodError('limit-exceeded', `a socket's path may have ${LONGEST_SOCKET_PATH} bytes at most`, { path });
  requireExisting(dirname(path));
  const there = lstatSync(path, { throwIfNoEntry: false });
  if (there && !there.isSocket()) throw new BoxwoodError('output-exists', 'this exists, and is no socket', { path });
  if ((await reachSocket(path))?.destroy()) {
    throw new BoxwoodError('output-busy', 'a server is listening here', { path }, { hint: 'Choose another path.' });
  }
  // A server that was killed left it.
  if (there) rmSync(path);
  // Setting the mode afterwards would leave a moment in which anyone could connect.
  const mask = process.umask(0o177);
  const listening = once(server.listen(path), 'listening');
  process.umask(mask);
  await listening;
}

/** Undefined if nobody listens there. */
export function reachSocket(path: string): Promise<Socket | undefined> {
  const socket = connect(path);
  return once(socket, 'connect').then(
    () => socket,
    ({ code }: NodeJS.ErrnoException) => {
      if (code === 'ENOENT' || code === 'ECONNREFUSED') return undefined;
      throw new BoxwoodError(code === 'EACCES' ? 'permission-denied' : 'io-error', `it cannot be reached (${code})`, {
        path,
      });
    },
  );
}
