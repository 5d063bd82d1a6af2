// Commands run from a bundle and from what set-up remembers. Other tests run the sources, and would not see these fail.
import { cpSync, readdirSync, readFileSync, rmSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { packageRoot } from '../../core/setup/places.js';
import { boxwoodJson } from '../support/cli.ts';
import { tempFolder } from '../support/files.ts';
import { realData } from '../support/prerequisites.ts';
import { borrowCache, expectPackagesLoad, succeed, usersNode } from './support.ts';

test('the bundle reaches the packages that stay outside it', async () => {
  const cwd = tempFolder();
  await expectPackagesLoad((...args) => boxwoodJson(args, { cwd }), cwd);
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
  for (const file of cached(/\/cli-$|\/launch\/.*json$/)) truncateSync(file, 100);
  expect(version()).toBe('edited');
  for (const folder of cached(/\/bundle-\w+$/)) rmSync(folder, { recursive: true });
  expect(version()).toBe('edited');
});
