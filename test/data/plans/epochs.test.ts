import { execFileSync } from 'node:child_process';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { comparePlanners } from '../../../core/data/plans/preview.ts';
import { runOperation } from '../../../core/operations/run.ts';
import { editText } from '../../support/damage.ts';
import { failureOf } from '../../support/errors.ts';
import { makeImageDb } from '../../support/features.ts';
import { tempFolder } from '../../support/files.ts';
import { cocoCaptions, makeTextDb, textBuildInput, writeJson } from '../../support/texts.ts';
import { epochsIn, jsonAt, planOf } from './support.ts';

async function makeDbs() {
  const folder = tempFolder();
  const { path: images, root } = await makeImageDb(folder, { count: 11 });
  return { folder, images, root, text: (await makeTextDb(folder, { images: 11 }, { images })).path };
}

test('each epoch is what --epoch alone plans, with every item once and as many batches for each rank', async () => {
  const texts = [(await makeTextDb(tempFolder(), { images: 9 })).path, (await makeTextDb(tempFolder())).path];
  const options = { numBb: 10, planner: 'tight', world: 4, bucketSize: 8 };
  const plan = await planOf(texts, { ...options, epoch: 2, epochs: 3 });
  expect(epochsIn(plan)).toHaveLength(3);
  for (const [place, epoch] of epochsIn(plan).entries()) {
    const { batches, batchDatasets, stats } = jsonAt(await planOf(texts, { ...options, epoch: 2 + place }));
    expect(epoch).toMatchObject({ batches, batchDatasets, stats });
    const items = batches.flatMap((ids, batch) => ids.map((id, item) => `${batchDatasets[batch][item]}:${id}`));
    expect([items.length, new Set(items).size, batches.length % 4]).toEqual([28, 28, 0]);
    expect((await runOperation('batch', { plan, epoch: 2 + place, number: 1 })).ids).toEqual(batches[1]);
  }
  expect((await runOperation('batch', { plan })).ids).toEqual(jsonAt(plan).batches[0]);
  expect((await failureOf(runOperation('batch', { plan, epoch: 5 }))).message).toContain('only epochs 2 to 4');
  expect((await runOperation('inspect', { path: plan })).facts.join()).toContain('epochs 2 to 4');
  const { batchesByEpoch } = await runOperation('buckets', { text: texts, ...jsonAt(plan).options });
  expect(batchesByEpoch).toEqual(epochsIn(plan).map(({ batches }) => batches.length));
});

test('check reads the later epochs, and a trimmed package plans them all again', async () => {
  const { folder, root, text } = await makeDbs();
  const plan = await planOf(text, { epochs: 3 });
  writeFileSync(join(folder, 'unwanted.txt'), '7\n');
  const out = join(folder, 'all.tar');
  await runOperation('export', { paths: [root, text, plan], exclude: [join(folder, 'unwanted.txt')], out });
  execFileSync('tar', ['xf', out, '-C', folder]);
  const kept = epochsIn(join(folder, 'all/plan.json')).map(({ batches }) => batches.flat());
  expect(kept.map((ids) => [ids.length, ids.includes('7')])).toEqual(new Array(3).fill([21, false]));
  expect(await runOperation('check', { paths: [join(folder, 'all')] })).toMatchObject({ ok: true });

  const edited = jsonAt(plan);
  edited.laterEpochs[1].batches[0][0] = 'stranger';
  const result = await runOperation('check', { paths: [writeJson(plan, edited)] });
  expect(result.ok).toBe(false);
  expect(JSON.stringify(result)).toContain('in epoch 2, in batch 0');
});

test('a plan too large to read again is refused', async () => {
  const captions = cocoCaptions({ images: 200, perImage: 1 });
  for (const caption of captions.annotations) caption.id = `${caption.id}`.padStart(400, 'x');
  const { path } = await runOperation('text build', textBuildInput(tempFolder(), captions));
  const out = join(tempFolder(), 'plan.json');
  const error = await failureOf(planOf(path, { numBb: 1, epochs: 10_000, out }));
  expect([error.code, existsSync(out)]).toEqual(['limit-exceeded', false]);
});

test.for(['uniter', 'tight'])('with --worst-case, the fullest image fits every place of a %s plan', async (planner) => {
  const { text } = await makeDbs();
  const tokens = jsonAt(join(text, 'id2len.json'));
  // Image 11 has 19 boxes.
  const neediest = (plan) =>
    Math.max(...jsonAt(plan).batches.map((ids) => ids.length * (19 + Math.max(...ids.map((id) => tokens[id])))));
  const options = { planner, multiple: 1, bucketSize: 6 };
  const [usual, safe] = [await planOf(text, options), await planOf(text, { ...options, worstCase: true })];
  expect(neediest(usual)).toBeGreaterThan(120);
  expect(neediest(safe)).toBeLessThanOrEqual(120);
  expect(jsonAt(safe).stats.tokens).toBe(jsonAt(usual).stats.tokens);
  expect(await runOperation('check', { paths: [safe] })).toMatchObject({ ok: true });
  const sizes = await runOperation('lookup item sizes', { plan: safe });
  expect(comparePlanners(sizes, jsonAt(safe).options)[planner].stats).toEqual(jsonAt(safe).stats);
});

test('targets are of the kind that is named, or refused', async () => {
  const text = (await makeTextDb(tempFolder(), { images: 1 })).path;
  const targetsOf = async (values, choice) => {
    for (const [place, target] of values.entries()) await editText(text, String(2 - place), { target });
    const plan = await planOf(text, { numBb: 1 });
    return runOperation('batch', { plan, ...choice }).then(
      ({ tensors }) => tensors.targets,
      ({ message }) => message,
    );
  };
  const answers = [
    { labels: [2, 0], scores: [1, 0.5] },
    { labels: [], scores: [] },
  ];
  expect(await targetsOf([3, 0], { targets: 'class' })).toEqual({ dtype: 'int64', shape: [2], data: [3, 0] });
  expect(await targetsOf([3, 0.5], { targets: 'number' })).toEqual({ dtype: 'float32', shape: [2], data: [3, 0.5] });
  expect((await targetsOf(answers, { targets: 'answers', numAnswers: 3 })).data).toEqual([0.5, 0, 1, 0, 0, 0]);
  expect(await targetsOf([3, 0.5], { targets: 'class' })).toContain('0.5, not a whole number');
  expect(await targetsOf([3, null], { targets: 'number' })).toContain('null, not a number');
  expect(await targetsOf(answers, { targets: 'answers', numAnswers: 2 })).toContain('not labels below 2');
  expect(await targetsOf(answers, { numAnswers: 3 })).toContain('go together');
});
