// `npm run dist`: builds the app for this platform.
import { mkdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { build } from 'electron-builder';
import { parse } from 'yaml';
import { VERSION } from '../../core/base/version.ts';
import { ensureElectron, installedElectronFolder, installedElectronVersion } from '../../core/setup/electron.js';
import { packageRoot } from '../../core/setup/places.js';
import { SetupError } from '../../core/setup/steps.js';
import { finishApp, layOutDeb, packDeb, packTar } from './linux.ts';
import { stageApp } from './stage.ts';

const { values } = parseArgs({
  options: { out: { type: 'string', default: 'release' }, quick: { type: 'boolean', default: false } },
});
const out = resolve(values.out);
const stage = join(out, '.staging');

try {
  if (process.platform === 'win32') throw new SetupError('The engine does not build on Windows. Use WSL.');
  ensureElectron();
  // Every user must be able to read what root installs.
  process.umask(0o022);
  rmSync(stage, { recursive: true, force: true });
  mkdirSync(stage, { recursive: true });
  stageApp(stage);
  const made = await runElectronBuilder();
  for (const file of process.platform === 'linux' ? await packForLinux() : made) {
    const target = join(out, basename(file));
    renameSync(file, target);
    console.log(target);
  }
} catch (error) {
  if (!(error instanceof SetupError)) throw error;
  console.error(`error: ${error.message}`);
  process.exitCode = 1;
} finally {
  rmSync(stage, { recursive: true, force: true });
}

function runElectronBuilder(): Promise<string[]> {
  const config = {
    ...parse(readFileSync(join(packageRoot, 'electron-builder.yml'), 'utf8')),
    electronDist: installedElectronFolder(),
    electronVersion: installedElectronVersion(),
    // The window is a bundle, and the engine's packages are staged: there is nothing to install or collect.
    beforeBuild: () => false,
  };
  return build({ projectDir: stage, config, publish: 'never' });
}

async function packForLinux(): Promise<string[]> {
  const app = join(stage, `boxwood-${VERSION}`);
  renameSync(join(stage, 'built', process.arch === 'x64' ? 'linux-unpacked' : `linux-${process.arch}-unpacked`), app);
  finishApp(app);
  const debTree = layOutDeb(app);
  return Promise.all([packTar(app, values.quick), packDeb(debTree, values.quick)]);
}
