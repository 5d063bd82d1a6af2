import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runOperation } from '../../core/operations/run.ts';
import { Catalog } from '../../core/workbench/catalog.ts';
import { attachedWorkspace } from '../support/attached.ts';
import { tempFolder } from '../support/files.ts';
import { realData } from '../support/prerequisites.ts';
import { makeTextDb } from '../support/texts.ts';
import { openWindow } from './window.ts';

async function openDataset(context, folder, ...paths) {
  const window = await openWindow(context, folder, paths);
  const { page } = window;
  const tab = (name) => page.getByRole('navigation', { name: 'Views' }).getByRole('button', { name }).click();
  return { ...window, tab, count: () => page.locator('[data-count]').innerText() };
}

test('regions, texts, batches and health share the filter, the selection and the tags', async (context) => {
  const { folder, at, run, dataset, texts, photos, tagged } = await attachedWorkspace();
  // As an older catalog holds them: both texts of sample 5, and one of sample 4.
  const catalog = new Catalog(join(folder, 'data'));
  catalog.setTag(texts, 'left out', ['41', '51', '52'], true);
  catalog.close();
  const { page, button, field, options, region, review, tab, count, answerDialog } = await openDataset(
    context,
    folder,
    dataset,
  );
  const row = (id) => options('Texts').filter({ has: page.locator('[data-id]').getByText(id, { exact: true }) });
  await expect.poll(() => tagged('left out')).toEqual(['5']);

  await tab('Texts');
  await row('52').getByTitle('Left out of exports').waitFor();
  expect(await options('Texts').getByTitle('Left out of exports').count()).toBe(3);
  await row('41').click();
  await region('Inspector').getByText('is on this text alone').waitFor();
  await row('21').click();
  await page.keyboard.press('X');
  await page.getByText('Exports will leave out 1 sample, with all its photos and texts').waitFor();
  await row('22').getByTitle('Left out of exports').waitFor();
  await button('Display').click();
  await field('place').check();
  await page.keyboard.press('Escape');
  await row('22').getByText('room 2').waitFor();
  await review('attached-texts');

  await tab('Regions');
  await region('Selection').getByText('1 sample selected').waitFor();
  await options('Images').nth(1).locator('[data-shared]').getByTitle('Left out of exports').waitFor();
  await page.keyboard.press('ControlOrMeta+Z');
  await expect.poll(() => tagged('left out')).toEqual(['5']);
  await button('Clear').click();
  await region('Tags').getByRole('button', { name: 'few' }).click();
  await expect.poll(count).toBe('3 of 6 images');
  await region('Selection').getByText('3 samples in the filter').waitFor();
  await page.keyboard.press('T');
  await page.getByLabel('New tag').fill('dark');
  await page.keyboard.press('Enter');
  await expect.poll(() => tagged('dark')).toEqual(['1', '2', '3']);
  await review('attached-regions');
  await tab('Texts');
  await expect.poll(count).toBe('6 of 11 texts');

  await tab('Export');
  await page.getByText(/1 text of texts.db\s+is marked as left out/).waitFor();
  await button('Export 3 samples').waitFor();

  await tab('Batches');
  await review('attached-no-plan');
  await region('Plan batches').getByRole('button', { name: 'Plan batches' }).click();
  await region('Plan and filter')
    .getByText(/made from 11 texts.*5 of them\s+are now outside/s)
    .waitFor();
  await review('attached-plan');
  await button('Plan the other 6').click();
  await region('Plan and filter').getByText('keeps all 6 texts').waitFor();
  const { attachments } = await run('inspect', { path: dataset });
  const plans = attachments
    .filter(({ kind }) => kind === 'plan')
    .map(({ path }) => JSON.parse(readFileSync(path, 'utf8')));
  expect(plans[1].batches.flat().map(String).sort()).toEqual(['11', '12', '21', '22', '31', '32']);

  const lengths = join(texts, 'id2len.json');
  const sound = readFileSync(lengths, 'utf8');
  writeFileSync(lengths, JSON.stringify({ ...JSON.parse(sound), 11: 24 }));
  renameSync(photos, at('moved'));
  await tab('Texts');
  await field('Shown in this view').selectOption(texts);
  await region('Out of step').getByText('filter, selection and tags do not apply').waitFor();
  await expect.poll(count).toBe('11 texts');
  await row('11').click();
  await region('8 tokens').getByText('says 24').waitFor();
  await review('attached-stale');

  await button('See Health').click();
  await region('Needs attention').getByText('cannot be found').waitFor();
  await region('Check').getByRole('button', { name: 'Check' }).click();
  await region('Findings').getByText('wrong length for 1 text').waitFor();
  await review('attached-health');
  await answerDialog(at('moved'));
  await button('Relink…').click();
  await button('Relink…').waitFor({ state: 'detached' });
  await button('Attach again').click();
  await region('Needs attention').waitFor({ state: 'detached' });
  await button('Repair…').click();
  expect(readFileSync(lengths, 'utf8')).not.toBe(sound);
  await review('attached-repair');
  await button('Repair').click();
  await region('Findings').getByText('wrong length').first().waitFor({ state: 'detached' });
  expect(JSON.parse(readFileSync(lengths, 'utf8'))).toEqual(JSON.parse(sound));
  await button('Rebuild…').waitFor();
  await button('Detach…').click();
  await button('Detach').click();
  await region('Needs attention').waitFor({ state: 'detached' });
  expect((await run('inspect', { path: dataset })).attachments.map(({ path }) => path)).not.toContain(texts);
});

