// Commands run from a bundle and from what set-up remembers. Other tests run the sources, and would not see these fail.
import { cpSync, globSync, readdirSync, readFileSync, rmSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BUNDLED_PACKAGES } from '../../core/setup/engine-bundle.js';
import { ensureEngine } from '../../core/setup/engine.js';
import { ENGINES, TASKS } from '../../core/setup/entry-points.js';
import { packageRoot } from '../../core/setup/places.js';
import { boxwoodJson } from '../support/cli.ts';
import { tempFolder } from '../support/files.ts';
import { realData } from '../support/prerequisites.ts';
import { borrowCache, expectPackagesLoad, succeed, usersNode } from './support.ts';

test('the bundle reaches the packages that stay outside it', async () => {
  const cwd = tempFolder();
  await expectPackagesLoad((...args) => boxwoodJson(args, { cwd }), cwd);
});

test('every task is an entry point, under its own name', async () => {
  const defining = globSync('core/**/*.ts', { cwd: packageRoot }).filter((file) =>
    /^import .*\bdefineTask\b/m.test(readFileSync(join(packageRoot, file), 'utf8')),
  );
  const tasks = {};
  for (const file of defining) {
    const exported = Object.values(await import(join(packageRoot, file)));
    for (const task of exported.filter((value) => value?.entryUrl)) tasks[task.name] = file;
  }
  expect(TASKS).toEqual(tasks);
});

test('no bundled package is loaded by name at run time, where the app would lack it', () => {
  const code = readFileSync(join(ensureEngine().bundle, 'cli.cjs'), 'utf8');
  const names = Array.from(code.matchAll(/\(\s*"([^"]+)"\s*\)/g), ([, text]) => text);
  expect(names).toContain('lz4-napi');
  expect(names.filter((text) => BUNDLED_PACKAGES.includes(text))).toEqual([]);
});

// One other character slows every start by some milliseconds. esbuild escapes those in strings, but not in a regex.
test.each(Object.keys(ENGINES))('the %s bundle is ASCII', (name) => {
  const code = readFileSync(join(ensureEngine().bundle, `${name}.cjs`), 'utf8');
  expect(code.match(/.{0,40}\P{ASCII}/gu), 'Write these as \\u escapes').toBeNull();
});

test('the bundle reads Parquet', (context) => {
  const path = realData(context, 'parquet-graphrag/embeddings.text_unit_text.parquet');
  expect(boxwoodJson(['inspect', path])).toMatchObject({ count: 42, dim: 3072 });
});

test('a command follows an edited source, and gets over a damaged or half-deleted cache', () => {
  const [root, home] = [tempFolder(), borrowCache(tempFolder(), 'members')];
  for (const path of ['bin', 'core', 'package.json'])
    cpSync(join(packageRoot, path), join(root, path), { recursive: true });
  symlinkSync(join(packageRoot, 'node_modules'), join(root, 'node_modules'));
  const env = { ...process.env, BOXWOOD_HOME: home };
  const version = () => succeed([usersNode, join(root, 'bin/boxwood.js'), '--version'], { env }).stdout.trim();
  const cached = (pattern) => {
    const folders = readdirSync(home).filter((name) => /^(engine-|launch$)/.test(name));
    const files = folders.flatMap((name) =>
      readdirSync(join(home, name), { recursive: true }).map((file) => join(home, name, file)),
    );
    const found = files.filter((file) => pattern.test(file));
    expect(found).not.toEqual([]);
    return found;
  };
  expect(version()).toBe(JSON.parse(readFileSync(join(root, 'package.json'), 'utf8')).version);

  writeFileSync(join(root, 'core/base/version.ts'), "export const VERSION = 'edited';\n");
  expect(version()).toBe('edited');
  for (const file of cached(/\/code\/[^/]+\/\w+$|\/launch\/.*json$/)) truncateSync(file, 100);
  expect(version()).toBe('edited');
  for (const folder of cached(/\/bundle-\w+$/)) rmSync(folder, { recursive: true });
  expect(version()).toBe('edited');
});
