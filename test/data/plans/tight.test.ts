import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Random } from '../../../core/base/random.ts';
import { planEpoch } from '../../../core/data/plans/plan-epoch.ts';
import { readPlan } from '../../../core/data/plans/plan-file.ts';
import { comparePlanners, previewRows } from '../../../core/data/plans/preview.ts';
import { runOperation } from '../../../core/operations/run.ts';
import { tempFolder } from '../../support/files.ts';
import { realData } from '../../support/prerequisites.ts';
import { makeTextDb } from '../../support/texts.ts';

const RULE = { maxTokens: 10240, multiple: 8, bucketSize: 8192, dropLast: false, seed: 0 };

function batchesOf(lengths, rule) {
  const { order, starts, ends } = planEpoch(lengths, rule);
  return Array.from(starts, (start, batch) => [...order.subarray(start, ends[batch])]);
}

test('a published DB takes at most 31 batches, within the budget, and others in the next epoch', async (context) => {
  const text = realData(context, 'uniter-txtdb-umic/composite_coco');
  const lengths = JSON.parse(readFileSync(join(text, 'id2len.json'), 'utf8'));
  const plan = async (options) => {
    const out = join(tempFolder(), 'plan.json');
    await runOperation('buckets', { text: [text], numBb: 36, maxTokens: 10240, planner: 'tight', out, ...options });
    return readPlan(out).batches;
  };
  const batches = await plan({});
  expect(batches.length).toBeLessThanOrEqual(31);
  for (const ids of batches)
    expect(ids.length * Math.max(...ids.map((id) => lengths[id] + 36))).toBeLessThanOrEqual(10240);
  expect(batches.flat().sort()).toEqual(
    Object.keys(lengths)
      .filter((id) => lengths[id] <= 60)
      .sort(),
  );
  const members = (all) => new Set(all.map((ids) => ids.toSorted().join()));
  for (const other of [{ epoch: 1 }, { seed: 1 }]) {
    expect(members(await plan(other)).intersection(members(batches)).size).toBeLessThan(3);
  }
});

test('any plan keeps to the budget, splits evenly, and loses items only with --drop-last', () => {
  const random = new Random(5);
  for (let round = 0; round < 400; round++) {
    const lengths = Uint32Array.from({ length: 60 + random.below(300) }, () => 1 + random.below(40));
    const rule = {
      planner: round % 2 ? 'tight' : 'uniter',
      maxTokens: 320 + random.below(2000),
      multiple: 1 + random.below(8),
      bucketSize: 4 + random.below(128),
      dropLast: round % 5 === 0,
      world: 1 + random.below(8),
      seed: round,
    };
    const batches = batchesOf(lengths, rule);
    const padded = batches.map((batch) => batch.length * Math.max(...batch.map((item) => lengths[item])));
    expect(padded.every((tokens) => tokens > 0 && tokens <= rule.maxTokens)).toBe(true);
    expect(batches.length % rule.world).toBe(0);
    expect(new Set(batches.flat()).size).toBe(batches.flat().length);
    if (!rule.dropLast) expect(batches.flat().length).toBe(lengths.length);
  }
});

test('only the last batch of an epoch is short, however many buckets there are', () => {
  const batches = batchesOf(new Uint32Array(1000).fill(100), { ...RULE, planner: 'tight', bucketSize: 150 });
  expect(batches.map(({ length }) => length).sort()).toEqual([40, ...new Array(10).fill(96)]);
});

test('more ranks than items is an error', () => {
  expect(() => batchesOf(Uint32Array.of(5, 5, 5), { ...RULE, planner: 'tight', world: 4 })).toThrow('4 ranks');
});

test('a preview from lengths that were read once equals the plan', async () => {
  const source = { text: [(await makeTextDb(tempFolder(), { images: 40 })).path], numBb: 7 };
  const rule = { ...RULE, maxTokens: 130, multiple: 2, maxTxtLen: 9, world: 2 };
  const { path: plan } = await runOperation('buckets', { ...source, maxTokens: 999, out: `${tempFolder()}/plan.json` });
  const previews = comparePlanners(await runOperation('lookup item sizes', { plan }), rule);
  for (const planner of ['uniter', 'tight']) {
    expect(previews[planner].stats).toEqual((await runOperation('buckets', { ...source, ...rule, planner })).stats);
  }
  const rows = previewRows(previews.uniter, 0);
  expect(rows.map(({ text, boxes, padding }) => [text + padding, boxes])).toEqual(rows.map(() => [rows[0].text, 7]));
});
