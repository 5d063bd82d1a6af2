// `npm run gpu-kit`: packs the GPU checks and benchmark, with all that they need but a driver.
import { chmodSync, cpSync, mkdirSync, mkdtempSync, realpathSync, renameSync, rmSync, statSync } from 'node:fs';
import { basename, join, relative, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { buildSync } from 'esbuild';
import { formatBytes } from '../../core/base/wording.ts';
import { ADDONS } from '../../core/setup/addons.js';
import { dependencyFolder } from '../../core/setup/dependencies.js';
import { findConda, keyedFolder, packageRoot } from '../../core/setup/places.js';
import { createCondaEnvironment, ensureRuntime } from '../../core/setup/runtime.js';
import { ensureFolder, runProgram, SetupError } from '../../core/setup/steps.js';
import { writeNotices } from '../dist/notices.ts';
import { condaPackages, shortenStrings, type CondaPackage } from '../dist/runtime.ts';
import { ADDON_NAMES, SPARE_LIBRARIES } from './contents.ts';

const NAME = 'boxwood-gpu-kit';
const MOST_BYTES = 55 * 2 ** 20;
const LOADERS = ['libvulkan-loader', 'libegl', 'xorg-libxext'];
const OWN_FILES = ['LICENSE', 'core/native/gpu/layer.json', 'test/bench/peers/gpu_search.py'];
const INTRODUCTION = `Boxwood is under the MIT licence, in LICENSE. This kit also holds the software below, each under its own terms.
The libraries under a GNU licence are separate files in lib, and may be replaced. The recipe named with each gives the
exact source and the patches that it was built from.`;

const { values } = parseArgs({
  options: { out: { type: 'string', default: 'release' }, quick: { type: 'boolean', default: false } },
});

try {
  console.log(pack(resolve(values.out), values.quick));
} catch (error) {
  if (!(error instanceof SetupError)) throw error;
  console.error(`error: ${error.message}`);
  process.exitCode = 1;
}

function pack(out: string, quick: boolean): string {
  mkdirSync(out, { recursive: true });
  const stage = mkdtempSync(join(out, '.staging-'));
  try {
    layOut(join(stage, NAME));
    // gzip, because a bare machine may lack xz.
    const file = `${NAME}-linux-${process.arch}.tar.gz`;
    const flags = ['--owner=0', '--group=0', '--numeric-owner', '--sort=name', '--mode=a+rX'];
    runProgram('tar', [...flags, `--use-compress-program=gzip -${quick ? 1 : 6}`, '-cf', file, NAME], { cwd: stage });
    const { size } = statSync(join(stage, file));
    if (size > MOST_BYTES)
      throw new SetupError(`The kit takes ${formatBytes(size)}, and may take ${formatBytes(MOST_BYTES)}.`);
    renameSync(join(stage, file), join(out, file));
    return join(out, file);
  } finally {
    rmSync(stage, { recursive: true, force: true });
  }
}

function layOut(kit: string): void {
  const [{ node, prefix }, conda] = [ensureRuntime(), findConda()];
  if (process.platform !== 'linux' || !prefix || !conda)
    throw new SetupError('The kit is packed on Linux, with micromamba, mamba or conda on PATH.');
  const loaders = ensureFolder(
    keyedFolder('loaders', LOADERS),
    'Installing the Vulkan loader from conda-forge',
    (folder) => createCondaEnvironment(conda, folder, LOADERS),
  );
  const addons = ADDON_NAMES.map((name) => ADDONS[name]());
  const carried = [
    ...copyBinaries(prefix, [node], join(kit, 'bin')),
    ...copyBinaries(prefix, librariesOf([node, ...addons], prefix), join(kit, 'lib')),
    ...copyBinaries(loaders, [join(loaders, 'lib/libvulkan.so.1')], join(kit, 'lib')),
    ...copyBinaries(
      loaders,
      SPARE_LIBRARIES.map((name) => join(loaders, 'lib', name)),
      join(kit, 'spare'),
    ),
  ];
  for (const addon of addons) cpSync(addon, join(kit, 'lib', basename(addon)));

  const webgpu = dependencyFolder('webgpu');
  for (const file of ['package.json', 'index.js', `dist/linux-${process.arch}/dawn.node`])
    cpSync(join(webgpu, file), join(kit, 'node_modules/webgpu', file));
  for (const file of OWN_FILES) cpSync(join(packageRoot, file), join(kit, file));
  cpSync(join(import.meta.dirname, 'run.sh'), join(kit, 'run'));
  chmodSync(join(kit, 'run'), 0o755);
  buildSync({
    absWorkingDir: packageRoot,
    entryPoints: [join(import.meta.dirname, 'report.ts')],
    outfile: join(kit, 'report.mjs'),
    bundle: true,
    format: 'esm',
    platform: 'node',
    packages: 'external',
    define: { 'process.env.BOXWOOD_BUNDLED': 'true' },
    logLevel: 'error',
  });
  const packages = new Map(carried.map((each) => [each.name, each]));
  writeNotices(join(kit, 'THIRD-PARTY-NOTICES.txt'), [...packages.values()], [webgpu], INTRODUCTION);
}

/** Those in `prefix` that the programs link, under the names by which they do. */
function librariesOf(programs: string[], prefix: string): string[] {
  const names = [...runProgram('ldd', programs).matchAll(/^\s*(\S+) => (\/.*) \(0x/gm)]
    .filter(([, , path]) => realpathSync(path).startsWith(realpathSync(prefix)))
    .map(([, name]) => name);
  return [...new Set(names)].map((name) => join(prefix, 'lib', name));
}

/** Copies them without their symbols or the builder's folder, and gives the packages that they belong to. */
function copyBinaries(prefix: string, files: string[], folder: string): CondaPackage[] {
  mkdirSync(folder, { recursive: true });
  for (const file of files) {
    const copy = join(folder, basename(file));
    runProgram('strip', ['--strip-unneeded', '-o', copy, file]);
    shortenStrings(copy, prefix, '/usr');
  }
  const owned = new Set(files.map((file) => relative(realpathSync(prefix), realpathSync(file))));
  return condaPackages(prefix).filter((each) => each.files.some((file) => owned.has(file)));
}
