import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { expandGlob } from '../../core/storage/globs.ts';
import { tempFolder } from '../support/files.ts';

const NAMES = ['#1', '!a', '.hidden', 'a1', 'a2', 'b (1).gz', 'b1.gz', 'c\\d1', '{a,b}1', 'é1'];

test.for([
  ['a?', ['a1', 'a2']],
  ['a[!1]', ['a2']],
  ['[a-b]1*', ['a1', 'b1.gz']],
  ['?1', ['#1', 'a1', 'é1']],
  ['b*(1).gz', ['b (1).gz']],
  ['{a,b}*', ['{a,b}1']],
  ['#*', ['#1']],
  ['!*', ['!a']],
  ['c\\d*', ['c\\d1']],
  ['**2', ['a2']],
  ['*den', []],
  ['[z-a]*', []],
])('%s matches within a folder that has brackets in its name', ([pattern, expected]) => {
  const folder = join(tempFolder(), 'run[1]');
  mkdirSync(folder);
  for (const name of NAMES) writeFileSync(join(folder, name), '');
  expect(expandGlob(join(folder, pattern)).map((path) => relative(folder, path))).toEqual(expected);
});

test('a dangling link on the way is a match', () => {
  const folder = tempFolder();
  symlinkSync(join(folder, 'gone'), join(folder, 'day1'));
  expect(expandGlob(join(folder, 'day*/*.gz'))).toEqual([join(folder, 'day1')]);
});
