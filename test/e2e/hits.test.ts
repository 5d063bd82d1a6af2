import { mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { DEFAULT_DETECTOR } from '../../core/compute/detectors/detector.ts';
import { runOperation } from '../../core/operations/run.ts';
import { cacheFolder } from '../../core/setup/places.js';
import { ensureTransformers } from '../../core/setup/transformers.js';
import { colourWorkspace } from '../support/colour-dataset.ts';
import { tempFolder } from '../support/files.ts';
import { rectangles } from '../support/photos.ts';
import { realData } from '../support/prerequisites.ts';
import { writeTinyDetr } from '../support/tiny-detectors.ts';
import { clusteredMatrix, writeNpy } from '../support/vectors.ts';
import { copiedCommand, expectHits, hitsIn } from './hits.ts';
import { drop, openWindow } from './window.ts';

const SOON = { timeout: 30_000 };
const focused = (page) => page.evaluate(() => document.activeElement.ariaLabel);

/** The usual cache, but with a tiny DETR under the default detector's name. */
function cacheWithTinyDetr(home) {
  const model = join(home, 'boxwood/models', DEFAULT_DETECTOR);
  mkdirSync(model, { recursive: true });
  writeTinyDetr(model);
  for (const name of readdirSync(cacheFolder()).filter((each) => each !== 'models')) {
    symlinkSync(join(cacheFolder(), name), join(home, 'boxwood', name));
  }
  return { XDG_CACHE_HOME: home };
}

test('a new user gets from dropped photos to region hits in three clicks', { timeout: 400_000 }, async (context) => {
  const [source, folder] = [realData(context, 'coco-val2017-tiny'), tempFolder()];
  ensureTransformers();
  const environment = process.env.BOXWOOD_REAL_DETECTOR ? {} : cacheWithTinyDetr(join(folder, 'cache'));
  const ui = await openWindow(context, folder, [], environment);
  const { app, page, button, field, options, region, review } = ui;
  const tab = (name) => page.getByRole('navigation', { name: 'Views' }).getByRole('button', { name }).click();
  await page.evaluate(() => addEventListener('click', () => (window.clicks = (window.clicks ?? 0) + 1), true));

  await drop(page, source);
  await options('Samples').first().waitFor();
  await tab('Search');
  await page.getByRole('radio', { name: 'Similar regions', checked: true }).waitFor();
  await review('search-unfilled');
  await button('Set up search').click();
  await options('Start from').nth(3).click({ timeout: 300_000 });
  await review('search-starts');
  const id = await options('Start from').nth(3).locator('[data-hit]').getAttribute('data-hit');
  await page.keyboard.press('s');
  await hitsIn(page).first().locator('[data-crop] img').waitFor();
  expect(await page.evaluate('clicks')).toBe(3);
  expect(await focused(page)).toBe('Hits');

  const index = join(folder, 'out/indexes/coco-val2017-tiny-regions');
  const searched = async (input) => (await runOperation('index search', { index, id, k: 24, ...input })).results[0];
  const others = await searched({ skipOwn: true });
  expect(others.filter((hit) => !hit.id.startsWith(id.split('#')[0]))).toHaveLength(24);
  await expectHits(
    page,
    others.map((hit) => hit.id),
  );
  await page.getByText(/cosine, higher is closer.*model-labelled/).waitFor();
  expect(await field('Text').count()).toBe(0);

  await hitsIn(page).nth(1).click();
  await hitsIn(page).nth(1).locator('[data-box]').waitFor();
  await region('Hit').getByText('Hit 2').waitFor();
  await region('Inspector').getByText(others[1].texts[0].trim()).waitFor();
  await region('Inspector')
    .getByText(/[a-z] \(model-labelled\)/)
    .waitFor();
  await review('region-hits');
  await page.keyboard.press('Enter');
  await page.keyboard.press('ArrowRight');
  await page.getByRole('dialog').getByText('Hit 3').waitFor();
  await review('region-hits-large');
  await page.keyboard.press('Escape');
  await field('Other photos only').uncheck();
  await expectHits(
    page,
    (await searched({ k: 25 })).map((hit) => hit.id).filter((each) => each !== id),
  );

  await drop(page, join(source, 'images/000000025560.jpg'));
  await region('Query').locator('[data-query-box]').waitFor();
  await hitsIn(page).first().click();
  await review('region-hits-photo');
  await app.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].setSize(900, 560));
  await tab('Regions');
  await options('Images').nth(1).click();
  await options('Boxes').nth(2).click();
  await page.keyboard.press('s');
  await expect.poll(() => field('Id').inputValue(), SOON).toMatch(/#2$/);
  await hitsIn(page).first().click();
  await review('region-hits-small');
});

