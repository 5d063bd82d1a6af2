// The licences of what the app carries. Electron brings its own and Chromium's.
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { SetupError } from '../../core/setup/steps.js';
import type { CondaPackage } from './runtime.ts';

const RULE = '='.repeat(100);
const LICENCE_FILE = /^(licen[sc]e|copying|copyright|notice)/i;
/** GCC's runtime libraries and libvips come without these texts. */
const GNU_LICENCES = ['GPL-3', 'LGPL-2.1', 'LGPL-3'].map((name) => `/usr/share/common-licenses/${name}`);

const INTRODUCTION = `Boxwood is under the MIT licence, in boxwood/LICENSE. This app also holds the software below, each under its own
terms. For Electron and Chromium, see LICENSE.electron.txt and LICENSES.chromium.html.

The libraries under a GNU licence are separate files in boxwood/carried/runtime-*/lib, and may be replaced. The recipe
named with each gives the exact source and the patches that it was built from. libvips is a separate file in
boxwood/node_modules/@img/sharp-libvips-*/lib, and may be replaced too.`;

export function writeNotices(
  path: string,
  condaPackages: CondaPackage[],
  npmFolders: string[],
  introduction = INTRODUCTION,
): void {
  const gnu = GNU_LICENCES.filter(existsSync).map((file) => readFileSync(file, 'utf8'));
  const sections = [introduction, ...condaPackages.map(condaNotice), ...new Set(npmFolders.map(npmNotice)), ...gnu];
  writeFileSync(path, sections.join(`\n\n${RULE}\n`));
}

function condaNotice({ name, version, license, files, extracted_package_dir: folder }: CondaPackage): string {
  if (!existsSync(join(folder, 'info/about.json'))) {
    throw new SetupError(
      `The licence of ${name} was in ${folder}, which conda has cleaned away. Delete runtime-* from Boxwood's cache, and try again.`,
    );
  }
  const { home, extra } = JSON.parse(readFileSync(join(folder, 'info/about.json'), 'utf8'));
  const recipe = extra?.remote_url ? `\nRecipe: ${extra.remote_url} at ${extra.sha}` : '';
  const texts = [
    ...filesIn(join(folder, 'info/licenses')),
    ...files.filter((file) => file.startsWith('share/licenses/')).map((file) => join(folder, file)),
  ];
  return notice(`${name} ${version} (${license}), from conda-forge\n${home ?? ''}${recipe}`, folder, texts);
}

function npmNotice(folder: string): string {
  const { name, version, license, repository } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  // libvips' package lists the licences of its parts in its README.
  const pattern = name.startsWith('@img/sharp-libvips') ? /^README/ : LICENCE_FILE;
  const texts = filesIn(folder, pattern).filter((file) => !relative(folder, file).startsWith('node_modules/'));
  return notice(`${name} ${version} (${license}), from npm\n${repository?.url ?? repository ?? ''}`, folder, texts);
}

function notice(heading: string, folder: string, files: string[]): string {
  return [heading, ...files.map((file) => `--- ${relative(folder, file)}\n${readFileSync(file, 'utf8').trim()}`)].join(
    '\n\n',
  );
}

function filesIn(folder: string, pattern = /./): string[] {
  if (!existsSync(folder)) return [];
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && pattern.test(entry.name))
    .map((entry) => join(entry.parentPath, entry.name))
    .sort();
}
