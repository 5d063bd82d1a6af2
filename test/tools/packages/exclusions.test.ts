import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { silentContext } from '../../../core/base/context.ts';
import { runOperation } from '../../../core/operations/run.ts';
import { failureOf } from '../../support/errors.ts';
import { makeImageDb } from '../../support/features.ts';
import { snapshot, tempFolder } from '../../support/files.ts';
import { makeTextDb } from '../../support/texts.ts';

async function datasets() {
  const folder = tempFolder();
  const images = await makeImageDb(folder);
  const texts = await makeTextDb(folder, {}, { images: images.path });
  const list = (name, ids) => (writeFileSync(join(folder, name), ids.join('\n')), join(folder, name));
  const unpack = () => (execFileSync('tar', ['-xf', 'set.tar'], { cwd: folder }), join(folder, 'set'));
  return { images, texts, list, unpack, input: { paths: [images.root, texts.path], out: join(folder, 'set.tar') } };
}

const jsonKeys = (...parts) => Object.keys(JSON.parse(readFileSync(join(...parts), 'utf8')));

const preview = async (input) =>
  (await runOperation('lookup form outlook', { operation: 'export', input })).forecast.package;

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
  const { card } = await preview({ ...input, ...exclusions });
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
  const { card } = await preview(options);
  await runOperation('export', options);
  expect(await runOperation('lookup card', { path: input.out })).toBe(card);
});

test("a text's id leaves out that text and not the image of the same number, and the result counts it", async () => {
  const { images, list, input } = await datasets();
  const result = await runOperation('export', { ...input, exclude: [list('one.txt', ['1'])] });
  expect(result.datasets.map(({ count }) => count)).toEqual([5, 9]);
  expect(result.leftOut).toEqual([{ path: 'text.db', kind: 'text-db', count: 1, total: 10 }]);
  const named = { exclude: [list('one.txt', ['1'])], excludeFrom: [images.path], force: true };
  expect((await runOperation('export', { ...input, ...named })).leftOut.map(({ count }) => count)).toEqual([1, 2]);
});

test('numbers of which only some are texts are not split between texts and images by a guess', async () => {
  const folder = tempFolder();
  const images = await makeImageDb(folder);
  const texts = await makeTextDb(folder, { images: 2, perImage: 1 }, { images: images.path });
  writeFileSync(join(folder, 'ids.txt'), '2\n4\n');
  const input = { paths: [images.root, texts.path], exclude: [join(folder, 'ids.txt')], out: join(folder, 'set.tar') };
  expect(await failureOf(runOperation('export', input))).toMatchObject({ code: 'ambiguous' });
});

test.for([
  ['{"a":"1","b":"2","score":0.99}\n', 'a pair of duplicates'],
  ['{"id": 1}\n{"id": 2}\n', 'JSON'],
  ['{\n "ids": [1]\n}\n', 'JSON'],
  ["['1', '2']\n", 'Python'],
  ['1\t0.5\n2\t0.25\n', 'several columns'],
  ['id,reason\n1,blurred\n', 'several columns'],
  ['id\x15\x04\x15', 'binary'],
])('%j is no list of ids, for subset or for export', async ([content, cause]) => {
  const { texts, list, input } = await datasets();
  const path = list('list', [content]);
  for (const run of [
    () => runOperation('export', { ...input, exclude: [path] }),
    () => runOperation('subset', { source: texts.path, exclude: path, out: input.out }),
    () => runOperation('subset', { source: texts.path, ids: path, skipBad: true, out: input.out }),
  ]) {
    expect(await failureOf(run)).toMatchObject({ place: { path, line: 1 }, reason: expect.stringContaining(cause) });
  }
  expect(existsSync(input.out)).toBe(false);
});

test('a plan is made again without the records that are left out, and an index knows that it is outdated', async () => {
  const { images, texts, list, unpack, input } = await datasets();
  const [plan, index] = ['plan.json', 'index'].map((name) => join(texts.path, '..', name));
  await runOperation('buckets', { text: [texts.path], maxTokens: 512, out: plan });
  await runOperation('index build', { sources: [images.root], out: index });
  writeFileSync(join(texts.path, 'NOTES.txt'), 'mine');
  const exclude = [list('ids.txt', [images.keys[0], '7'])];
  await runOperation('export', { ...input, paths: [...input.paths, plan, index], exclude });
  const copy = unpack();
  for (const path of [images.root, texts.path]) rmSync(path, { recursive: true });

  const { batches, stats } = JSON.parse(readFileSync(join(copy, 'plan.json'), 'utf8'));
  expect([batches.flat().sort(), stats.items]).toEqual([['10', '3', '4', '5', '6', '8', '9'], 7]);
  expect(readFileSync(join(copy, 'text.db/NOTES.txt'), 'utf8')).toBe('mine');
  const warnings = [];
  const context = { ...silentContext(), warn: (message) => warnings.push(message) };
  await runOperation('batch', { plan: join(copy, 'plan.json') }, context);
  await runOperation('buckets', { text: [join(copy, 'text.db')], maxTokens: 512 }, context);
  expect(warnings).toEqual([]);
  expect(await runOperation('index rebuild', { index: join(copy, 'index') }, context)).toMatchObject({ count: 4 });
  expect(warnings).toEqual([expect.stringContaining('changed')]);
});
