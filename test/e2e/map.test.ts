import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { readMap } from '../../core/tools/maps/vector-map.ts';
import { colourPng, workspace } from '../support/colour-dataset.ts';
import { idsOf } from '../support/datasets.ts';
import { writeTinyClip } from '../support/tiny-clip.ts';
import { topicText, topicVectors } from '../support/topics.ts';
import { openWindow } from './window.ts';

/** Returns the points that it went round. */
async function lassoLeftHalf(page, map) {
  const { x, y, width, height } = await page.getByRole('application').boundingBox();
  await page.mouse.move(x + 12, y + 2);
  await page.mouse.down();
  for (const [right, down] of [
    [width / 2, 2],
    [width / 2, height - 2],
    [12, height - 2],
  ])
    await page.mouse.move(x + right, y + down);
  await page.mouse.up();
  const { ids, positions } = readMap(map);
  return ids.filter((_, point) => positions[2 * point] < 0);
}

async function tagSelection(page, tag) {
  await page.keyboard.press('t');
  await page.getByRole('dialog').locator('input').first().fill(tag);
  await page.keyboard.press('Enter');
}

test("a dataset's map is drawn in one click, can be read, and shares the filter, selection and tags", async (context) => {
  const { folder, at, run, store } = workspace();
  const rows = Array.from({ length: 160 }, (_, row) => ({
    id: `s${row}`,
    caption: topicText(row % 4, row),
    image: `${row % 4}.png`,
    size: row,
  }));
  for (const topic of [0, 1, 2, 3]) writeFileSync(at(`${topic}.png`), colourPng([80 * topic, 120, 200], 16));
  writeFileSync(at('topics.jsonl'), rows.map((row) => JSON.stringify(row)).join('\n'));
  const { path: dataset } = await run('dataset create', {
    sources: [at('topics.jsonl')],
    photos: folder,
    out: at('topics'),
  });
  const samples = await idsOf(dataset);
  const vectors = await store('vectors', topicVectors(samples.map((id, row) => [id, row % 4])));
  await run('dataset attach', { dataset, paths: [vectors], of: 'texts' });
  const { page, button, region, options, review } = await openWindow(context, folder, [dataset]);
  const textOf = (locator) => expect.poll(() => locator.innerText(), { timeout: 20_000 });
  const [tab, legend, plot] = [
    (name) => page.getByRole('navigation', { name: 'Views' }).getByRole('button', { name }),
    page.getByRole('group', { name: 'Legend' }),
    page.getByRole('application'),
  ];

  await tab('Map').click();
  await page.getByText('drawn from the vectors that the dataset has').waitFor();
  await review('map-empty');
  await button('Draw a map').click();
  await page.getByRole('list', { name: 'Clusters in sight' }).getByText('guitar, plays').first().waitFor();
  const map = (await run('inspect', { path: dataset })).attachments.find(({ kind }) => kind === 'map').path;
  const [{ x, y, width, height }, { ids, positions }] = [await plot.boundingBox(), readMap(map)];
  await page.mouse.move(
    x + width / 2 + positions[0] * (width / 2 - 24),
    y + height / 2 + positions[1] * (height / 2 - 44),
  );
  await textOf(page.getByRole('tooltip')).toContain('The dog runs');
  await page.getByRole('tooltip').locator('img').waitFor();
  await review('map');

  const left = await lassoLeftHalf(page, map);
  await textOf(region('Selection')).toContain(`${left.length} samples selected`);
  expect(await options('Selected on the map').first().getAttribute('aria-setsize')).toBe(String(left.length));
  await tagSelection(page, 'west');
  await textOf(legend).toMatch(new RegExp(`west\\s+${left.length}\\s+No tag\\s+${ids.length - left.length}`));
  expect((await idsOf(dataset, "has_tag('west')")).sort()).toEqual(left.toSorted());
  await review('map-lasso');
  await tab('Samples').click();
  await textOf(region('Selection')).toContain(`${left.length} samples selected`);
  await tab('Map').click();
  await options('Selected on the map').first().waitFor();
  await button('Clear').click();

  await page.getByRole('combobox', { name: 'Colour by' }).selectOption('size');
  await legend.getByRole('button', { name: '0 to 19 20', exact: true }).click();
  await textOf(region('Selection')).toContain('20 samples selected');
  await button('Clear').click();
  await page.getByLabel('Search the map').fill('wave');
  await button('Select 40 matches').waitFor();

  await page.evaluate(
    (path) =>
      window.boxwood.call('settings.save', {
        settings: { [`filter:${path}`]: [{ key: 'sql', label: 'small', sql: 'size < 40' }] },
      }),
    dataset,
  );
  await page.reload();
  await page.getByRole('navigation', { name: 'Views' }).getByRole('button', { name: 'Map' }).click();
  await page.getByText('The filter keeps 40 of 160').waitFor();
  await page.getByLabel('Search the map').fill('wave');
  await button('Select 10 matches').waitFor();
  await review('map-filter');
  await plot.press('a');
  await textOf(region('Selection')).toContain('40 samples selected');
});

test('a map of an annotation file shows its captions, and its tags go to the text DB of that file', async (context) => {
  const { folder, at, run } = workspace();
  const colours = ['red', 'green', 'blue'];
  const rows = Array.from({ length: 30 }, (_, row) => ({
    id: `c${row}`,
    caption: colours[row % 3],
    image: `${row}.jpg`,
  }));
  writeFileSync(at('captions.jsonl'), rows.map((row) => JSON.stringify(row)).join('\n'));
  writeFileSync(at('vocab.txt'), ['[PAD]', '[UNK]', '[CLS]', '[SEP]', '[MASK]', ...colours].join('\n'));
  await run('vectors embed', { source: at('captions.jsonl'), model: writeTinyClip(at('model')), out: at('store') });
  await run('index build', { sources: [at('store')], out: at('index') });
  await run('map', { source: at('index'), out: at('map') });
  await run('text build', { files: [at('captions.jsonl')], tokenizer: at('vocab.txt'), out: at('captions.db') });
  const { page, button, region, options } = await openWindow(context, folder, [at('map'), at('captions.db')]);

  await page.getByRole('group', { name: 'Legend' }).getByRole('button').first().waitFor();
  const left = await lassoLeftHalf(page, at('map'));
  await expect
    .poll(() => options('Selected on the map').first().innerText())
    .toBe(rows.find(({ id }) => id === left[0]).caption);
  await region('Selection').getByText(`${left.length} texts selected`).waitFor();
  await button('Leave out of exports').waitFor();
  await tagSelection(page, 'west');
  await page
    .getByRole('group', { name: 'Legend' })
    .getByRole('button', { name: `west ${left.length}` })
    .waitFor();
  const [tag] = await page.evaluate(
    async (path) => (await window.boxwood.call('tags.list', { path })).value,
    at('captions.db'),
  );
  expect([tag.tag, tag.ids.sort()]).toEqual(['west', left.toSorted()]);
  await button('Show in their DB').click();
  await region('Shown records').getByText(`${left.length} of 30`).waitFor();
});
