import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Random } from '../../core/base/random.ts';
import { runOperation } from '../../core/operations/run.ts';
import { drawScene } from '../../core/tools/sample/draw.ts';
import { composeScene } from '../../core/tools/sample/scene.ts';
import { tempFolder } from '../support/files.ts';
import { floats, ints, numbered, texts, writeRecords } from '../support/records.ts';
import { openWindow } from './window.ts';

test('the records view shows gaps, statistics, photos and the balance of a label', async (context) => {
  const folder = tempFolder();
  const photos = numbered(8, (i) => drawScene(composeScene(new Random(i))));
  const record = (i) => ({
    caption: texts(`<b>scene</b> ${i}`),
    clicked: ints(Number(i % 10 === 0)),
    jpg: [photos[i % 8]],
    score: floats(i / 4),
  });
  for (const [index, hour] of ['02/28/22', '02/28/23', '03/01/02', '03/01/03'].entries()) {
    writeRecords(join(folder, 'logs/2023', hour, 'part.gz'), numbered(10 * (index + 1), record, 100 * index));
  }
  const { page, region, options, button, submit, review } = await openWindow(context, folder, [join(folder, 'logs')]);
  const textOf = (locator) => expect.poll(() => locator.innerText());

  await textOf(region('Timeline')).toContain('2 hours missing: 2023/03/01/00, 2023/03/01/01');
  await textOf(page.getByRole('row', { name: /^clicked/ })).toContain('0 (90.0%), 1 (10.0%)');
  await review('records-features');

  await page.getByLabel('Part shown').selectOption('2023/03/01/02');
  await page.getByRole('radio', { name: 'Records' }).check();
  await options('Records').filter({ hasText: '<b>scene</b> 201' }).click();
  await textOf(region('Inspector')).toContain('50.25');
  const cornerPixel = () =>
    region('Inspector')
      .locator('canvas')
      .evaluate((canvas) => canvas.width && canvas.getContext('2d').getImageData(0, 0, 1, 1).data[3]);
  await expect.poll(cornerPixel).toBe(255);
  await review('records-browser');

  await page.getByLabel('Part shown').selectOption('');
  await page.getByRole('radio', { name: 'Labels' }).check();
  await page.getByRole('slider', { name: 'Keep negatives' }).fill('0.2');
  await textOf(page.getByRole('list', { name: 'Balance of clicked' })).toMatch(
    /10 positive \(10.0%\), 90 negative.*10 positive \(35.7%\), 18 negative/s,
  );
  await review('records-labels');
  await button('Make these batches…').click();
  await page.getByLabel('Batch size').fill('4');
  await submit();
  await textOf(region('Label clicked')).toMatch(/Before.*90 negative.*After, weighted/s);
  await review('records-batches');
});

test('the partition view shows sizes and cut edges, and draws a neighbourhood that can be walked', async (context) => {
  const folder = tempFolder();
  const sample = await runOperation('sample', { out: join(folder, 'sample'), count: 40, threads: 1 });
  await runOperation('run', { recipe: sample.recipe, threads: 1 });
  const [source, text, index] = ['shapes', 'captions.db', 'index'].map((name) => join(sample.folder, 'built', name));
  const made = await runOperation('partition', {
    source,
    text,
    index,
    neighbours: 4,
    parts: 4,
    by: 'cluster',
    out: join(folder, 'parts'),
  });
  const { page, region, review } = await openWindow(context, folder, [made.path]);
  const marks = page.getByRole('group', { name: 'Neighbourhood' }).getByRole('button');
  const sampled = async (nodes) =>
    (await runOperation('neighbourhood', { partitions: made.path, nodes, fanout: [5, 3] })).nodes.flatMap(
      ({ members }) => members,
    );

  await expect
    .poll(() => region('Captions in each part').getByRole('listitem').allInnerTexts())
    .toEqual(Array(4).fill(expect.stringMatching(/50$/)));
  expect(await region('Inspector').innerText()).toContain(`image near image: 160, of which ${made.cutEdges} cut`);
  await expect.poll(() => marks.count()).toBe((await sampled([])).length);
  await review('partitions');

  await page.getByRole('button', { name: /^caption 3, part/ }).click();
  await expect.poll(() => marks.count()).toBe((await sampled(['3'])).length);
  await page.getByLabel('Node', { exact: true }).fill('nowhere');
  await page.keyboard.press('Enter');
  await page.getByText('no such node').waitFor();
});
