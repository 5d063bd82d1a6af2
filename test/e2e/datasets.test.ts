import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runOperation } from '../../core/operations/run.ts';
import { tempFolder } from '../support/files.ts';
import { realData } from '../support/prerequisites.ts';
import { drop, openWindow } from './window.ts';

test("dropped shards are filtered by SQL and tagged, and a scan's findings show on the tiles", async (context) => {
  const shards = realData(context, 'webdataset-shards/cc12m');
  const folder = tempFolder();
  const { page, button, region, options, review } = await openWindow(context, folder);
  await review('home');

  await drop(page, shards);
  const dataset = join(folder, 'out/datasets/cc12m');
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
        .locator('img')
        .evaluate(({ naturalWidth }) => naturalWidth),
    )
    .toBeGreaterThan(50);
  await review('dataset');

  await button('SQL').click();
  const filter = page.getByRole('textbox', { name: 'SQL' });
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
  await region('Inspector').getByText(wide.samples[0].id, { exact: true }).waitFor();
  await review('dataset-sample');

  await page.keyboard.press('Escape');
  await region('Selection').getByText(`${wide.count} samples in the filter`).waitFor();
  await button('Tag…').click();
  await page.getByLabel('New tag').fill('wide');
  await button('Add tag').click();
  await tiles.first().getByText('wide', { exact: true }).waitFor();
  expect((await runOperation('inspect', { path: dataset })).tags).toEqual({ wide: wide.count });

  await runOperation('sample', { out: join(folder, 'sample'), count: 1 });
  const untidy = join(folder, 'untidy');
  await runOperation('dataset create', { sources: [join(folder, 'sample/scraped')], out: untidy });
  await runOperation('dataset scan', { dataset: untidy, threads: 1 });
  await drop(page, untidy);
  await page.getByRole('heading', { level: 1, name: 'untidy' }).waitFor();
  await button('SQL').click();
  await filter.fill('problem NOT NULL OR duplicate_of NOT NULL');
  await filter.press('Enter');
  await page.getByText('5 of 25 samples').waitFor();
  expect(await tiles.allInnerTexts()).toEqual(
    ['Photo is cut short', 'Text is blank', 'scene_01.png', 'scene_02.png', 'ot a photo'].map((text) =>
      expect.stringContaining(text),
    ),
  );
  await review('dataset-faults');
});
