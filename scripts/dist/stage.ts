// Lays out what electron-builder.yml expects.
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { buildSync } from 'esbuild';
import { LOADER_SOURCE } from '../../core/data/plans/loader-file.ts';
import { ensureAddon } from '../../core/setup/compiler.js';
import { installedElectronVersion } from '../../core/setup/electron.js';
import { CARRIED_BUNDLE } from '../../core/setup/engine-bundle.js';
import { ensureEngine } from '../../core/setup/engine.js';
import { faissRecipes } from '../../core/setup/faiss.js';
import { cacheFolder, packageRoot } from '../../core/setup/places.js';
import { ensureRuntime } from '../../core/setup/runtime.js';
import { SetupError } from '../../core/setup/steps.js';
import { ensureWindowBundle } from '../../core/setup/window-bundle.js';
import { writeNotices } from './notices.ts';
import { bundledPackages, carriedPackages, copyPackage } from './npm-packages.ts';
import { copyRuntime } from './runtime.ts';

/** The app needs the sources too: set-up finds addons by their hash, and can compile the CUDA backend. */
const OWN_FILES = ['node_modules/lmdb/package.json', 'package.json', 'LICENSE', 'bin', 'core/setup', 'core/native'];

export function stageApp(stage: string): void {
  const { prefix } = ensureRuntime();
  if (!prefix)
    throw new SetupError('The app carries the runtime from conda-forge. Put micromamba, mamba or conda on PATH.');
  const root = join(stage, 'boxwood');
  const carried = join(root, 'carried');

  cpSync(ensureWindowBundle(), join(stage, 'app'), { recursive: true });
  for (const path of [...OWN_FILES, ...launcherFiles(), LOADER_SOURCE])
    cpSync(join(packageRoot, path), join(root, path), { recursive: true });
  const packages = carriedPackages();
  for (const folder of packages) copyPackage(folder, join(root, relative(packageRoot, folder)));

  const { snapshot, bundle, compileCache, addons } = ensureEngine();
  if (!snapshot) throw new SetupError('The start-up snapshot could not be made.');
  const condaPackages = copyRuntime(prefix, join(carried, basename(prefix)), relative(prefix, dirname(snapshot)));
  // The user's CPU chooses between the builds of FAISS, not the builder's.
  for (const path of [...Object.values(addons), ...faissRecipes(prefix).map(ensureAddon)]) {
    const [folder] = relative(cacheFolder(), path).split('/');
    cpSync(join(cacheFolder(), folder), join(carried, folder), { recursive: true });
  }
  // In the app, the bundle lies below the packages and needs no links to them.
  const isCarried = (path: string): boolean => ![compileCache, join(bundle, 'node_modules')].includes(path);
  cpSync(bundle, join(carried, CARRIED_BUNDLE), { recursive: true, filter: isCarried });
  writeFileSync(join(carried, 'electron-version'), installedElectronVersion() ?? '');

  writeCommand(join(stage, 'command'), basename(prefix), relative(prefix, snapshot));
  writeNotices(join(stage, 'THIRD-PARTY-NOTICES.txt'), condaPackages, [...packages, ...bundledPackages()]);
}

/** The launcher and set-up run from their sources, so the app needs every file that they import. */
function launcherFiles(): string[] {
  const { metafile } = buildSync({
    absWorkingDir: packageRoot,
    entryPoints: ['bin/*.js', 'core/setup/*.js'],
    bundle: true,
    platform: 'node',
    format: 'esm',
    packages: 'external',
    outdir: 'unwritten',
    write: false,
    metafile: true,
  });
  return Object.keys(metafile.inputs);
}

function writeCommand(path: string, runtime: string, snapshot: string): void {
  const script = readFileSync(join(import.meta.dirname, 'command.sh'), 'utf8')
    .replace('@ROOT@', process.platform === 'darwin' ? '../boxwood' : 'resources/boxwood')
    .replace('@RUNTIME@', runtime)
    .replace('@SNAPSHOT@', snapshot);
  writeFileSync(path, script, { mode: 0o755 });
}
