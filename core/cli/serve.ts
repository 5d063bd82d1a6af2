// `boxwood serve`.
import { randomBytes } from 'node:crypto';
import { fstatSync, rmSync, writeFileSync } from 'node:fs';
import { hostname, userInfo } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { closingAll } from '../base/closing.ts';
import { BoxwoodError } from '../base/errors.ts';
import { requireExisting } from '../base/files.ts';
import { shellQuote } from '../operations/spec.ts';
import { listenOnLoopback, listenOnSocket, USUAL_PORT } from '../remote/listen.ts';
import { relay } from '../remote/relay.ts';
import { WorkbenchServer } from '../remote/server.ts';
import { ensureWindowBundle } from '../setup/window-bundle.js';
import { launchSettings } from '../workbench/launch.ts';
import type { Terminal } from './terminal.ts';

const TOKEN_BYTES = 24;
/** Long enough to find a network again. With the terminal gone, nobody is there to stop it. */
const IDLE_MINUTES_AFTER_HANG_UP = 60;
const CHECK_MS = 1000;

export interface ServeFlags {
  paths: string[];
  port?: number;
  socket?: string;
  publicUrl?: string;
  idleMinutes?: number;
  stdio: boolean;
}

export async function serve({ stdio, ...flags }: ServeFlags, json: boolean, terminal: Terminal): Promise<void> {
  const { paths, ...others } = flags;
  if (stdio && (json || paths.length > 0 || Object.values(others).some((value) => value !== undefined)))
    throw new BoxwoodError('usage', '--stdio takes no path and no other flag');
  if (stdio) return relay(ensureWindowBundle(), terminal.signal);
  if (flags.socket && flags.port !== undefined) throw new BoxwoodError('usage', 'Give either --port or --socket');
  paths.forEach(requireExisting);
  const socket = flags.socket && resolve(flags.socket);
  const publicUrl = flags.publicUrl === undefined ? undefined : new URL(flags.publicUrl.replace(/\/?$/, '/'));
  // A proxy may let others reach even a private socket.
  const token = socket && !publicUrl ? undefined : randomBytes(TOKEN_BYTES).toString('hex');
  const settings = launchSettings({ paths });
  let { idleMinutes = Infinity } = flags;
  terminal.onHangUp = () => (idleMinutes = Math.min(idleMinutes, IDLE_MINUTES_AFTER_HANG_UP));
  await closingAll(async (own) => {
    const server = own(new WorkbenchServer({ ...settings, bundle: ensureWindowBundle(), token, publicUrl }));
    if (socket) await listenOnSocket(server.http, socket);
    const port = socket ? USUAL_PORT : await listenOnLoopback(server.http, flags.port);
    await server.prepare();
    const url = `${publicUrl ?? `http://127.0.0.1:${port}/`}${token ? `?token=${token}` : ''}`;
    const tunnel = tunnelLine(`${port}:${socket ?? `127.0.0.1:${port}`}`);
    if (json) terminal.printJson({ url, tunnel, ...(socket ? { socket } : { port }) });
    else {
      let address = `Open this address in a browser:\n  ${url}`;
      // Such as the log of nohup or of a Slurm job, which others can often read.
      if (token && fstatSync(process.stdout.fd).isFile()) {
        const path = join(settings.dataFolder, `address-${hostname()}-${process.pid}.txt`);
        writeFileSync(path, `${url}\n`, { mode: 0o600, flag: 'wx' });
        own({ close: () => rmSync(path, { force: true }) });
        address = `Open the address in this file, which only you can read:\n  ${path}`;
      }
      const reach = `${socket ? 'To reach its socket' : 'From another machine'}, first run this there, and leave it running:\n  ${tunnel}`;
      const lines = [`Boxwood is serving on ${hostname()}.`, ...(publicUrl ? [] : [reach]), address];
      terminal.print(`${lines.join('\n\n')}\n\nJobs go on when the page closes. Ctrl-C stops them and the server.`);
    }
    for (let idleMs = 0; idleMs < idleMinutes * 60_000 && !terminal.signal.aborted;) {
      await sleep(CHECK_MS, undefined, { signal: terminal.signal }).catch(() => {});
      idleMs = server.isInUse ? 0 : idleMs + CHECK_MS;
    }
  });
}

/** A compute node is reached through the login node from which its job came. */
function tunnelLine(forward: string): string {
  const [user, login] = [userInfo().username, process.env.SLURM_SUBMIT_HOST];
  const jump = login && login !== hostname() ? ['-J', `${user}@${login}`] : [];
  // Without it, ssh holds a dead link open after a change of network, and the page waits without a word.
  const keepAlive = ['-o', 'ServerAliveInterval=15'];
  return ['ssh', '-N', ...jump, '-L', forward, ...keepAlive, `${user}@${hostname()}`].map(shellQuote).join(' ');
}
