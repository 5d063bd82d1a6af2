import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { extractionWorkspace } from '../support/extraction.ts';
import { rectangles, writeFiles } from '../support/photos.ts';
import { drop, openWindow } from './window.ts';

const RED_CORNER = [{ x: 0, y: 0, width: 300, height: 200, colour: [255, 0, 0, 255] }];

/** Of the first tile: its photo's shape, and how red that is in each quarter. */
function shownPhoto(image) {
  const context = new OffscreenCanvas(8, 8).getContext('2d');
  context.drawImage(image, 0, 0, 8, 8);
  const isRed = ([x, y]) => context.getImageData(x, y, 1, 1).data[0] > 200;
  const quarters = [
    [1, 1],
    [6, 1],
    [1, 6],
    [6, 6],
  ];
  return { isTall: image.naturalHeight > image.naturalWidth, red: quarters.findIndex(isRed) };
}

test("a dataset's page leads to extraction, and boxes lie on the upright photo, in a shard or a folder", async (context) => {
  const { folder, at, run, model, photos, extract } = await extractionWorkspace();
  const turned = rectangles(RED_CORNER, { side: 600, background: [0, 0, 90, 255] })
    .extract({ left: 0, top: 0, width: 600, height: 400 })
    .withMetadata({ orientation: 6 });
  await writeFiles(photos, { 'turned.jpg': turned.jpeg().toBuffer(), 'turned.txt': 'a red corner' });
  writeFileSync(at('model/objects_vocab.txt'), 'reddish\ngreenish\nbluish\n');
  await run('dataset create', { sources: [photos], out: at('loose') });
  await run('dataset export', { dataset: at('loose'), format: 'webdataset', out: at('shards') });
  await run('dataset create', { sources: [at('shards')], out: at('corners') });
  const ofFolder = await extract();
  const { page, field, options, region, submit, review } = await openWindow(context, folder, [at('corners')]);

  async function expectUpright() {
    const tile = options('Images').first();
    await tile.locator('img').waitFor();
    await expect.poll(() => tile.locator('img').evaluate(shownPhoto)).toEqual({ isTall: true, red: 1 });
    await tile.click();
    await region('Inspector')
      .getByRole('option', { name: /reddish/ })
      .first()
      .waitFor();
  }

  await options('Samples').first().waitFor();
  await review('extract-dataset');
  await field('More').first().click();
  await page.getByRole('menuitem', { name: 'Extract regions' }).click();
  await expect.poll(() => field('Output folder').inputValue()).toBe(join(folder, 'out/img_db/corners'));
  await review('extract-form');
  await page.getByText('More options').click();
  await review('extract-options');
  await field('Detector').fill(model);
  await submit();
  await expectUpright();
  await review('extracted');

  await drop(page, ofFolder.path);
  await page.getByRole('heading', { level: 1, name: 'db' }).waitFor();
  await expectUpright();
});
