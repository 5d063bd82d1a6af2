import { cpSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { packageRoot } from '../../core/setup/places.js';
import { openSqlite } from '../../core/storage/sqlite.ts';
import { Catalog } from '../../core/workbench/catalog.ts';
import { PLACEHOLDER, repoint } from '../fixtures/formats.ts';
import { colourWorkspace } from '../support/colour-dataset.ts';
import { tempFolder } from '../support/files.ts';
import { writeVocabulary } from '../support/texts.ts';
import { openWindow } from './window.ts';

const catalogOf = (page) => page.getByRole('navigation', { name: 'Catalog' });
const rowAt = (page, path) => catalogOf(page).getByTitle(path, { exact: true });
const rowsOf = async (page) =>
  (await catalogOf(page).locator('[data-path]').allTextContents()).map((text) => text.trim().replace(/\s+/g, ' '));

test('a dataset is listed with its attachments, and is renamed, removed, brought back and moved with them', async (context) => {
  const { folder, at, run, dataset, model } = await colourWorkspace();
  writeVocabulary(at('vocab.txt'));
  await run('text build', { files: [dataset], tokenizer: at('vocab.txt'), out: at('texts.db'), threads: 1 });
  await run('dataset tag', { dataset, where: "id LIKE 'red%'", add: ['keep'] });
  await run('vectors embed', { source: dataset, model, where: "has_tag('keep')", out: at('store'), threads: 1 });
  const { app, page, button, heading, region, command, answerDialog, review } = await openWindow(context, folder, [
    dataset,
  ]);
  const press = (keys) => page.keyboard.press(keys.replace('Mod', 'ControlOrMeta'));
  const expectRows = (...rows) => expect.poll(() => rowsOf(page)).toEqual(rows);
  const attached = ['Texts 4 texts', 'Vectors · model 1 vector'];
  await expectRows('pets 4 samples', ...attached);

  // Keys only move about in the menu.
  await button('More').press('ArrowDown');
  await page.getByRole('menu').getByRole('group', { name: 'Clean and check' }).waitFor();
  for (const key of ['ArrowDown', 'End', 'r']) await press(key);
  await review('more');
  await press('Escape');
  await heading('pets').waitFor();
  await expectRows('pets 4 samples', ...attached);
  expect(await region('Inspector').innerText()).not.toContain(folder);

  await rowAt(page, dataset).press('F2');
  await catalogOf(page).getByLabel('Name', { exact: true }).fill('<b>Colours');
  await press('Enter');
  await heading('<b>Colours').waitFor();
  await press('ArrowLeft');
  await expectRows('<b>Colours 4 samples');
  for (const key of ['ArrowRight', 'ArrowDown', 'Delete']) await press(key);
  await expectRows('<b>Colours 4 samples', attached[1]);
  await press('Mod+Z');
  await expectRows('<b>Colours 4 samples', ...attached);

  await rowAt(page, dataset).click({ button: 'right' });
  await page.getByRole('menuitem', { name: 'Remove from catalog' }).click();
  await expectRows();
  await page.getByText('Removed <b>Colours and 2 attachments').waitFor();
  await review('removed');
  await button('Undo').click();
  await heading('<b>Colours').waitFor();
  await expectRows('<b>Colours 4 samples', ...attached);

  await command('go to colours texts');
  await expect.poll(() => page.evaluate('document.activeElement.ariaLabel')).toBe('Texts');

  // Another program changes what the vectors' filter keeps, and the dataset moves without its attachments.
  await run('dataset tag', { dataset, where: "id LIKE 'blue%'", add: ['keep'] });
  await rowAt(page, dataset).click();
  await expectRows('<b>Colours 4 samples', attached[0], 'Vectors · model ! Stale');
  await command('start page');
  await page.evaluate(
    (path) =>
      boxwood.call('settings.save', {
        settings: { [`filter:${path}`]: [{ key: 'a', label: 'only red', sql: "id LIKE 'red%'" }] },
      }),
    dataset,
  );
  renameSync(dataset, at('moved'));
  await page.evaluate('dispatchEvent(new Event("focus"))');
  await catalogOf(page).getByRole('button', { name: 'Missing' }).click();
  await answerDialog(at('moved'));
  await button('Locate folder…').click();
  await page.getByText('only red').first().waitFor();
  const moved = ['<b>Colours 4 samples', attached[0], 'Vectors · model ! Stale'];
  await expectRows(...moved);
  await review('catalog');

  await command('remove from catalog');
  await expectRows();
  await app.close();
  const again = await openWindow(context, folder, [at('moved')]);
  await expect.poll(() => rowsOf(again.page)).toEqual(moved);
});

test("the first release's catalog opens with its tags and jobs, among 200 other items, and quitting a job asks", async (context) => {
  const folder = tempFolder();
  cpSync(join(packageRoot, 'fixtures/data/v1'), folder, { recursive: true });
  repoint(folder, PLACEHOLDER, folder);
  const db = openSqlite(join(folder, 'data/catalog.sqlite'));
  for (const [table, column] of [
    ['library', 'path'],
    ['library', 'data'],
    ['jobs', 'data'],
    ['tags', 'path'],
  ]) {
    db.prepare(`UPDATE ${table} SET ${column} = replace(${column}, ?, ?)`).run(PLACEHOLDER, folder);
  }
  db.close();
  const catalog = new Catalog(join(folder, 'data'));
  const [texts, images] = [join(folder, 'texts'), join(folder, 'images/feat_th0.2_max100_min2')];
  catalog.saveItem({ path: images, name: 'images', kind: 'image-db', title: 'Image DB', count: 3, sources: [] });
  for (let run = 0; run < 200; run++) {
    const path = join(folder, `run-${run}`, 'scores');
    catalog.saveItem({ path, name: 'scores', kind: 'evaluation', title: 'Scores', count: 1, sources: [] });
  }
  catalog.close();
  const { app, page, button, field, region, command, submit, review } = await openWindow(context, folder);

  await expect.poll(async () => new Set(await rowsOf(page)).size).toBe(202);
  await rowAt(page, images).press('End');
  await page.keyboard.press('Enter');
  await region('Tags').getByText('left out').waitFor();
  await page.getByText('Files and history').click();
  await region('Made by').getByText('captions.json').waitFor();
  await review('long-catalog');
  await catalogOf(page).getByRole('searchbox').fill('imag');
  for (const key of ['ArrowDown', 'Enter']) await page.keyboard.press(key);
  await region('Used by').getByRole('button', { name: 'texts' }).waitFor();
  expect(await rowsOf(page)).toEqual(['images 3 images']);

  await page.evaluate((path) => boxwood.call('jobs.submit', { operation: 'check', input: { paths: [path] } }), texts);
  await region('Jobs').getByText('Findings').waitFor();

  await command('write the sample');
  await field('Scenes').fill('200000');
  await submit();
  await region('Jobs').getByText('Drawing').waitFor();
  const asked = await app.evaluate(
    ({ dialog, BrowserWindow }) =>
      new Promise((resolve) => {
        const agree = dialog.showMessageBox;
        dialog.showMessageBox = async (_, { message, cancelId }) => {
          dialog.showMessageBox = agree;
          resolve(message);
          return { response: cancelId };
        };
        BrowserWindow.getAllWindows()[0].close();
      }),
  );
  expect(asked).toBe('Quit, and stop 1 unfinished job?');
  // A stopped engine cannot answer, as one in a long step does not.
  await button('Jobs').click();
  const engine = Number(await page.locator('[data-engine-pid]').getAttribute('data-engine-pid'));
  process.kill(engine, 'SIGSTOP');
  await region('Jobs').getByRole('button', { name: 'Cancel', exact: true }).click();
  await region('Jobs').getByText('Cancelling…').waitFor();
  process.kill(engine, 'SIGCONT');
  await region('Jobs').getByText('Cancelled').waitFor();
});

test('an empty tab fills in place, can be cancelled, and does not pull the user back', async (context) => {
  const { folder, at, dataset } = await colourWorkspace();
  const { page, button, region, review } = await openWindow(context, folder, [dataset]);
  const tab = (name) => page.getByRole('navigation', { name: 'Views' }).getByRole('button', { name });
  const ask = (name, args) => page.evaluate((both) => boxwood.call(...both), [name, args]);
  const long = await ask('jobs.submit', {
    operation: 'sample',
    input: { out: at('long'), count: 200_000, threads: 1 },
  });
  await tab('Clean').click();
  await button('Scan').click();
  await region('Scan').getByRole('button', { name: 'Cancel' }).click();
  await region('Scan').getByText('Cancelled').waitFor();
  await button('Scan').click();
  await tab('Samples').click();
  await tab('Clean').click();
  await region('Scan').getByText('Waiting for the job before it').waitFor();
  await review('filling');

  await tab('Samples').click();
  await ask('jobs.cancel', { id: long.value });
  await region('Jobs').getByText('Done').waitFor();
  expect(await tab('Samples').getAttribute('aria-current')).toBe('page');
  await tab('Clean').press('Enter');
  await button('Go to export').waitFor();
  expect(await page.evaluate('document.activeElement.innerText')).toBe('Clean');
});
