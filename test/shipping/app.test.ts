// The app that `npm run dist` builds, on a machine that has nothing else.
import { spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { _electron } from 'playwright-core';
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test } from 'vitest';
import { shellQuote } from '../../core/operations/spec.ts';
import { cacheFolder, findProgram, packageRoot } from '../../core/setup/places.js';
import { ensureRuntime } from '../../core/setup/runtime.js';
import { someDisplay } from '../../core/workbench/virtual-display.ts';
import manifest from '../../package.json' with { type: 'json' };
import { needWindow } from '../e2e/window.ts';
import { need } from '../support/prerequisites.ts';
import { expectPackagesLoad, expectSampleRuns, sharedFolder, succeed } from './support.ts';

const folder = sharedFolder();
const [release, unpacked, installed] = ['release', 'unpacked', 'installed'].map((name) => join(folder, name));
const app = join(unpacked, `boxwood-${manifest.version}`);
const UNSHARE = ['unshare', '--mount', ...(process.getuid() === 0 ? [] : ['--map-root-user'])];
const canRun =
  Boolean(ensureRuntime().prefix && findProgram('dpkg-deb')) &&
  spawnSync(UNSHARE[0], [...UNSHARE.slice(1), 'true']).status === 0;
let deb;
let display;

beforeAll(async () => {
  if (!canRun) return;
  succeed([process.execPath, join(packageRoot, 'scripts/run.js'), 'dist', '--quick', '--out', release]);
  const made = (ending) =>
    join(
      release,
      readdirSync(release).find((name) => name.endsWith(ending)),
    );
  deb = made('.deb');
  mkdirSync(unpacked);
  succeed(['tar', '-xzf', made('.tar.gz'), '-C', unpacked]);
  succeed(['dpkg-deb', '--extract', deb, installed]);
  display = await someDisplay().catch(() => undefined);
}, 600_000);
beforeEach((context) =>
  need(context, canRun, 'the app is built with conda and dpkg-deb, and tested in a mount namespace of its own'),
);
afterAll(() => display?.close());

/**
 * A script that runs `program` with an empty PATH and an empty home. It sees neither this cache nor this checkout, the
 * app is read-only, and the deb's files are in /opt.
 */
function isolated(name, program) {
  const home = join(folder, name);
  mkdirSync(home);
  const mounts = [
    ...[cacheFolder(), packageRoot].map((path) => ['-t', 'tmpfs', '-o', 'ro', 'none', path]),
    ['--bind', '-o', 'ro', unpacked, unpacked],
    ['--bind', '-o', 'ro', join(installed, 'opt'), '/opt'],
  ];
  const line = (words) => words.map(shellQuote).join(' ');
  const variables = { ...display?.env, ...pick(process.env, 'DISPLAY', 'XAUTHORITY'), HOME: home, PATH: '/nowhere' };
  const start = line(['exec', 'env', '-i', ...Object.entries(variables).map((pair) => pair.join('=')), program]);
  const inside = [...mounts.map((words) => line(['mount', ...words])), line(['cd', home]), `${start} "$@"`].join(
    ' && ',
  );
  const script = `${home}.sh`;
  writeFileSync(script, `#!/bin/sh\nexec ${line([...UNSHARE, 'sh', '-c', inside, 'sh'])} "$@"\n`, { mode: 0o755 });
  const boxwood = (...args) => {
    const { stdout, stderr } = succeed([script, ...args, '--json']);
    expect(stderr).not.toContain('Set-up');
    return JSON.parse(stdout);
  };
  return { home, script, boxwood };
}

function pick(object, ...names) {
  return Object.fromEntries(Object.entries(object).filter(([name]) => names.includes(name)));
}

test('the tar.gz runs the sample, FAISS and the window from its command line', async (context) => {
  needWindow(context);
  const { home, boxwood } = isolated('tar-home', join(app, 'boxwood'));
  const { images } = expectSampleRuns(boxwood, home);
  expect(boxwood('index', 'build', images, '--factory', 'HNSW8', '--out', 'graph').count).toBe(40);
  expect(boxwood('images', 'build', images, '--compress', '--out', 'small').count).toBe(40);
  await expectPackagesLoad(boxwood, home);
  const { engine, checks } = boxwood('doctor');
  expect(engine).toBe('native');
  expect(checks.find(({ name }) => name === 'Compiler').detail).toMatch(/^None is needed/);
  expect(checks.find(({ name }) => name === 'WebGPU').detail).not.toMatch(/^No adapter/);
  boxwood('setup', '--window');
  expect(readdirSync(join(home, '.cache/boxwood')).filter((name) => !/^(code-|launch$)/.test(name))).toEqual([]);
});

