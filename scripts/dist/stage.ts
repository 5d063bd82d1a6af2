// Lays out what electron-builder.yml expects.
import { cpSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { ensureKernelsAddon, ensureLmdbAddon, ensureMembersAddon, ensureTextAddon } from '../../core/setup/addons.js';
import { installedElectronVersion } from '../../core/setup/electron.js';
import { ensureRareAddons } from '../../core/setup/engine.js';
import { bundleEngine } from '../../core/setup/engine-bundle.js';
import { ensureFaissAddon, ensureScanAddon } from '../../core/setup/faiss.js';
import { packageRoot } from '../../core/setup/places.js';
import { ensureRuntime } from '../../core/setup/runtime.js';
import { snapshotFlags } from '../../core/setup/startup-snapshot.js';
import { SetupError } from '../../core/setup/steps.js';
import { ensureWindowBundle } from '../../core/setup/window-bundle.js';
import { writeNotices } from './notices.ts';
import { bundledPackages, carriedPackages, copyPackage } from './npm-packages.ts';
import { copyRuntime } from './runtime.ts';

/** Set-up still runs in the app. It names addons by their sources, and can compile the CUDA engine. */
const OWN_FILES = ['package.json', 'LICENSE', 'bin', 'core/setup', 'core/native', 'core/gpu/cuda-process.js'];

export function stageApp(stage: string): void {
  const runtime = ensureRuntime();
  const { prefix } = runtime;
  if (!prefix)
    throw new SetupError('The app carries the runtime from conda-forge. Put micromamba, mamba or conda on PATH.');
  const root = join(stage, 'boxwood');
  const carried = join(root, 'carried');

  cpSync(ensureWindowBundle(), join(stage, 'app'), { recursive: true });
  for (const path of OWN_FILES) cpSync(join(packageRoot, path), join(root, path), { recursive: true });
  const packages = carriedPackages();
  for (const folder of packages) copyPackage(folder, join(root, relative(packageRoot, folder)));

  const snapshot = snapshotFlags(runtime).at(-1);
  if (!snapshot) throw new SetupError('The start-up snapshot could not be made. Unset NODE_OPTIONS.');
  const condaPackages = copyRuntime(prefix, join(carried, basename(prefix)), relative(prefix, dirname(snapshot)));
  for (const folder of addonFolders(prefix)) cpSync(folder, join(carried, basename(folder)), { recursive: true });
  mkdirSync(join(carried, 'engine'));
  bundleEngine(join(carried, 'engine'));
  writeFileSync(join(carried, 'electron-version'), installedElectronVersion() ?? '');

  writeCommand(join(stage, 'command'), basename(prefix), relative(prefix, snapshot));
  writeNotices(join(stage, 'THIRD-PARTY-NOTICES.txt'), condaPackages, [...packages, ...bundledPackages()]);
}

function addonFolders(prefix: string): string[] {
  // The user's CPU chooses between these, not the builder's.
  const libraries = (['faiss', 'faiss_avx2'] as const).filter((name) =>
    ['so', 'dylib'].some((ending) => existsSync(join(prefix, 'lib', `lib${name}.${ending}`))),
  );
  const files = [
    ensureKernelsAddon(),
    ensureMembersAddon(),
    ensureTextAddon(),
    ensureScanAddon(),
    ...libraries.map((name) => ensureFaissAddon({ prefix, name })),
    ...ensureRareAddons(),
  ];
  return [ensureLmdbAddon(), ...files.map((file) => join(file, '../../..'))];
}

function writeCommand(path: string, runtime: string, snapshot: string): void {
  const script = readFileSync(join(import.meta.dirname, 'command.sh'), 'utf8')
    .replace('@ROOT@', process.platform === 'darwin' ? '../boxwood' : 'resources/boxwood')
    .replace('@RUNTIME@', runtime)
    .replace('@SNAPSHOT@', snapshot);
  writeFileSync(path, script, { mode: 0o755 });
}
