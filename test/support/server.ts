// A real `boxwood serve`, and what stands between it and a page. Everything listens on loopback.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { connect, createServer as createTcpServer } from 'node:net';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { WebSocket } from 'ws';
import { BoxwoodError } from '../../core/base/errors.ts';
import { Link } from '../../core/remote/link.ts';
import { cacheFolder } from '../../core/setup/places.js';
import { launcher } from './cli.ts';

/** Of a user whose home is `folder`, and who shares our cache. */
export function homeIn(folder) {
  return { HOME: folder, XDG_CACHE_HOME: dirname(cacheFolder()), BOXWOOD_DATA: join(folder, 'data') };
}

/** It leads a process group, as in a terminal. `defer` is given what stops it. */
export async function startServer(folder, args, defer) {
  const env = { ...process.env, ...homeIn(folder) };
  const child = spawn(process.execPath, [launcher, 'serve', '--json', ...args], { env, cwd: folder, detached: true });
  const ended = once(child, 'close').then(([status]) => status);
  let stderr = '';
  child.stderr.on('data', (text) => (stderr += text));
  const stop = () => (child.kill(), ended);
  defer(stop);
  const [line] = await Promise.race([once(createInterface(child.stdout), 'line'), ended.then(() => ['{}'])]);
  const ready = JSON.parse(line);
  if (!ready.url) throw new Error(`boxwood serve did not start:\n${line}\n${stderr}`);
  return { ...ready, token: new URL(ready.url).searchParams.get('token'), child, ended, stop, stderr: () => stderr };
}

/** Resolves to the open socket, or to the status of its refusal. */
export function openSocket(address, token, options) {
  const socket = new WebSocket(address, ['boxwood', ...(token ? [`token.${token}`] : [])], options);
  return new Promise((resolve, reject) => {
    socket.on('open', () => resolve(socket)).on('error', reject);
    socket.on('unexpected-response', (_, response) => resolve(response.statusCode));
  });
}

/** A page's link, without a page. `ask` throws a call's error. */
export function linkTo({ port, token }, defer) {
  const events = [];
  const link = new Link({
    dial: (session) =>
      openSocket(`ws://127.0.0.1:${port}/socket?session=${session}`, token).catch(() => {
        throw new BoxwoodError('unavailable', 'no server');
      }),
    longestPauseMs: 250,
    onEvent: (name, payload) => events.push({ name, payload }),
    onStatus() {},
  });
  defer(() => link.close());
  const ask = async (name, args = {}) => {
    const { value, error } = await link.call(name, args);
    if (error) throw BoxwoodError.fromData(error);
    return value;
  };
  return { link, ask, events };
}

export async function freePort() {
  const server = createTcpServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

async function listening(server, sockets, defer) {
  server.on('connection', (socket) => sockets.add(socket.on('error', () => {})));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  defer(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return server.address().port;
}

/** Like `ssh -L`, to a port or a socket. It can be slow, lose what the server says, and be cut. A new connection costs a round trip too. */
export async function startTunnel(port, defer, roundTripMs = 0) {
  const sockets = new Set();
  const tunnel = {
    bytes: 0,
    isCut: false,
    isDeaf: false,
    cut() {
      tunnel.isCut = true;
      for (const socket of sockets) socket.destroy();
    },
    mend: () => Object.assign(tunnel, { isCut: false, isDeaf: false }),
  };
  const server = createTcpServer({ noDelay: true }, (near) => {
    if (tunnel.isCut) return near.destroy();
    const far = connect(typeof port === 'string' ? port : { port, host: '127.0.0.1', noDelay: true }).on(
      'error',
      () => {},
    );
    const opened = new Promise((resume) => setTimeout(resume, roundTripMs));
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      const later = (act) => opened.then(() => setTimeout(act, roundTripMs / 2));
      from.on('close', () => later(() => to.end()));
      from.on('data', (bytes) => {
        tunnel.bytes += bytes.length;
        if (from === near || !tunnel.isDeaf) later(() => to.write(bytes));
      });
    }
  });
  return Object.assign(tunnel, { port: await listening(server, sockets, defer) });
}

/** Like JupyterHub's: it serves only what lies under `prefix`, and takes that off. `strays` are the other requests. */
export async function startPrefixProxy(port, prefix, defer) {
  const [strays, log] = [[], []];
  const forward = ({ url, method, headers }) => {
    log.push(url, headers.referer ?? '');
    if (url.startsWith(prefix))
      return request({ port, host: '127.0.0.1', method, headers, path: url.slice(prefix.length - 1) });
    strays.push(url);
  };
  const server = createServer((asked, answer) => {
    const onward = forward(asked);
    if (!onward) return answer.writeHead(404).end();
    onward.on('response', (given) => given.pipe(answer.writeHead(given.statusCode, given.headers)));
    asked.pipe(onward.on('error', () => answer.destroy()));
  });
  server.on('upgrade', (asked, near) => {
    const onward = forward(asked);
    if (!onward) return near.destroy();
    onward.on('upgrade', ({ headers }, far, head) => {
      const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}\r\n`);
      near.write(`HTTP/1.1 101 Switching Protocols\r\n${lines.join('')}\r\n`);
      near.write(head);
      near.pipe(far.on('error', () => {})).pipe(near);
    });
    for (const event of ['response', 'error']) onward.on(event, () => near.destroy());
    onward.end();
  });
  return { port: await listening(server, new Set(), defer), strays, log };
}