test('npm, and the packages that no other test here loads, are carried', () => {
  const root = join(app, 'resources/boxwood');
  const runtime = readdirSync(join(root, 'carried')).find((name) => name.startsWith('runtime-'));
  const { script } = isolated('node-home', join(root, 'carried', runtime, 'bin/node'));
  const names = ['@huggingface/tokenizers', 'hyparquet', 'hyparquet-compressors'];
  const loader = join(root, 'load.mjs');
  writeFileSync(loader, names.map((name) => `await import('${name}');`).join('\n'));
  succeed([script, loader]);
  expect(succeed([script, join(root, 'carried', runtime, 'bin/npm'), '--version']).stdout).toMatch(/^\d+\./);
});

test('the deb’s window, started by itself, builds and searches the sample', async (context) => {
  needWindow(context);
  const { script } = isolated('deb-home', '/opt/boxwood/boxwood-window');
  const window = await _electron.launch({ executablePath: script, args: ['--no-sandbox'] });
  onTestFinished(() => window.close());
  const page = await window.firstWindow();
  page.setDefaultTimeout(90_000);
  await page.getByRole('button', { name: 'Open the sample' }).click();
  await page.getByRole('listbox', { name: 'Images' }).getByRole('option').nth(1).click();
  const hits = page.getByRole('region', { name: 'Nearest neighbours' }).getByRole('listitem');
  await expect.poll(() => hits.count(), { timeout: 90_000 }).toBeGreaterThan(5);
});

test('the deb has the command, a valid desktop entry, its icon and completions', (context) => {
  need(context, findProgram('desktop-file-validate'), 'desktop-file-utils is not installed');
  const { script } = isolated('link-home', join(installed, 'usr/bin/boxwood'));
  expect(succeed([script, '--version']).stdout.trim()).toBe(manifest.version);
  const entry = join(installed, 'usr/share/applications/boxwood.desktop');
  expect(succeed(['desktop-file-validate', entry]).stdout).toBe('');
  const icon = /^Icon=(.*)$/m.exec(readFileSync(entry, 'utf8'))[1];
  expect(readFileSync(join(installed, `usr/share/icons/hicolor/512x512/apps/${icon}.png`)).readUInt32BE(16)).toBe(512);
  expect(readFileSync(join(installed, 'usr/share/zsh/vendor-completions/_boxwood'), 'utf8')).toMatch(/^#compdef/);
  expect(succeed(['dpkg-deb', '--field', deb, 'Version']).stdout.trim()).toBe(manifest.version);
  expect(
    succeed(['find', installed, '!', '-type', 'l', '(', '!', '-perm', '-o=r', '-o', '-perm', '-o=w', ')']).stdout,
  ).toBe('');
});

test('no library looks for anything in the builder’s folders', () => {
  const found = spawnSync('grep', ['-rlF', '-e', cacheFolder(), '-e', `${packageRoot}/`, '.'], {
    cwd: app,
    encoding: 'utf8',
  });
  // The snapshot remembers the command that made it, and does not use it.
  expect(found.stdout.trim().split('\n')).toEqual([expect.stringMatching(/\/node\.blob$/)]);
});

test('the notices give the licence of each thing that is carried', () => {
  const notices = readFileSync(join(app, 'resources/THIRD-PARTY-NOTICES.txt'), 'utf8');
  const carried = readdirSync(join(app, 'resources/boxwood/node_modules')).filter((name) => !name.startsWith('@'));
  for (const name of [...carried, 'zod', 'svelte', 'nodejs', 'libfaiss', 'libopenblas', 'libstdcxx', 'openssl']) {
    expect(notices).toMatch(new RegExp(`^${name} \\S+ \\(.+\\), from`, 'm'));
  }
  for (const text of [
    'OpenLDAP Public License',
    'GCC RUNTIME LIBRARY EXCEPTION',
    'GNU LESSER GENERAL PUBLIC LICENSE',
  ]) {
    expect(notices).toContain(text);
  }
  expect(readdirSync(app)).toEqual(expect.arrayContaining(['LICENSE.electron.txt', 'LICENSES.chromium.html']));
});
