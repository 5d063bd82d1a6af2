// The tar.gz and the deb.
import { execFile } from 'node:child_process';
import {
  chmodSync,
  copyFileSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import manifest from '../../package.json' with { type: 'json' };
import { CONDA_PREFIX, installedElectronFolder } from '../../core/setup/electron.js';
import { packageRoot } from '../../core/setup/places.js';
import { runProgram, SetupError } from '../../core/setup/steps.js';
import { shortenStrings } from './runtime.ts';

const INSTALLED = '/opt/boxwood';
const ARCHITECTURE = process.arch === 'x64' ? 'amd64' : process.arch;
/** What Electron links against. Newer releases add "t64" to some names. */
const DEPENDS = [
  'libgtk-3-0 | libgtk-3-0t64',
  'libasound2 | libasound2t64',
  'libatspi2.0-0 | libatspi2.0-0t64',
  'libcups2 | libcups2t64',
  'libgbm1',
  'libnss3',
  'libudev1',
];

const DESKTOP_ENTRY = `[Desktop Entry]
Type=Application
Name=Boxwood
GenericName=Dataset workbench
Comment=Build, see and check multimodal datasets
Exec=boxwood open %F
Icon=boxwood
Terminal=false
Categories=Science;ArtificialIntelligence;
Keywords=dataset;LMDB;FAISS;
StartupWMClass=boxwood
`;

/** The Electron from conda-forge refers to the rest of a conda environment, which the app is not in. */
function detachFromConda(app: string): void {
  const prefix = join(installedElectronFolder() ?? '', '..', CONDA_PREFIX);
  for (const name of readdirSync(app)) {
    const path = join(app, name);
    if (/^lib(EGL|GLESv2)\.so|^libvulkan\.so(?!\.1$)/.test(name)) rmSync(path);
    else if (lstatSync(path).isFile()) shortenStrings(path, ':$ORIGIN/../../../lib', '');
  }
  shortenStrings(join(app, 'libvulkan.so.1'), prefix, '');
}

export function finishApp(app: string): void {
  if (existsSync(join(app, 'libEGL.so.1'))) detachFromConda(app);
  rmSync(join(app, 'resources/default_app.asar'), { force: true });
  writeFileSync(join(app, 'boxwood.desktop'), DESKTOP_ENTRY);
  copyFileSync(join(packageRoot, 'electron/icon.svg'), join(app, 'boxwood.svg'));
}

export async function packTar(app: string, quick: boolean): Promise<string> {
  const file = `${app}-linux-${process.arch}.tar.gz`;
  const flags = [
    '--owner=0',
    '--group=0',
    '--numeric-owner',
    '--sort=name',
    `--use-compress-program=gzip -${quick ? 1 : 6}`,
  ];
  await run('tar', [...flags, '-cf', file, '-C', dirname(app), basename(app)]);
  return file;
}

/** Gives the folder from which the deb is packed. */
export function layOutDeb(app: string): string {
  const tree = `${app}-deb`;
  const place = (path: string): string => {
    mkdirSync(dirname(join(tree, path)), { recursive: true });
    return join(tree, path);
  };
  runProgram('cp', ['-al', app, place(INSTALLED)]);
  // Where users may not make namespaces, Chromium's sandbox needs this helper to run as root.
  // It is copied first, so that the file in the tar.gz keeps its mode.
  const sandbox = place(`${INSTALLED}/chrome-sandbox`);
  rmSync(sandbox);
  copyFileSync(join(app, 'chrome-sandbox'), sandbox);
  chmodSync(sandbox, 0o4755);

  const completion = (shell: string): string => runProgram(join(app, 'boxwood'), ['completion', shell]);
  symlinkSync(`${INSTALLED}/boxwood`, place('usr/bin/boxwood'));
  const files = {
    'usr/share/applications/boxwood.desktop': DESKTOP_ENTRY,
    'usr/share/icons/hicolor/scalable/apps/boxwood.svg': readFileSync(join(packageRoot, 'electron/icon.svg')),
    'usr/share/icons/hicolor/512x512/apps/boxwood.png': readFileSync(join(packageRoot, 'electron/icon.png')),
    'usr/share/bash-completion/completions/boxwood': completion('bash'),
    'usr/share/zsh/vendor-completions/_boxwood': completion('zsh'),
    'usr/share/doc/boxwood/copyright': `${readFileSync(join(packageRoot, 'LICENSE'), 'utf8')}
The software that Boxwood carries is listed in ${INSTALLED}/resources/THIRD-PARTY-NOTICES.txt.\n`,
  };
  for (const [path, content] of Object.entries(files)) writeFileSync(place(path), content);

  writeFileSync(place('DEBIAN/control'), control(parseInt(runProgram('du', ['-sk', tree]))));
  return tree;
}

export async function packDeb(tree: string, quick: boolean): Promise<string> {
  const file = join(dirname(tree), `boxwood_${manifest.version}_${ARCHITECTURE}.deb`);
  await run('dpkg-deb', [
    '--root-owner-group',
    ...(quick ? ['-Zgzip', '-z1'] : ['-Zxz', '-z2']),
    '--build',
    tree,
    file,
  ]);
  return file;
}

function control(kibibytes: number): string {
  // The addons were linked against this machine's C library.
  const { header } = process.report.getReport() as { header: { glibcVersionRuntime: string } };
  return `Package: boxwood
Version: ${manifest.version}
Architecture: ${ARCHITECTURE}
Maintainer: The Boxwood contributors
Installed-Size: ${kibibytes}
Depends: libc6 (>= ${header.glibcVersionRuntime}), ${DEPENDS.join(', ')}
Suggests: xvfb
Section: science
Priority: optional
Description: workbench and command line for multimodal datasets
 Builds, shows and checks region-feature LMDBs, text LMDBs, length buckets and
 FAISS indexes.
`;
}

async function run(program: string, args: string[]): Promise<void> {
  try {
    await promisify(execFile)(program, args);
  } catch (error) {
    throw new SetupError(`Could not run ${program}: ${(error as Error).message}`);
  }
}
