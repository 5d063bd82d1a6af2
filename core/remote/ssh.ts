// Reaches Boxwood on another machine through the system's ssh, so that the user's config, jump hosts and agent apply.
// The WebSocket runs over the command's standard streams, so no port is opened at either end, and none is forwarded.
import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import type { Socket } from 'node:net';
import { Duplex, type Readable } from 'node:stream';
import { WebSocket } from 'ws';
import { BoxwoodError } from '../base/errors.ts';
import { GREETING_MARK, type Greeting } from './greeting.ts';
import { SOCKET_ROUTE, SUBPROTOCOL } from './protocol.ts';
import type { RemotePlace } from './remote-place.ts';

const STDERR_KEPT = 2000;
const [USAGE, NOT_FOUND, SSH_FAILED] = [2, 127, 255];
/** A dead link is noticed within a minute. The rest undoes what a config for interactive logins may say. */
const OPTIONS = [
  ...['ServerAliveInterval=15', 'ConnectTimeout=30'],
  ...['RequestTTY=no', 'RemoteCommand=none', 'ClearAllForwardings=yes', 'ForwardX11=no'],
];
/** ssh runs a command without the user's profile, where nvm, conda and ~/.local/bin get onto PATH. */
const USUAL_COMMAND = `sh -c 'command -v boxwood >/dev/null && exec boxwood "$@"; exec bash -lc "exec boxwood $*"' sh`;

export interface SshOptions extends Pick<RemotePlace, 'host' | 'command'> {
  session: string;
  own: Greeting;
  /** Added to ssh's environment. */
  env: NodeJS.ProcessEnv;
  signal: AbortSignal;
  /** Gets what set-up says there. */
  onProgress(line: string): void;
}

export async function dialSsh(options: SshOptions): Promise<{ socket: WebSocket; home: string }> {
  const { host, command = USUAL_COMMAND, session, own, env, signal, onProgress } = options;
  const settings = OPTIONS.flatMap((option) => ['-o', option]);
  const args = [...settings, '--', host.replace(/[[\]]/g, ''), `${command} serve --stdio`];
  const ssh = spawn('ssh', args, { env: { ...process.env, ...env }, signal });
  const ended = failureOf(ssh, options);
  ssh.stderr.on('data', (text: string) => onProgress(lastLine(text)));
  try {
    const theirs = await Promise.race([readGreeting(ssh.stdout), ended]);
    if (theirs.build !== own.build) throw otherVersion(options, `Boxwood ${nameOf(theirs)}`);
    const streams = Duplex.from({ readable: ssh.stdout, writable: ssh.stdin });
    const address = `ws://localhost/${SOCKET_ROUTE}?session=${session}`;
    const socket = new WebSocket(address, SUBPROTOCOL, { createConnection: () => streams as Socket, maxPayload: 0 });
    // The link hears of it by the close, and ssh's own end says more.
    socket.on('error', () => {}).on('close', () => ssh.kill());
    ended.catch(() => socket.terminate());
    await Promise.race([new Promise((opened) => socket.once('open', opened)), ended]);
    return { socket, home: theirs.home };
  } catch (error) {
    ssh.kill();
    throw error;
  }
}

/** The server says no more until it is spoken to. */
function readGreeting(stdout: Readable): Promise<Greeting> {
  const pattern = new RegExp(`^${GREETING_MARK}(.*)\n`, 'm');
  const chunks: Buffer[] = [];
  return new Promise<string>((resolve) => {
    stdout.on('data', function hear(chunk: Buffer) {
      chunks.push(chunk);
      const line = pattern.exec(Buffer.concat(chunks).toString())?.[1];
      if (line === undefined) return;
      stdout.off('data', hear).pause();
      resolve(line);
    });
  }).then(JSON.parse);
}

/** Rejects when ssh ends. */
async function failureOf(ssh: ChildProcessWithoutNullStreams, options: SshOptions): Promise<never> {
  const { host, command } = options;
  const failure = (
    code: 'unavailable' | 'not-found' | 'permission-denied' | 'setup-failed',
    reason: string,
    hint: string,
  ): BoxwoodError => new BoxwoodError(code, reason, {}, { hint });
  let printed = '';
  ssh.stderr.setEncoding('utf8').on('data', (text) => (printed = (printed + text).slice(-STDERR_KEPT)));
  const [status] = await once(ssh, 'close').catch(() => {
    throw failure('not-found', 'ssh could not be started', 'Install the OpenSSH client.');
  });
  if (status === USAGE && /unknown (command|option)|too many arguments/.test(printed))
    throw otherVersion(options, 'an older Boxwood');
  if (status === NOT_FOUND) {
    const hint = `Install Boxwood ${nameOf(options.own)} there, with "npm link" in its clone. If it is there, give the command that starts it, such as "module load nodejs; ~/boxwood/bin/boxwood.js".`;
    throw failure('not-found', `Boxwood was not found on ${host}. ${lastLine(printed)}`, hint);
  }
  if (status !== SSH_FAILED && status !== null) {
    const hint = `Run "${command ?? 'boxwood'} doctor" there.`;
    throw failure('setup-failed', `Boxwood could not start on ${host}. ${printed.trim()}`, hint);
  }
  // Trying a refused login again and again would get the user locked out.
  const isRefused = /Permission denied|Host key verification failed|authentication failures/.test(printed);
  const reason = `${host} could not be reached. ${lastLine(printed)}`;
  throw failure(
    isRefused ? 'permission-denied' : 'unavailable',
    reason,
    `Check that "ssh ${host}" works in a terminal.`,
  );
}

function otherVersion({ host, own }: SshOptions, theirs: string): BoxwoodError {
  const hint = `Put the same version on both machines. Or run "boxwood serve" there, and use a browser.`;
  return new BoxwoodError('unsupported-format', `${host} has ${theirs}, and this is ${nameOf(own)}.`, {}, { hint });
}

function nameOf({ version, build }: Greeting): string {
  return `${version} (build ${build})`;
}

function lastLine(text: string): string {
  return text.trim().split('\n').at(-1)?.trim() ?? '';
}
