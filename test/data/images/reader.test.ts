import { readFileSync, renameSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { ImageDb } from '../../../core/data/images/image-db.ts';
import { arrayToJson } from '../../../core/formats/arrays/array-values.ts';
import { runOperation } from '../../../core/operations/run.ts';
import { failureOf } from '../../support/errors.ts';
import { makeImageDb } from '../../support/features.ts';
import { tempFolder } from '../../support/files.ts';
import { realData } from '../../support/prerequisites.ts';
import { python } from '../../support/python.ts';

async function withVariants(...choices) {
  const folder = tempFolder();
  for (const choice of choices) await makeImageDb(folder, {}, choice);
  return join(folder, 'img_db');
}

function opened(path, choice) {
  using db = new ImageDb(path, choice);
  return {
    name: basename(db.path),
    nbb: db.keys().map((key) => db.nbb(key)),
    rows: db.keys().map((key) => db.read(key).get('features').shape[0]),
  };
}

test('the default is the 0.2 threshold, plain before compressed, and flags choose others', async () => {
  const root = await withVariants({ compress: true }, {}, { numBb: 4 }, { keepAll: true });
  const choices = [{}, { compress: true }, { numBb: 4 }, { keepAll: true }];
  const names = ['feat_th0.2_max100_min10', 'feat_th0.2_max100_min10_compressed', 'feat_numbb4', 'all'];
  expect(choices.map((choice) => opened(root, choice).name)).toEqual(names);
});

test('a lone variant needs no flags; several without the default are listed with theirs', async () => {
  expect(opened(await withVariants({ numBb: 4 })).name).toBe('feat_numbb4');
  const root = await withVariants({ numBb: 4 }, { confTh: 0.5 });
  expect((await failureOf(() => opened(root))).message).toContain(
    'feat_numbb4 (--num-bb 4), feat_th0.5_max100_min10 (--conf-th 0.5',
  );
  expect((await failureOf(() => opened(root, { numBb: 9 }))).message).toContain('no variant with the first 9 boxes');
  expect((await runOperation('inspect', { path: root })).variants).toHaveLength(2);
});

test('without the nbb file, boxes are recounted from "all"', async () => {
  const root = await withVariants({}, { keepAll: true, compress: true });
  const { nbb } = opened(root);
  expect(nbb).toEqual([10, 10, 11, 12, 13]);
  rmSync(join(root, 'nbb_th0.2_max100_min10.json'));
  expect(opened(root)).toEqual({ name: 'all_compressed', nbb, rows: nbb });
  expect(opened(root, { confTh: 0.2, minBb: 0, maxBb: 11 }).rows).toEqual([9, 10, 11, 11, 11]);
});

test('the planned count may exceed the rows that exist', async () => {
  const { root } = await makeImageDb(tempFolder(), { count: 1, rows: 3 });
  expect(opened(root)).toMatchObject({ nbb: [10], rows: [3] });
});

test('a renamed variant is told by its content', async () => {
  const root = await withVariants({ compress: true });
  renameSync(join(root, 'feat_th0.2_max100_min10_compressed'), join(root, 'mine'));
  expect(await runOperation('inspect', { path: join(root, 'mine') })).toMatchObject({
    kind: 'image-db',
    count: 5,
    compressed: true,
  });
});

test.for(['feat_numbb2', 'feat_numbb2_compressed'])(
  '%s from Python is cut as the loader cuts it',
  async (name, context) => {
    const root = tempFolder();
    python(context)(
      `
    from uniter_images import *
    write_records(args, {"b.npz": {"norm_bb": np.zeros((3, 6), np.float16), "features": np.arange(6, dtype=np.float16).reshape(3, 2)}})
    `,
      join(root, name),
    );
    const inspected = await runOperation('inspect', { path: root, key: 'b.npz' });
    expect(inspected).toMatchObject({ kind: 'image-db', count: 1, dim: 2, dtype: 'float16' });
    expect(inspected.record.features).toEqual({ dtype: 'float16', shape: [2, 2], data: [0, 1, 2, 3] });
    expect((await failureOf(runOperation('inspect', { path: root, key: '__keys__' }))).code).toBe('unknown-key');
  },
);

test("both encodings of UNITER's converter read alike, without the stray member", (context) => {
  const root = realData(context, 'reference-imgdb/img_db/coco_train2014');
  using plain = new ImageDb(root);
  using compressed = new ImageDb(root, { compress: true });
  const nbb = JSON.parse(readFileSync(join(root, 'nbb_th0.2_max100_min10.json'), 'utf8'));
  const asText = (record) => JSON.stringify([...record].map(([name, array]) => [name, arrayToJson(array)]));
  expect(plain.count).toBe(11);
  for (const key of plain.keys()) {
    expect(plain.read(key).get('features').shape).toEqual([nbb[key], 2048]);
    expect(asText(compressed.read(key)) === asText(plain.read(key))).toBe(true);
  }
});
