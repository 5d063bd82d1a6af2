import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runOperation } from '../../core/operations/run.ts';
import { tempFolder } from '../support/files.ts';
import { realData } from '../support/prerequisites.ts';
import { drop, openWindow } from './window.ts';

test('dropped shards become a dataset, whose samples are filtered and tagged', async (context) => {
  const shards = realData(context, 'webdataset-shards/cc12m');
  const folder = tempFolder();
  const { page, button, field, region, options, submit, review } = await openWindow(context, folder);
  await review('home');

  await drop(page, shards);
  await region('Datasets').getByText('cc12m').waitFor();
  await review('shards');
  await button('Create dataset').click();
  const dataset = join(folder, 'out/datasets/cc12m');
  await expect.poll(() => field('Output folder').inputValue()).toBe(dataset);
  await review('dataset-form');
  await submit();

  const tiles = options('Samples');
  const all = await tiles
    .first()
    .waitFor()
    .then(() => runOperation('dataset list', { dataset }));
  expect(await tiles.first().innerText()).toContain(all.samples[0].texts[0].slice(0, 20));
  await expect
    .poll(() =>
      tiles
        .first()
        .locator('canvas')
        .evaluate(({ width }) => width),
    )
    .toBeGreaterThan(50);
  await review('dataset');

  const filter = page.getByRole('searchbox', { name: 'Filter' });
  await filter.fill('widht > 5');
  await filter.press('Enter');
  expect(await page.getByRole('alert').innerText()).toContain('width');
  await review('dataset-error');

  const where = 'width > height';
  const wide = await runOperation('dataset list', { dataset, where });
  await filter.fill(where);
  await filter.press('Enter');
  await page.getByText(`${wide.count} of ${all.count} samples`).waitFor();
  await tiles.first().click();
  await region('Inspector').getByRole('heading', { name: wide.samples[0].id }).waitFor();
  await review('dataset-sample');

  await button('Tag…').click();
  expect(await field('Filter').inputValue()).toBe(where);
  await field('Add tags').fill('wide');
  await submit();
  await tiles.first().waitFor();
  expect((await runOperation('inspect', { path: dataset })).tags).toEqual({ wide: wide.count });
});
