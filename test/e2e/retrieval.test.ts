import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Random } from '../../core/base/random.ts';
import { meanOfRows } from '../../core/compute/vectors/maths.ts';
import { ImageDb } from '../../core/data/images/image-db.ts';
import { TextDb } from '../../core/data/text/text-db.ts';
import { toFloat32 } from '../../core/formats/arrays/array-values.ts';
import { encodeNpy } from '../../core/formats/arrays/npy.ts';
import { runOperation } from '../../core/operations/run.ts';
import { readMap } from '../../core/tools/maps/vector-map.ts';
import { pairPage, queryPage } from '../../core/tools/retrieval/results.ts';
import { floats } from '../support/features.ts';
import { tempFolder } from '../support/files.ts';
import { openWindow } from './window.ts';

/** Each caption gets its image's vector, blurred. The first one's noise is the sample's own direction for circles, so it fails badly. */
function writeCaptionVectors(path, images, text) {
  using imageDb = new ImageDb(images);
  using textDb = new TextDb(text);
  const random = new Random(0);
  const rows = textDb.ids.flatMap((id) =>
    [...toFloat32(meanOfRows(imageDb.read(textDb.imagesOf(id)[0]).get('features')))].map(
      (value) => value + 2 * random.normal(),
    ),
  );
  writeFileSync(path, encodeNpy(floats([textDb.count, 2048], rows)));
}

test('an evaluation is browsed from its worst failure, duplicates in pairs, and a map by click and lasso', async (context) => {
  const folder = tempFolder();
  const sample = await runOperation('sample', { out: join(folder, 'sample'), count: 120 });
  const [{ path: images }, { path: text }, , { path: index }] = (await runOperation('run', { recipe: sample.recipe }))
    .steps;
  const [textVectors, scores, twins] = ['captions.npy', 'scores', 'twins'].map((name) => join(folder, name));
  writeCaptionVectors(textVectors, images, text);
  await runOperation('retrieval eval', { text, textVectors, imageVectors: images, metric: 'cosine', out: scores });
  await runOperation('retrieval duplicates', { source: images, threshold: 0.93, out: twins });
  const { page, region, options, button, heading, command, submit, review } = await openWindow(context, folder, [
    scores,
    twins,
    images,
    text,
    index,
  ]);
  const textOf = (locator) => expect.poll(() => locator.innerText());
  const open = (name) => page.getByRole('navigation').getByText(name, { exact: true }).first().click();

  const [worst] = queryPage(scores, 'textToImage', { offset: 0, limit: 1 }).rows;
  expect(worst.rank).toBeGreaterThan(4);
  await textOf(options('Queries').first()).toContain(`✓ ${worst.rank}`);
  await textOf(page.getByRole('table', { name: 'Recall' })).toMatch(/Queries\s+600\s+120/);
  await options('Queries').first().click();
  await region(`✓ True match, rank ${worst.rank}`).getByTitle(worst.targets[0]).first().waitFor();
  await region('Selection').getByText('1 text selected').waitFor();
  await review('evaluation');
  await page.getByRole('radio', { name: 'Image to text' }).check();
  await page.getByRole('radio', { name: 'Best first' }).check();
  await textOf(options('Queries').first()).toMatch(/^Query\s+\w.+✓ 1\s/s);
  await review('evaluation-texts');

  await open('twins');
  const [closest] = pairPage(twins, { offset: 0, limit: 1 }).rows;
  await options('Pairs').first().click();
  await region('Right').getByTitle(closest.b).first().waitFor();
  await region('Selection').getByText('1 image selected').waitFor();
  await page.keyboard.press('x');
  await textOf(options('Pairs').first()).toContain('left out');
  await review('duplicates');
  await button('Show in their DB').click();
  await textOf(region('Shown records')).toContain('1 of 120');
  await textOf(options('Images').first()).toContain('left out');

  await open('index');
  await heading('index').waitFor();
  await command('Draw a map');
  await submit();
  const plot = page.getByRole('application', { name: 'Map of 120 points' });
  const { x, y, width, height } = await plot.boundingBox();
  const { ids, positions, neighbours } = readMap(join(folder, 'out/map'));
  await page.mouse.click(
    x + width / 2 + positions[0] * (width / 2 - 24),
    y + height / 2 + positions[1] * (height / 2 - 44),
  );
  const nearest = () =>
    options('Nearest vectors')
      .locator('.tile')
      .evaluateAll((tiles) => tiles.slice(0, 4).map(({ title }) => title.split('\n').at(-1)));
  await expect.poll(nearest).toEqual([0, ...neighbours.subarray(0, 3)].map((point) => ids[point]));
  await review('map');
  await page.keyboard.press('s');
  await options('Hits').first().waitFor();
  expect(await page.getByRole('search').getByLabel('Id').inputValue()).toBe(ids[0]);
  await open('map');
  await plot.waitFor();

  await page.mouse.move(x + 12, y + 2);
  await page.mouse.down();
  for (const [right, down] of [
    [width / 2, 2],
    [width / 2, height - 2],
    [12, height - 2],
  ])
    await page.mouse.move(x + right, y + down);
  await page.mouse.up();
  const onTheLeft = ids.filter((_, point) => positions[2 * point] < 0).length;
  await region('Selection').getByText(`${onTheLeft} images selected`).waitFor();
  await review('map-lasso');
  await button('Show in their DB').click();
  await textOf(region('Shown records')).toContain(`${onTheLeft} of 120`);
});
