import { join } from 'node:path';
import { expect, test } from 'vitest';
import { formatShare } from '../../core/base/wording.ts';
import { runOperation } from '../../core/operations/run.ts';
import { tempFolder } from '../support/files.ts';
import { openWindow } from './window.ts';

test('planners follow the budget side by side, a batch shows its tensors, and a preview can be saved', async (context) => {
  const folder = tempFolder();
  const sample = await runOperation('sample', { out: join(folder, 'sample'), count: 100, threads: 1 });
  await runOperation('run', { recipe: sample.recipe, threads: 1 });
  const [text, plan] = ['captions.db', 'plan.json'].map((name) => join(sample.folder, 'built', name));
  const { page, region, options, button, submit, review } = await openWindow(context, folder, [plan]);
  const figuresOf = (planner) => region(`Planner ${planner}`).getByRole('definition').allInnerTexts();
  async function expectFigures(maxTokens) {
    for (const planner of ['uniter', 'tight']) {
      const { stats } = await runOperation('buckets', { text: [text], maxTokens, planner });
      await expect
        .poll(() => figuresOf(planner))
        .toEqual([String(stats.batches), formatShare(stats.budgetUse), formatShare(stats.padding), '0']);
    }
  }

  await expectFigures(2048);
  await review('buckets');
  await options('Batches of uniter').nth(2).click();
  const { tensors, ids } = await runOperation('batch', { plan, number: 2 });
  const [rows, width] = tensors.input_ids.shape;
  await expect.poll(() => region('input_ids').innerText()).toContain(tensors.input_ids.data.slice(0, width).join(' '));
  expect(await region('img_feat').innerText()).toContain(`float32 [${rows}, ${tensors.img_feat.shape[1]}, 2048]`);
  expect(await region('Texts').innerText()).toContain(ids.slice(0, 8).join(', '));
  await review('buckets-batch');

  await page.getByRole('slider', { name: 'Token budget' }).fill('256');
  await region('Planner tight').getByText('too long for this budget').waitFor();
  await page.getByRole('slider', { name: 'Token budget' }).fill('4096');
  await expectFigures(4096);
  const tight = await figuresOf('tight');
  await region('Planner tight').getByRole('button', { name: 'Save as a plan…' }).click();
  await submit();
  await region('Planner tight').getByText('This plan').waitFor();
  expect(await figuresOf('tight')).toEqual(tight);
  expect(await button('Save as a plan…').count()).toBe(1);
});
