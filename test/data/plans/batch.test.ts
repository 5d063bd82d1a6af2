import { execFileSync } from 'node:child_process';
import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { collate } from '../../../core/data/plans/collate.ts';
import { GATHER_NAMES } from '../../../core/data/plans/gather-index.ts';
import { toNumbers } from '../../../core/formats/arrays/array-values.ts';
import { runOperation } from '../../../core/operations/run.ts';
import { writePairsDb } from '../../support/damage.ts';
import { failureOf } from '../../support/errors.ts';
import { makeImageDb } from '../../support/features.ts';
import { tempFolder } from '../../support/files.ts';
import { python } from '../../support/python.ts';
import { makeTextDb } from '../../support/texts.ts';

async function planOf(text, options) {
  const out = join(tempFolder(), 'plan.json');
  return runOperation('buckets', { text: [text].flat(), maxTokens: 200, multiple: 2, out, ...options });
}

test.each([
  ['uniter', '0 1 2 5 6 5 6 7 0 1 2 3 4 5 6 7'],
  ['identity', '0 1 2 3 4 5 6 7 0 1 2 3 4 5 6 7'],
  ['image-first', '5 6 0 1 2 0 0 0 5 6 7 0 1 2 3 4'],
])('the %s gather index of texts of 3 and 5 tokens with 2 and 3 boxes', (gather, expected) => {
  const row = (text, count) => ({ tokens: new Array(text).fill(1), regions: [{ count }] });
  expect(toNumbers(collate([row(3, 2), row(5, 3)], gather).get('gather_index')).join(' ')).toBe(expected);
});

test('collated batches equal those that NumPy computes, for captions and for NLVR2', async (context) => {
  const folder = tempFolder();
  const { path: images, keys } = await makeImageDb(folder);
  const captions = (await makeTextDb(folder)).path;
  const pairs = await writePairsDb(tempFolder(), [keys.slice(0, 2), keys.slice(3), [keys[4], keys[2]]]);
  const cases = [];
  for (const [text, layout] of [
    [captions, 'paired'],
    [pairs, 'paired'],
    [pairs, 'triplet'],
  ]) {
    const { path: plan } = await planOf(text, { images: [images], pairs: layout, maxTokens: 400 });
    for (const gather of GATHER_NAMES) {
      const { ids, file } = await runOperation('batch', { plan, gather, out: join(tempFolder(), 'batch.npz') });
      cases.push({ file, inputs: [text, images, ids, gather, layout === 'triplet'] });
    }
  }
  const rowCounts = python(context)(
    `
    import numpy as np
    from collate_batch import collate
    result = []
    for case in args:
        ours, theirs = np.load(case["file"]), collate(*case["inputs"])
        assert sorted(ours) == sorted(theirs), list(ours)
        for name in theirs:
            np.testing.assert_array_equal(ours[name], theirs[name], name, strict=True)
        result.append(len(ours["input_ids"]))`,
    cases,
  );
  expect(rowCounts).toEqual([10, 10, 10, 6, 6, 6, 3, 3, 3]);
});

test('a batch holds the rows that are stored, where the plan counted the minimum', async () => {
  const folder = tempFolder();
  const { root } = await makeImageDb(folder, { rows: 4 });
  const { path: plan } = await planOf((await makeTextDb(folder, { images: 1 })).path, { images: [root] });
  const { rows, tensors } = await runOperation('batch', { plan });
  expect(rows).toMatchObject([
    { id: '2', text: 8, boxes: 4, padding: 0 },
    { id: '1', text: 7, boxes: 4, padding: 1 },
  ]);
  expect(tensors.img_feat).toMatchObject({ dtype: 'float32', shape: [2, 4, 16], data: { length: 128 } });
  expect((await failureOf(runOperation('batch', { plan, number: 1 }))).message).toContain('numbered from 0 to 0');
});

test('a plan gives the same batch in an unpacked package, where two DBs had one name', async () => {
  const [folder, other, elsewhere] = [tempFolder(), tempFolder(), tempFolder()];
  const { root } = await makeImageDb(folder);
  const texts = [(await makeTextDb(folder, { images: 1 })).path, (await makeTextDb(other, { images: 3 })).path];
  const { path: plan } = await planOf(texts, { images: [root] });
  const { rows } = await runOperation('batch', { plan });
  const { path: tar } = await runOperation('export', {
    paths: [root, ...texts, plan],
    out: join(elsewhere, 'all.tar'),
  });
  execFileSync('tar', ['xf', tar, '-C', elsewhere]);
  for (const path of [root, ...texts]) renameSync(path, `${path}.gone`);
  const unpacked = join(elsewhere, 'all/plan.json');
  expect((await runOperation('batch', { plan: unpacked })).rows).toEqual(rows);
  expect(await runOperation('check', { paths: [unpacked] })).toMatchObject({ ok: true });
});