test("hits share their dataset's filter, selection and tags, and a box on a photo is a query", async (context) => {
  ensureTransformers();
  const { folder, at, run, dataset, model } = await colourWorkspace();
  await run('vectors embed', { source: dataset, model, out: at('store') });
  const halves = rectangles([{ x: 0, y: 0, width: 300, height: 400, colour: [0, 0, 250, 255] }], {
    background: [0, 250, 0, 255],
  });
  await halves.png().toFile(at('halves.png'));
  await run('index build', { sources: [writeNpy(at('bare.npy'), clusteredMatrix(3, 8, 1))], out: at('bare') });
  writeFileSync(at('names.txt'), 'ash\nelm\noak\n');
  await run('vectors name', { vectors: at('bare/index.faiss'), names: at('names.txt'), out: at('trees') });
  const ui = await openWindow(context, folder, [dataset, at('trees')]);
  const { page, button, field, options, region, review } = ui;
  const tab = (name) => page.getByRole('navigation', { name: 'Views' }).getByRole('button', { name }).click();
  const [blue, green, red, wrong] = (await run('dataset list', { dataset })).samples.map(({ id }) => id);

  // The question waits for the index, which is built from the vectors that are there.
  await options('Samples').nth(2).click();
  await page.keyboard.press('s');
  await page.getByRole('radio', { name: /Similar photos.*already/, checked: true }).waitFor();
  await button('Set up search').click();
  await expectHits(page, [wrong, blue, green]);
  expect(await focused(page)).toBe('Hits');
  expect(await field('Compare with').count()).toBe(0);

  await hitsIn(page).first().click();
  await hitsIn(page)
    .nth(2)
    .click({ modifiers: ['ControlOrMeta'] });
  await region('Selection').getByText('2 samples selected').waitFor();
  await page.keyboard.press('t');
  await page.getByLabel('New tag').fill('alike');
  await page.keyboard.press('Enter');
  await hitsIn(page).first().getByText('alike').waitFor();
  const tagged = await run('dataset list', { dataset, where: "has_tag('alike')" });
  expect(tagged.samples.map(({ id }) => id)).toEqual([green, wrong]);

  await drop(page, at('halves.png'));
  await expectHits(page, [blue, green, red, wrong]);
  const { x, y, width, height } = await region('Query').getByRole('img').boundingBox();
  await page.mouse.move(x + width * 0.8, y + height * 0.1);
  await page.mouse.down();
  await page.mouse.move(x + width * 1.2, y + height * 0.6);
  await page.mouse.up();
  await expect.poll(() => region('Hit').innerText(), SOON).toContain('green');
  const box = await region('Query').locator('[data-query-box]').boundingBox();
  expect((box.x - x) / width).toBeCloseTo(0.8, 1);
  await review('hits-box');

  await tab('Samples');
  await page.getByRole('main').getByRole('searchbox').first().fill('blue');
  await page.keyboard.press('Enter');
  await expect.poll(() => options('Samples').count(), SOON).toBe(2);
  await tab('Search');
  await expect.poll(() => hitsIn(page).count(), SOON).toBe(2);
  expect(await copiedCommand(ui)).toMatch(/--image \S+halves.png --box 0\.\d+,0\.\d+,1,0\.\d+ -k 24 --where .*blue/);
  await button('Add a search…').click();
  await review('search-add');
  await page.keyboard.press('Escape');

  await ui.command('trees');
  await tab('Search');
  await field('Id').fill('elm');
  await field('Id').press('Enter');
  await expect.poll(async () => (await hitsIn(page).allInnerTexts()).join()).toMatch(/ash[^]*oak|oak[^]*ash/);
  await region('Query').getByText('elm').first().waitFor();
  await review('hits-named');
});
