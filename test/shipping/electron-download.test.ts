import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { encodeZip } from '../../core/formats/archives/zip.ts';
import { dependencyFolder } from '../../core/setup/dependencies.js';
import { packageRoot } from '../../core/setup/places.js';
import { tempFolder } from '../support/files.ts';
import { need } from '../support/prerequisites.ts';
import { changeTimes } from './support.ts';

const source = dependencyFolder('electron');

/** A server that stands in for a mirror, or for a proxy in front of one, and set-up's attempt to install from it. */
async function mirror(context, { isDamaged = false } = {}) {
  need(context, process.platform === 'linux', 'the mirror stands in for a Linux release');
  need(context, !readdirSync(source).includes('dist'), 'the electron package has downloaded its binary itself');
  const { version } = JSON.parse(readFileSync(join(source, 'package.json'), 'utf8'));
  const archive = encodeZip([['electron', Buffer.from('a stand-in')]], true);
  const sums = `${createHash('sha256').update(archive).digest('hex')} *electron-v${version}-linux-${process.arch}.zip\n`;
  const sent = isDamaged ? archive.subarray(1) : archive;
  const server = createServer(({ url }, response) => response.end(url.endsWith('.zip') ? sent : sums));
  server.on('connect', (_, socket) => {
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    server.emit('connection', socket);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());

  const home = tempFolder();
  const install = async (variables) => {
    // Without PATH there is no conda to fall back on.
    const env = { HOME: home, BOXWOOD_HOME: home, electron_use_remote_checksums: '1', ...variables };
    const program = "console.log((await import('./core/setup/electron.js')).ensureElectron())";
    const args = ['--input-type=module', '-e', program];
    return (await promisify(execFile)(process.execPath, args, { cwd: packageRoot, env })).stdout.trim();
  };
  return { url: `http://127.0.0.1:${server.address().port}/`, home, install };
}

/** An address of ours at which nothing listens any more. */
async function deadAddress() {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return `http://127.0.0.1:${port}/`;
}

test('Electron comes from a mirror into the cache, and its npm package stays as it is', async (context) => {
  const { url, home, install } = await mirror(context);
  const before = changeTimes(source);
  const binary = await install({ ELECTRON_MIRROR: url });
  expect(binary.startsWith(home)).toBe(true);
  expect(readFileSync(binary, 'utf8')).toBe('a stand-in');
  expect(changeTimes(source)).toEqual(before);
});

test('a mirror that is out of reach fails with the cause, and is reached through a proxy', async (context) => {
  const { url, install } = await mirror(context);
  const ELECTRON_MIRROR = await deadAddress();
  await expect(install({ ELECTRON_MIRROR })).rejects.toThrow(/from ELECTRON_MIRROR: connect ECONNREFUSED 127/);
  expect(readFileSync(await install({ ELECTRON_MIRROR, HTTP_PROXY: url }), 'utf8')).toBe('a stand-in');
});

test('a damaged download fails with the cause', async (context) => {
  const { url, install } = await mirror(context, { isDamaged: true });
  await expect(install({ ELECTRON_MIRROR: url })).rejects.toThrow(
    /from ELECTRON_MIRROR: .*did not match expected checksum/,
  );
});
