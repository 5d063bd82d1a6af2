import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { silentContext } from '../../core/base/context.ts';
import { runOperation } from '../../core/operations/run.ts';
import { failureOf } from '../support/errors.ts';
import { makeImageDb } from '../support/features.ts';
import { snapshot, tempFolder } from '../support/files.ts';
import { makeTextDb } from '../support/texts.ts';

async function datasets() {
  const folder = tempFolder();
  const images = await makeImageDb(folder);
  const texts = await makeTextDb(folder, {}, { images: images.path });
  const list = (name, ids) => (writeFileSync(join(folder, name), ids.join('\n')), join(folder, name));
  const unpack = () => (execFileSync('tar', ['-xf', 'set.tar'], { cwd: folder }), join(folder, 'set'));
  return { images, texts, list, unpack, input: { paths: [images.root, texts.path], out: join(folder, 'set.tar') } };
}

const jsonKeys = (...parts) => Object.keys(JSON.parse(readFileSync(join(...parts), 'utf8')));

test('an image that is left out takes its texts with it, in every variant, and the sources stay', async () => {
  const { images, texts, list, unpack, input } = await datasets();
  await runOperation('images build', { sources: [join(images.root, '../npz')], out: images.root, compress: true });
  const before = [snapshot(images.root), snapshot(texts.path)];
  const exclusions = {
    exclude: [list('images.txt', [images.keys[1]]), list('texts.txt', ['5'])],
    excludeFrom: [images.path, texts.path],
  };
  const { datasets: packed } = await runOperation('export', { ...input, ...exclusions });
  expect(packed.map(({ count }) => count)).toEqual([4, 4, 7]);
  const copy = unpack();
  expect(jsonKeys(copy, 'img_db/nbb_th0.2_max100_min10.json')).toEqual(images.keys.toSpliced(1, 1));
  expect(jsonKeys(copy, 'text.db/id2len.json')).toEqual(['1', '2', '6', '7', '8', '9', '10']);
  expect(await runOperation('check', { paths: [join(copy, 'img_db'), join(copy, 'text.db')] })).toMatchObject({
    problems: [],
  });
  expect(await runOperation('verify', { path: input.out })).toMatchObject({ ok: true });
  expect([snapshot(images.root), snapshot(texts.path)]).toEqual(before);
  const { card } = await runOperation('view export', { ...input, ...exclusions });
  for (const text of [card, readFileSync(join(copy, 'README.md'), 'utf8')]) {
    expect(text).toContain('| text.db | Text DB | 7 |');
    expect(text).toContain('| Left out | 3 of 10 texts |');
  }
});

test('a list without a DB serves every DB, and an id that none has is a warning', async () => {
  const { images, list, input } = await datasets();
  const warnings = [];
  const context = { ...silentContext(), warn: (message) => warnings.push(message) };
  const result = await runOperation(
    'export',
    { ...input, exclude: [list('ids.txt', [images.keys[0], 'nobody'])] },
    context,
  );
  expect(result.datasets.map(({ count }) => count)).toEqual([4, 8]);
  expect(warnings).toEqual(['No DB has 1 id to leave out: nobody']);
});

test('exclusions that cannot hold are refused, and leave no package', async () => {
  const { images, texts, list, input } = await datasets();
  const exclude = [list('all.txt', images.keys)];
  const codeOf = async (more) => (await failureOf(runOperation('export', { ...input, exclude, ...more }))).code;
  expect(await codeOf({})).toBe('empty-input');
  expect(await codeOf({ excludeFrom: [images.path, texts.path] })).toBe('usage');
  expect(await codeOf({ paths: [texts.path], excludeFrom: [images.path] })).toBe('not-found');
  expect(existsSync(input.out)).toBe(false);
});

test('the preview is the card that is packed', async () => {
  const { input } = await datasets();
  const options = { ...input, license: 'CC0-1.0', description: 'Two *small* DBs.' };
  const { card } = await runOperation('view export', options);
  await runOperation('export', options);
  expect(await runOperation('view card', { path: input.out })).toBe(card);
});