test('one click each gives real photos their regions and a text DB that a trainer can read', async (context) => {
  const coco = realData(context, 'coco-val2017-tiny');
  const folder = tempFolder();
  const dataset = join(folder, 'coco');
  const sources = [join(coco, 'captions_val2017.json')];
  await runOperation('dataset create', { sources, photos: join(coco, 'images'), out: dataset });
  // The second has no photo.
  await runOperation('dataset tag', { dataset, where: "id IN ('6818', '397133')", add: ['two'] });
  const { page, region, options, tab, count, review, command, field } = await openDataset(context, folder, dataset);
  page.setDefaultTimeout(180_000);

  await tab('Regions');
  await region('Tags').getByRole('button', { name: 'two' }).click();
  await review('attached-no-regions');
  await region('Extract regions').getByRole('button', { name: 'Extract regions' }).click();
  await options('Images').locator('img').waitFor();
  await tab('Texts');
  await region('Build text DB').getByRole('button', { name: 'Build text DB' }).click();
  await options('Texts').first().waitFor();
  expect(await count()).toBe('5 of 5 texts');
  const { attachments } = await runOperation('inspect', { path: dataset });
  expect(attachments.map(({ path }) => path.split('/').at(-1))).toEqual([
    'all',
    'feat_th0.2_max100_min10',
    expect.any(String),
  ]);
  expect((await runOperation('inspect', { path: attachments[2].path })).images).toBe(attachments[1].path);
  await command('Build image DB');
  expect(await field('Features').inputValue()).toBe(attachments[0].path);
}, 400_000);

test('keys that come faster than the engine answers act in their order', async (context) => {
  const { folder, dataset, tagged } = await attachedWorkspace();
  const loose = await makeTextDb(join(folder, 'loose'), { images: 200 });
  const { page, options, region, tab, lagging, row } = await openDataset(context, folder, dataset, loose.path);
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };

  await row(dataset).click();
  await tab('Texts');
  await options('Texts').first().click();
  await region('Selection').getByText('1 sample selected').waitFor();
  // Each X comes before the page knows the text's sample, and so does the key after it.
  await lagging(() => press('ArrowDown', 'ArrowDown', 'x', 'End', 'x', 'Escape'));
  await expect.poll(() => tagged('left out')).toEqual(['2', '6']);
  await region('Selection').waitFor({ state: 'detached' });

  await row(loose.path).click();
  await page.getByText('400 texts').first().waitFor();
  await options('Texts').first().click();
  // Most of this range has not been loaded.
  await lagging(() => press('Shift+End', 'x', 'Escape'));
  await page.getByText('Exports will leave out 400 texts').waitFor();

  // Space marks a text whose page is not here yet.
  await page.keyboard.press('Home');
  await region('Selection').getByText('1 text selected').waitFor();
  await lagging(() => press(...Array(7).fill('PageDown'), 'Space', 'Home', 'Space', 'x'));
  await page.getByText('Exports will keep 2 texts').waitFor();
});
