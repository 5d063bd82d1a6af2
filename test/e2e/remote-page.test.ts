import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { LARGEST_UPLOAD_BYTES } from '../../core/workbench/folder-entries.ts';
import { encodePng } from '../../core/formats/photos/png.ts';
import { runOperation } from '../../core/operations/run.ts';
import { ensureTransformers } from '../../core/setup/transformers.js';
import { tempFolder } from '../support/files.ts';
import { writeTinyClip } from '../support/tiny-clip.ts';
import { openBrowser } from './browser.ts';
import { expectHits } from './hits.ts';

const painted = (colour) => Buffer.from(encodePng(4, 4, Uint8Array.from(Array(16).fill(colour).flat())));

test("a browser picks the server's files, sends a query photo, downloads results and goes back", async (context) => {
  const folder = tempFolder();
  const at = (name) => join(folder, 'my project', name);
  ensureTransformers();
  mkdirSync(at('photos'), { recursive: true });
  writeFileSync(at('photos/red.png'), painted([250, 40, 9]));
  writeFileSync(at('photos/green.png'), painted([9, 250, 40]));
  writeFileSync(at('captions.csv'), 'image,caption\nelsewhere.jpg,a red square\n');
  await runOperation('vectors embed', { source: at('photos'), model: writeTinyClip(at('model')), out: at('store') });
  await runOperation('index build', { sources: [at('store')], out: at('colours'), metric: 'cosine' });
  const { page, button, heading, options, more, review } = await openBrowser(context, folder);
  const path = page.getByRole('combobox', { name: 'Path' });
  const menu = (name, item) =>
    button(name)
      .click()
      .then(() => page.getByRole('menu').getByText(item).click());
  const downloaded = async (start) => {
    const [download] = await Promise.all([page.waitForEvent('download'), start()]);
    return [download.suggestedFilename(), readFileSync(await download.path(), 'utf8')];
  };

  await button('Open…').click();
  await options('Files').first().waitFor();
  await page.keyboard.type('my');
  await page.keyboard.press('Tab');
  await expect.poll(() => path.inputValue()).toBe('~/my project/');
  await options('Files').getByText('photos').waitFor();
  await review('picker');
  await page.keyboard.type('capt\n');
  await heading('captions.csv').waitFor();
  expect(await downloaded(() => more('Download'))).toEqual(['captions.csv', readFileSync(at('captions.csv'), 'utf8')]);

  await menu('File menu', 'Open folder…');
  await path.fill(at('colours'));
  await button('Choose “colours”').click();
  const send = (name, buffer) => page.locator('[type=file]').setInputFiles({ name, mimeType: 'image/png', buffer });
  await send('mine.png', painted([0, 200, 0]));
  await expectHits(page, ['green.png', 'red.png']);
  await send('other.png', painted([200, 0, 0]));
  await expectHits(page, ['red.png', 'green.png']);
  await send('huge.png', Buffer.alloc(LARGEST_UPLOAD_BYTES + 1));
  await page.getByRole('alert').getByText('a query photo may take 32.0 MiB').waitFor();
  expect(readdirSync(join(folder, 'data/uploads'))).toHaveLength(2);
  const [name, text] = await downloaded(() => menu('Hits', 'Save hits…'));
  expect([name, JSON.parse(text).hits.map(({ id }) => id)]).toEqual(['hits.json', ['red.png', 'green.png']]);

  await page.goBack();
  await expectHits(page, ['green.png', 'red.png']);
  await page.reload();
  await expectHits(page, ['green.png', 'red.png']);
  await page.evaluate('history.go(-2)');
  await heading('captions.csv').waitFor();
  await button('Forward').click();
  await heading('colours').waitFor();

  await menu('View menu', 'Use the dark theme');
  expect(await page.evaluate('getComputedStyle(document.body).backgroundColor')).toBe('rgb(21, 23, 26)');
});
