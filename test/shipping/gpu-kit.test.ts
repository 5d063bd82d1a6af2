// The GPU kit, on a machine that has a driver and nothing else. lavapipe is the driver.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { homedir, hostname } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { shellQuote } from '../../core/operations/spec.ts';
import { cacheFolder, packageRoot } from '../../core/setup/places.js';
import { ensurePython } from '../../scripts/python.js';
import { anonymous } from '../bench/anonymous.ts';
import { needLavapipe } from '../support/lavapipe.ts';
import { need } from '../support/prerequisites.ts';
import { python } from '../support/python.ts';
import { sharedFolder, succeed } from './support.ts';

const folder = sharedFolder();
const kit = join(folder, 'boxwood-gpu-kit');
const UNSHARE = ['unshare', '--mount', '--net', ...(process.getuid() === 0 ? [] : ['--map-root-user'])];
const SMALL = ['--count=300', '--dim=32', '--queries=20'];
let archive;

function needKit(context) {
  const lavapipe = needLavapipe(context);
  need(context, spawnSync(UNSHARE[0], [...UNSHARE.slice(1), 'true']).status === 0, 'the kit is tested in namespaces');
  if (archive) return lavapipe;
  const packing = [process.execPath, join(packageRoot, 'scripts/run.js'), 'gpu-kit', '--quick', '--out', folder];
  archive = succeed(packing).stdout.trim();
  succeed(['tar', '-xzf', archive, '-C', folder]);
  return lavapipe;
}

/** Runs it with no network, and without the cache, the checkout or Chromium's loader. Only `kept` folders stay. */
function runBare(variables, kept = []) {
  const spare = kept.map((_, index) => join(folder, `kept-${index}`));
  const hidden = [cacheFolder(), packageRoot, '/usr/lib/chromium'].filter(existsSync);
  const steps = [
    ...kept.flatMap((path, index) => [
      ['mkdir', '-p', spare[index]],
      ['mount', '--bind', path, spare[index]],
    ]),
    ['cd', '/'],
    ...hidden.map((path) => ['mount', '-t', 'tmpfs', 'none', path]),
    ...kept.flatMap((path, index) => [
      ['mkdir', '-p', path],
      ['mount', '--bind', spare[index], path],
    ]),
    [
      'exec',
      'env',
      '-i',
      ...Object.entries({ PATH: '/nowhere', ...variables }).map((pair) => pair.join('=')),
      join(kit, 'run'),
      ...SMALL,
    ],
  ];
  const script = steps.map((words) => words.map(shellQuote).join(' ')).join(' && ');
  return spawnSync(UNSHARE[0], [...UNSHARE.slice(1), 'sh', '-c', script], { encoding: 'utf8' });
}

test('the kit checks every shader, and times the search beside torch', (context) => {
  const { prefix, env } = needKit(context);
  python(context, 'torch');
  const torch = ensurePython('torch');
  const { status, stdout, stderr } = runBare({ ...env, PYTHON: torch }, [prefix, join(torch, '../..')]);
  expect([status, stderr], stdout).toEqual([0, '']);
  expect(stdout).toMatch(/^WebGPU: LLVMPIPE.*; shader-f16, subgroups of 8$/m);
  expect(stdout.match(/ equal$/gm)).toHaveLength(8 + 6);
  expect(stdout.match(/^torch\.topk .* agree$/gm)).toHaveLength(3);
  expect(stdout).toMatch(/Result: passed, on a software adapter\.\n$/);
  expect(stdout).not.toMatch(/\/\w+\//);
});

test('with a broken driver, the report gives the reason and no path', (context) => {
  needKit(context);
  const manifest = join(folder, 'ada/driver.json');
  mkdirSync(join(folder, 'ada'));
  const ICD = { library_path: join(folder, 'ada/libdriver.so'), api_version: '1.3.0' };
  writeFileSync(manifest, JSON.stringify({ file_format_version: '1.0.0', ICD }));
  const { status, stdout, stderr } = runBare({ VK_DRIVER_FILES: manifest });
  expect([status, stderr]).toEqual([1, '']);
  expect(stdout).toMatch(/no driver offers a GPU.*libdriver\.so.*\n+Result: FAILED/);
  expect(stdout).not.toMatch(/\bada\b|shipping/);
});

test('the kit takes at most 55 MiB, and does not name the folders of whoever packed it', (context) => {
  needKit(context);
  expect(statSync(archive).size).toBeLessThanOrEqual(55 * 2 ** 20);
  const { status, stdout } = spawnSync('grep', ['-rlF', '-e', cacheFolder(), '-e', packageRoot, kit]);
  expect([status, String(stdout)]).toEqual([1, '']);
});

test.for([
  [`cannot open ${homedir()}/secret/libx.so: no such file`, 'cannot open libx.so: no such file'],
  ['File "/data/my project/run.py", line 3', 'File "run.py", line 3'],
  ['/data/my project/libx.so: cannot open', 'libx.so: cannot open'],
  [`on ${hostname()}: GPU-0a1b2c3d-1111-2222-3333-444455556666`, 'on _: GPU-_'],
])('%j is reported as %j', ([text, expected]) => {
  expect(anonymous(text)).toBe(expected);
});
