// Runs ruff and mypy on the Python loader, if the given files and folders hold it. With --format it rewrites it.
import { spawnSync } from 'node:child_process';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { isWithin } from '../core/base/files.ts';
import { LOADER_SOURCE } from '../core/data/plans/loader-file.ts';
import { cacheFolder, packageRoot } from '../core/setup/places.js';
import { ensurePython } from './python.js';

const { values, positionals } = parseArgs({ options: { format: { type: 'boolean' } }, allowPositionals: true });
const loader = join(packageRoot, LOADER_SOURCE);
const commands = values.format
  ? [['ruff', 'format', '--quiet', '--no-cache']]
  : [
      ['ruff', 'check', '--quiet', '--no-cache'],
      ['ruff', 'format', '--quiet', '--no-cache', '--diff'],
      ['mypy', '--no-error-summary', '--cache-dir', join(cacheFolder(), 'mypy')],
    ];

for (const command of positionals.some((path) => isWithin(resolve(path), loader)) ? commands : []) {
  const { status } = spawnSync(ensurePython('loader'), ['-m', ...command, loader], { stdio: 'inherit' });
  if (status !== 0) process.exitCode = 1;
}
