import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runOperation } from '../../core/operations/run.ts';
import { boxwoodJson } from '../support/cli.ts';
import { makeImageDb } from '../support/features.ts';
import { snapshot, tempFolder } from '../support/files.ts';
import { makeTextDb } from '../support/texts.ts';
import { openWindow } from './window.ts';

const TAG = '<i>no image</i>';

test('a check leads to records, which are tagged, saved, compared and left out of an export', async (context) => {
  const folder = tempFolder();
  const images = await makeImageDb(folder);
  // The sixth image does not exist, and one length is wrong.
  const texts = await makeTextDb(folder, { images: 6 });
  const lengthsFile = join(texts.path, 'id2len.json');
  writeFileSync(lengthsFile, JSON.stringify({ ...JSON.parse(readFileSync(lengthsFile, 'utf8')), 2: 99 }));
  const window = await openWindow(context, folder, [texts.path, images.path]);
  const { app, page, button, field, heading, region, options, submit, review, command, answerSave } = window;
  const textOf = (locator) => () => locator.innerText();

  await options('Texts').first().waitFor();
  await command('check datasets');
  await region('Datasets').getByLabel('img_db').check();
  await review('check-form');
  await submit();
  await expect
    .poll(textOf(region('Findings')))
    .toMatch(/1 error[^]*1 warning[^]*No image DB holds the image of 2 texts/);
  await review('check');
  await button('Repair…').click();
  await button('Repair').click();
  await region('Repaired').getByText('id2len.json').first().waitFor();
  expect(await region('Findings').innerText()).not.toContain('warning');
  const repaired = snapshot(texts.path);

  await button('Show 2 texts').click();
  const shownIds = () => options('Texts').locator('[data-id]').allTextContents();
  await expect.poll(shownIds).toEqual(['11', '12']);
  await region('Selection').getByText('2 texts shown').waitFor();
  // No letter is lost while the page still asks which records are meant.
  await window.lagging(() => page.keyboard.type(`t${TAG}`));
  expect(await page.getByLabel('New tag').inputValue()).toBe(TAG);
  await page.getByRole('heading', { name: 'Tag 2 texts' }).waitFor();
  await review('tag');
  await page.keyboard.press('Enter');
  await options('Texts').last().getByText(TAG).waitFor();
  await button('Leave out of exports').click();
  await page.getByText('Exports will leave out 2 texts').waitFor();
  await button('Keep in exports').waitFor();
  await page.keyboard.press('ControlOrMeta+Z');
  await button('Leave out of exports').click();
  await button('Keep in exports').waitFor();
  await review('selection');
  await answerSave(join(folder, 'ids.txt'));
  await button('Save id list…').click();
  await page.getByText('Saved 2 ids').waitFor();
  expect(readFileSync(join(folder, 'ids.txt'), 'utf8')).toBe('11\n12\n');

  const subset = join(folder, 'two.db');
  await button('Save as subset…').click();
  await field('Output folder').fill(subset);
  await submit();
  await heading('two.db').waitFor();
  await expect.poll(() => options('Texts').count()).toBe(2);

  await command('compare dbs');
  await field('Second DB').fill(texts.path);
  await submit();
  await expect.poll(textOf(region('Differences'))).toMatch(/10 added[^]*0 removed[^]*2 unchanged/);
  await review('diff');
  await page.getByRole('button', { name: '10 added' }).click();
  await expect.poll(() => options('Texts').count()).toBe(10);

  await command('export package');
  await region('Contents').getByLabel('img_db').check();
  await field('Title').fill('<b>Ten</b> | texts');
  const card = page.getByRole('article', { name: 'Dataset card' });
  await expect.poll(textOf(card)).toMatch(/^<b>Ten<\/b> \| texts[^]*Left out\s+2 of 12 texts/);
  expect(await card.locator('pre').innerText()).toMatch(/^from boxwood_loader import make_loader\n\nif /);
  await review('export');
  await field('Leave out 2 marked records').uncheck();
  await expect.poll(textOf(card)).not.toContain('Left out');
  await field('Leave out 2 marked records').check();
  await field('Output file').fill(join(folder, 'set.tar'));
  await submit();
  await button('Verify').click();
  await region('Outcome').getByText('is intact').waitFor();
  await page.getByRole('radio', { name: 'Card' }).check();
  await expect.poll(textOf(card)).toMatch(/text\.db\s+Text DB\s+10/);
  await review('package-card');
  expect(snapshot(texts.path)).toEqual(repaired);

  await command('save history');
  await review('recipe');
  await answerSave(join(folder, 'again/recipe.json'));
  await button('Save…').click();
  await page.getByText('Saved recipe.json').waitFor();
  const { steps } = boxwoodJson(['run', join(folder, 'again/recipe.json')]);
  expect(steps.map(({ operation, status }) => `${operation} ${status}`)).toEqual([
    'subset done',
    'export done',
    'verify done',
  ]);
  expect(steps[2].input.path).toBe(join(folder, 'again/recipe-built/set.tar'));
  expect(readFileSync(steps[1].path).equals(readFileSync(join(folder, 'set.tar')))).toBe(true);
  expect(await runOperation('diff', { a: subset, b: steps[0].path })).toMatchObject({ equal: true });

  const reworded = await makeTextDb(join(folder, 'reworded'), { images: 4, perImage: 3 });
  await command('compare dbs');
  await field('First DB').fill(texts.path);
  await field('Second DB').fill(reworded.path);
  await submit();
  await region('Changes').getByText('img_fname').first().waitFor();
  await review('diff-changes');
  await button('In second').first().click();
  await expect.poll(shownIds).toEqual(['10']);

  await app.close();
  const again = await openWindow(context, folder, [texts.path]);
  await again.region('Tags').getByRole('button', { name: TAG }).click();
  await expect.poll(() => again.options('Texts').count()).toBe(2);
});
