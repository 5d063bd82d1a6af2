import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Random } from '../../../core/base/random.ts';
import { planUniter } from '../../../core/data/plans/plan-buckets.ts';
import { readPlan } from '../../../core/data/plans/plan-file.ts';
import { runOperation } from '../../../core/operations/run.ts';
import { failureOf } from '../../support/errors.ts';
import { makeImageDb } from '../../support/features.ts';
import { tempFolder } from '../../support/files.ts';
import { realData } from '../../support/prerequisites.ts';
import { python } from '../../support/python.ts';
import { makeTextDb, writeJson } from '../../support/texts.ts';

function plan(lengths, rule, shuffle = (items) => items) {
  const { order, starts, ends } = planUniter(Uint32Array.from(lengths), rule, { shuffle });
  return Array.from(starts, (start, batch) => [...order.subarray(start, ends[batch])]);
}

const LENGTHS = [50, 48, 30, 29, 20, 20, 12, 11, 10];

test.each([
  [500, [9], []],
  [200, [4, 4, 1], [4, 4]],
  [199, [2, 2, 2, 2, 1], [2, 2, 2, 2]],
])("a budget of %i gives UNITER's batch sizes", (maxTokens, all, dropped) => {
  const sizes = (dropLast) =>
    plan(LENGTHS, { maxTokens, multiple: 2, bucketSize: 8192, dropLast }).map(({ length }) => length);
  expect([sizes(false), sizes(true)]).toEqual([all, dropped]);
});

test('a budget below one group is an error', () => {
  expect(() => plan(LENGTHS, { maxTokens: 99, multiple: 2, bucketSize: 8192, dropLast: false })).toThrow(
    'budget of 99',
  );
});

test('plans equal those of the step-by-step sampler in Python', (context) => {
  const random = new Random(3);
  const cases = Array.from({ length: 200 }, () => ({
    lengths: Array.from({ length: random.below(300) }, () => 1 + random.below(40)),
    maxTokens: 320 + random.below(900),
    multiple: 1 + random.below(8),
    bucketSize: 1 + random.below(128),
    dropLast: random.below(2) === 1,
  }));
  const expected = python(context)(
    `
    from token_buckets import plan_batches
    result = [plan_batches(c["lengths"], c["maxTokens"], list.reverse, c["bucketSize"], c["multiple"], c["dropLast"]) for c in args]`,
    cases,
  );
  expect(cases.map((rule) => plan(rule.lengths, rule, (items) => items.reverse()))).toEqual(expected);
});

test('a published DB gives 58 batches that use half the budget', async (context) => {
  const text = [realData(context, 'uniter-txtdb-umic/composite_coco')];
  const { stats } = await runOperation('buckets', { text, numBb: 36, maxTokens: 10240 });
  expect(stats).toMatchObject({ batches: 58, items: 6007, dropped: 14, budgetUse: expect.closeTo(0.5, 2) });
});

test('lengths are tokens plus boxes, and the figures follow from the batches', async () => {
  const folder = tempFolder();
  const [images, text, out] = [await makeImageDb(folder), await makeTextDb(folder), join(folder, 'plan.json')];
  const { stats } = await runOperation('buckets', {
    text: [text.path],
    images: [images.root],
    maxTokens: 100,
    multiple: 2,
    out,
  });
  const lengthOf = (id) => 4 + (id % 7) + Math.max(10, 8 + Math.ceil(id / 2));
  const batches = readPlan(out).batches.map((ids) => ids.map(lengthOf));
  const tokens = batches.flat().reduce((sum, length) => sum + length);
  const padded = batches.reduce((sum, lengths) => sum + lengths.length * Math.max(...lengths), 0);
  expect(stats).toMatchObject({ batches: 3, items: 10, tokens, padding: 1 - tokens / padded, budgetUse: tokens / 300 });
  expect(await runOperation('inspect', { path: out })).toMatchObject({
    kind: 'plan',
    count: 3,
    datasets: [{ images: [images.path] }],
  });
});

test('chained datasets keep their ids apart, and a seed repeats a plan', async () => {
  const text = [(await makeTextDb(tempFolder())).path, (await makeTextDb(tempFolder(), { images: 2 })).path];
  const out = join(tempFolder(), 'plan.json');
  const planWith = async (seed) => {
    await runOperation('buckets', { text, numBb: 5, maxTokens: 45, multiple: 1, maxTxtLen: 9, seed, out, force: true });
    const { batches, batchDatasets } = readPlan(out);
    return batches.map((ids, batch) => ids.map((id, place) => `${batchDatasets[batch][place]}:${id}`));
  };
  const first = await planWith(1);
  expect(first.flat().sort().join(' ')).toBe('0:1 0:10 0:2 0:3 0:4 0:5 0:7 0:8 0:9 1:1 1:2 1:3 1:4');
  expect(await planWith(1)).toEqual(first);
  expect(await planWith(2)).not.toEqual(first);
});

test('an item over the budget is named with its numbers, or skipped', async () => {
  const folder = tempFolder();
  const input = { text: [(await makeTextDb(folder)).path], numBb: 36, maxTokens: 360, out: join(folder, 'plan.json') };
  const error = await failureOf(runOperation('buckets', input));
  expect(error).toMatchObject({ code: 'over-budget', place: { path: input.text[0], key: '6' } });
  expect(error.message).toMatch(/length 46 \(10 tokens and 36.*needs 368.*budget of 360/);
  expect(existsSync(input.out)).toBe(false);
  expect(await runOperation('buckets', { ...input, skipBad: true })).toMatchObject({
    stats: { items: 9 },
    skipped: [{ item: '6' }],
  });
});

test('box counts need a source, and every image must be in it', async () => {
  const folder = tempFolder();
  const input = { text: [(await makeTextDb(folder)).path], maxTokens: 1000 };
  expect(await failureOf(runOperation('buckets', input))).toMatchObject({ code: 'usage' });
  const images = [(await makeImageDb(folder, { count: 4 })).root];
  expect(await failureOf(runOperation('buckets', { ...input, images }))).toMatchObject({
    code: 'missing-image',
    place: { key: '9' },
  });
});

test('a plan from a later version is refused', async () => {
  const path = writeJson(join(tempFolder(), 'plan.json'), { kind: 'plan', formatVersion: 99 });
  expect(await failureOf(runOperation('inspect', { path }))).toMatchObject({ code: 'newer-format' });
});
