import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { basename, join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { encodeZip } from '../../core/formats/archives/zip.ts';
import { dependencyFolder } from '../../core/setup/dependencies.js';
import { packageRoot } from '../../core/setup/places.js';
import { ensureRuntime } from '../../core/setup/runtime.js';
import { tempFolder } from '../support/files.ts';
import { need } from '../support/prerequisites.ts';
import { changeTimes } from './support.ts';

test('Electron comes from a mirror into the cache, and its npm package stays as it is', async (context) => {
  const source = dependencyFolder('electron');
  const { prefix } = ensureRuntime();
  need(context, process.platform === 'linux' && prefix, 'the mirror stands in for a Linux release');
  need(context, !readdirSync(source).includes('dist'), 'the electron package has downloaded its binary itself');
  const { version } = JSON.parse(readFileSync(join(source, 'package.json'), 'utf8'));
  const archive = encodeZip([['electron', Buffer.from('a stand-in')]], true);
  const sums = `${createHash('sha256').update(archive).digest('hex')} *electron-v${version}-linux-${process.arch}.zip\n`;
  const mirror = createServer(({ url }, response) => response.end(url.endsWith('.zip') ? archive : sums));
  await once(mirror.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void mirror.close());

  const home = tempFolder();
  symlinkSync(prefix, join(home, basename(prefix)));
  const before = changeTimes(source);
  const ELECTRON_MIRROR = `http://127.0.0.1:${mirror.address().port}/`;
  // Without PATH there is no conda to fall back on.
  const env = { BOXWOOD_HOME: home, ELECTRON_MIRROR, electron_use_remote_checksums: '1' };
  const program = "console.log((await import('./core/setup/electron.js')).ensureElectron())";
  const args = ['--input-type=module', '-e', program];
  const { stdout } = await promisify(execFile)(process.execPath, args, { cwd: packageRoot, env });
  expect(stdout.startsWith(home)).toBe(true);
  expect(readFileSync(stdout.trim(), 'utf8')).toBe('a stand-in');
  expect(changeTimes(source)).toEqual(before);
});
