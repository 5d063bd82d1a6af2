// Boxwood as npm installs it: from the tarball into a project, and from a git URL for the whole machine.
import { cpSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { beforeAll, describe, expect, test } from 'vitest';
import { ensureElectron } from '../../core/setup/electron.js';
import { packageRoot } from '../../core/setup/places.js';
import { needWindow } from '../e2e/window.ts';
import { borrowCache, changeTimes, expectSampleRuns, sharedFolder, succeed, usersNode } from './support.ts';

const folder = sharedFolder();
const NPM = process.env.npm_execpath ? [usersNode, process.env.npm_execpath] : ['npm'];
// faiss-node's install script goes to GitHub, so scripts are run apart.
const INSTALL = [...NPM, 'install', '--ignore-scripts', '--prefer-offline', '--no-audit', '--no-fund'];

/** A folder to work in, with a cache of its own. */
function workplace(name) {
  const [cwd, home] = [join(folder, name), join(folder, `${name}-home`)];
  for (const path of [cwd, home]) mkdirSync(path);
  ensureElectron();
  // The installed copy compiles the one addon that is not borrowed.
  borrowCache(home, 'electron');
  return { cwd, env: { ...process.env, BOXWOOD_HOME: home } };
}

function commandAt(path, options) {
  return (...args) => JSON.parse(succeed([usersNode, path, ...args, '--json'], options).stdout);
}

describe('the tarball, installed in a project', () => {
  let project;
  let packed;

  beforeAll(() => {
    [packed] = Object.values(
      JSON.parse(succeed([...NPM, 'pack', '--json', '--pack-destination', folder], { cwd: packageRoot }).stdout),
    );
    project = workplace('project');
    writeFileSync(join(project.cwd, 'package.json'), '{ "private": true, "type": "module" }');
    succeed([...INSTALL, join(folder, packed.filename)], project);
  });

  test('holds all of the product and none of the tests', () => {
    const files = packed.files.map(({ path }) => path);
    const tracked = succeed(['git', 'ls-files', 'bin', 'core', 'electron', 'renderer'], { cwd: packageRoot }).stdout;
    expect(files).toEqual(expect.arrayContaining(tracked.trim().split('\n')));
    expect(files.filter((path) => /^(test|fixtures|scripts)\//.test(path))).toEqual([]);
  });

  test('every install script succeeds without a download, or belongs to an optional package', () => {
    const { packages } = JSON.parse(readFileSync(join(project.cwd, 'package-lock.json'), 'utf8'));
    const required = Object.entries(packages).filter(([, facts]) => facts.hasInstallScript && !facts.optional);
    const names = required.map(([path]) => path.split('node_modules/').at(-1));
    expect(names).toEqual(['esbuild', 'lmdb', 'webgpu']);
    succeed([...NPM, 'rebuild', '--ignore-scripts=false', ...names], project);
  });

  test('runs the sample and opens the window, and writes nothing into itself', (context) => {
    needWindow(context);
    const installed = join(project.cwd, 'node_modules');
    // As npm does when the script of an optional package fails.
    rmSync(join(installed, 'faiss-node'), { recursive: true, force: true });
    const before = changeTimes(installed);
    expectSampleRuns(commandAt(join(installed, '.bin/boxwood'), project), project.cwd);
    expect(changeTimes(installed)).toEqual(before);
  });

  test('is a library whose types check, with nothing else installed, and whose program then runs', () => {
    cpSync(join(import.meta.dirname, 'consumer.ts'), join(project.cwd, 'consumer.ts'));
    const compilerOptions = { strict: true, module: 'nodenext', target: 'es2022', types: [], skipLibCheck: false };
    writeFileSync(join(project.cwd, 'tsconfig.json'), JSON.stringify({ compilerOptions, files: ['consumer.ts'] }));
    succeed([process.execPath, join(packageRoot, 'node_modules/.bin/tsc')], project);
    expect(JSON.parse(succeed([usersNode, 'consumer.js'], project).stdout)).toEqual({
      count: 12,
      firstKey: 'shapes_000000000001.npz',
      width: true,
      tokens: true,
      nearest: 'shapes_000000000001.npz',
      code: 'not-found',
    });
  });
});

test('a global install from a git URL runs the sample and opens the window', (context) => {
  needWindow(context);
  // A repository of the files as they are now, committed or not.
  const repository = join(folder, 'repository');
  const listed = succeed(['git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard'], { cwd: packageRoot });
  for (const file of listed.stdout.split('\0').filter((name) => name && existsSync(join(packageRoot, name)))) {
    cpSync(join(packageRoot, file), join(repository, file));
  }
  const git = ['git', '-C', repository, '-c', 'user.name=test', '-c', 'user.email=test@example.invalid'];
  for (const words of ['init -q', 'add -A', 'commit -q --no-gpg-sign -m test']) succeed([...git, ...words.split(' ')]);

  const place = workplace('anywhere');
  const prefix = join(folder, 'prefix');
  // npm does not decode an escaped space in the URL.
  const url = `git+${decodeURI(pathToFileURL(repository).href)}`;
  succeed([...INSTALL, '--global', '--prefix', prefix, url], place);
  rmSync(repository, { recursive: true });
  const before = changeTimes(prefix);
  expectSampleRuns(commandAt(join(prefix, 'bin/boxwood'), place), place.cwd);
  expect(changeTimes(prefix)).toEqual(before);
});
