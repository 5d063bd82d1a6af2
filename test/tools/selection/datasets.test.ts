import { cpSync, existsSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { withDataset } from '../../../core/data/datasets/dataset.ts';
import { recordDuplicates } from '../../../core/data/datasets/duplicates.ts';
import { workspace } from '../../support/colour-dataset.ts';
import { CLEAN, scannedWorkspace, scene, wholeSamples } from '../../support/curated.ts';
import { idsOf, makeDataset, samplesOf } from '../../support/datasets.ts';
import { failureOf } from '../../support/errors.ts';
import { tempFolder } from '../../support/files.ts';
import { makeTextDb } from '../../support/texts.ts';

const duplicatesOf = async (folder) =>
  Object.fromEntries((await samplesOf(folder)).map(({ id, fields }) => [id, fields.get('duplicate_of')]));

test('a subset keeps fields and tags, links to the same photos, and is attached to its parent', async () => {
  const { folder, at, run, dataset, warnings } = await scannedWorkspace();
  await run('dataset tag', { dataset, where: "has_words('red')", add: ['red'] });
  const where = `problem IS NULL AND id != '${scene(4)}'`;
  const result = await run('subset', { source: dataset, where, out: at('deep/good') });
  expect(result).toMatchObject({ kind: 'dataset', count: 21, total: 25 });
  expect(warnings).toEqual([]);
  expect(readdirSync(at('deep/good')).sort()).toEqual(['boxwood.json', 'dataset.sqlite']);
  const expected = await wholeSamples(dataset, { where });
  expect(await wholeSamples(at('deep/good'))).toEqual(expected);
  const red = await idsOf(dataset, `has_tag('red') AND ${where}`);
  expect(red.length).toBeGreaterThan(0);
  expect(await idsOf(at('deep/good'), "has_words('red')")).toEqual(red);

  await run('dataset tag', { dataset: at('deep/good'), add: ['mine'] });
  expect((await run('inspect', { path: dataset })).attachments).toMatchObject([
    { kind: 'dataset', path: at('deep/good'), where, stale: undefined },
  ]);
  const moved = tempFolder();
  cpSync(folder, moved, { recursive: true });
  rmSync(at('photos'), { recursive: true });
  expect((await wholeSamples(`${moved}/deep/good`)).map(({ photos }) => photos)).toEqual(
    expected.map(({ photos }) => photos),
  );
});

test('boxes, turns, notes and long or odd fields survive, over several batches', async () => {
  const { at, run } = workspace();
  const box = { label: 'dog', x: 1, y: 2, width: 3, height: 4, photo: 0 };
  const source = await makeDataset((writer) => {
    writer.note('labels', ['dog']);
    return Array.from({ length: 34_000 }, (_, row) => ({
      texts: [
        { text: `word${row}`, role: 'human', id: `t${row}` },
        { text: 'yes', role: 'gpt' },
      ],
      photos: [{ name: `${row}.jpg` }],
      boxes: row % 4 === 1 ? [box] : [],
      fields: { n: row, 'a "b"': [row], sample: 'x', key: 2n ** 60n, duplicate_of: 'theirs' },
    }));
  });
  await run('subset', { source, where: 'n % 2 = 1', out: at('odd') });
  const last = { where: 'n > 33990 AND n % 2 = 1' };
  const withoutRows = async (folder) => (await samplesOf(folder, last)).map(({ row: _, ...sample }) => sample);
  expect(await withoutRows(at('odd'))).toEqual(await withoutRows(source));
  expect(await idsOf(at('odd'), "has_words('word33997') AND has_box('dog')")).toEqual(['33997']);
  expect(await withDataset(at('odd'), 'read', (odd) => [odd.count, odd.note('labels')])).toEqual([17_000, ['dog']]);
});

test('duplicate_of never names a sample that is left out', async () => {
  const { at, run, warnings } = workspace();
  const source = await makeDataset([...'abcdefg'].map((id) => ({ id })));
  // c is tied to a and b only through d.
  await withDataset(source, 'write', (dataset) =>
    recordDuplicates(
      dataset,
      [
        [3, 0, 1, 2],
        [6, 4, 5],
      ],
      () => {},
    ),
  );
  await run('subset', { source, excludeId: ['d', 'e'], out: at('out') });
  expect(await duplicatesOf(at('out'))).toEqual({ a: null, b: 'a', c: 'a', f: 'g', g: null });
  expect(warnings).toEqual([expect.stringContaining('duplicate_of is set anew for 3 samples')]);
});

test('each flag of subset is obeyed or refused', async () => {
  const { folder, at, run, dataset: source, warnings } = await scannedWorkspace();
  const ids = async (flags) => idsOf((await run('subset', { source, out: at('out'), force: true, ...flags })).path);
  writeFileSync(at('ids.txt'), [9, 3, 7].map(scene).join('\n'));
  expect(await ids({ ids: at('ids.txt'), where: CLEAN, excludeId: [scene(9), 'nope'] })).toEqual([scene(7)]);
  expect(warnings).toEqual(['The dataset lacks 1 id to exclude: nope']);
  expect(await failureOf(ids({ id: ['nope'] }))).toMatchObject({ code: 'unknown-key' });
  expect(await ids({ id: ['nope', scene(7)], skipBad: true })).toEqual([scene(7)]);
  expect(await ids({ top: 'width:20%' })).toEqual(await idsOf(source, undefined, 'width:20%'));
  for (const seed of [1, 2, 3, 4]) {
    const [drawn, rest] = [await ids({ count: 12, seed }), await ids({ count: 12, seed, invert: true })];
    expect(drawn).toHaveLength(12);
    expect([...drawn, ...rest].sort()).toEqual(await idsOf(source));
    expect(drawn.includes(scene(2))).toBe(drawn.includes(scene(24)));
  }
  expect(await failureOf(ids({ where: 'width > 9999' }))).toMatchObject({ code: 'empty-input' });
  const refused = [
    { minBoxes: 0 },
    { textPattern: 'a' },
    { wholeImages: true },
    { compress: true },
    { count: 1, fraction: 0.5 },
  ];
  for (const flags of refused) expect(await failureOf(ids(flags))).toMatchObject({ code: 'usage' });
  expect((await failureOf(ids({ out: source }))).code).toMatch(/^output-/);

  const { path: db } = await makeTextDb(folder);
  for (const [name, flags] of Object.entries({ subset: {}, split: { parts: 2 } })) {
    const error = await failureOf(run(name, { source: db, where: CLEAN, out: at('db'), ...flags }));
    expect(error.message).toContain('--where applies only to a dataset');
  }
});

test('a split keeps duplicates on one side, and can be replaced', async () => {
  const { at, run, dataset: source, warnings } = await scannedWorkspace();
  const where = 'problem IS NULL';
  for (const seed of [1, 2, 3, 4, 5]) {
    const { parts, count } = await run('split', {
      source,
      where,
      fractions: [50, 50],
      seed,
      out: at('split'),
      force: true,
    });
    const [train, val] = await Promise.all(parts.map(({ path }) => idsOf(path)));
    expect([count, [...train, ...val].sort()]).toEqual([22, await idsOf(source, where)]);
    for (const [a, b] of [
      [1, 23],
      [2, 24],
    ])
      expect(train.includes(scene(a))).toBe(train.includes(scene(b)));
  }
  expect(warnings).toEqual([]);
  expect(await wholeSamples(at('split/val'))).not.toEqual([]);
  const { attachments } = await run('inspect', { path: source });
  expect(attachments.map(({ path, stale }) => [path, stale])).toEqual([
    [at('split/train'), undefined],
    [at('split/val'), undefined],
  ]);
  expect((await run('check', { paths: [at('split')] })).checked.map(({ kind }) => kind)).toEqual([
    'dataset',
    'dataset',
  ]);

  writeFileSync(at('test.txt'), scene(23));
  const { parts } = await run('split', { source, lists: [at('test.txt')], out: at('split'), force: true });
  expect(parts.map(({ name, count }) => [name, count])).toEqual([
    ['test', 1],
    ['rest', 24],
  ]);
  expect(warnings[0]).toContain('The lists cut 1 group');
  expect(existsSync(at('split/train'))).toBe(false);
});

test('samples that share a photo stay together without a scan, which is said to be missing', async () => {
  const { at, run, warnings } = workspace();
  const source = await makeDataset(Array.from({ length: 30 }, (_, row) => ({ photos: [{ name: `${row % 10}.jpg` }] })));
  const { parts } = await run('split', { source, parts: 5, out: at('split') });
  for (const { path } of parts) expect(new Set((await idsOf(path)).map((id) => id % 10)).size).toBe(2);
  expect(warnings).toEqual([expect.stringContaining('not scanned')]);
});
