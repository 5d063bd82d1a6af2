import { join } from 'node:path';
import { expect, test } from 'vitest';
import { idsOf, makeDataset } from '../support/datasets.ts';
import { tempFolder } from '../support/files.ts';
import { blotches, jpegOf, writeFiles } from '../support/photos.ts';
import { openWindow } from './window.ts';

const COUNT = 300;

async function pets(folder) {
  const turned = blotches(9, 400, 200).withMetadata({ orientation: 6 }).jpeg().toBuffer();
  await writeFiles(join(folder, 'photos'), { 'turned.jpg': turned, '0.jpg': jpegOf(1), '1.jpg': jpegOf(2) });
  const samples = (writer) => {
    const container = writer.container('folder', join(folder, 'photos'));
    const photos = (...names) => names.map((name) => ({ name, container }));
    return Array.from({ length: COUNT }, (_, row) => ({
      id: `pet-${row}`,
      photos: [photos('turned.jpg'), photos('0.jpg', '1.jpg'), []][row] ?? photos(`${row % 2}.jpg`),
      texts: [`${row % 3 ? 'A black cat' : "The dog's <b>bone</b>"} number ${row}`],
      boxes: row === 0 ? [{ label: 'dog', x: 0, y: 0, width: 100, height: 100, photo: 0 }] : [],
      fields: { age: row % 10 === 9 ? null : row, split: row % 4 ? 'train' : 'test' },
    }));
  };
  return makeDataset(samples, { out: join(folder, 'pets') });
}

test('samples are searched, filtered by their fields, sorted, saved as a view and looked at closely', async (context) => {
  const folder = tempFolder();
  const dataset = await pets(folder);
  const { app, page, button, options, region, review } = await openWindow(context, folder, [dataset]);
  const tiles = options('Samples');
  const facet = (name) => region('Filters').getByRole('group', { name, exact: true });
  const choose = async (menu, name) => {
    await button(menu).click();
    await page.getByRole('menuitem', { name }).click();
  };
  const shows = async (where) => {
    const { length } = await idsOf(dataset, where);
    const text = () => page.locator('[data-sample-count]').innerText();
    await expect.poll(text, { timeout: 20_000 }).toMatch(new RegExp(`^${length} `));
  };

  await tiles.first().locator('img').waitFor();
  expect(await tiles.first().innerText()).toContain("The dog's <b>bone</b> number 0");
  await tiles.nth(1).getByText('2 photos').waitFor();

  // Each control counts under the other rules.
  await page.getByRole('searchbox', { name: 'Search the texts' }).pressSequentially('black ca');
  await shows("has_words('cat')");
  await facet('split').getByRole('checkbox', { name: 'test 50' }).check();
  await shows("has_words('cat') AND split = 'test'");
  await facet('split').getByRole('checkbox', { name: 'train 150' }).waitFor();
  await facet('age').getByRole('img').scrollIntoViewIfNeeded();
  const chart = await facet('age').getByRole('img').boundingBox();
  await page.mouse.move(chart.x + (chart.width * 10.5) / 30, chart.y + 10);
  await page.mouse.down();
  await page.mouse.move(chart.x + (chart.width * 19.5) / 30, chart.y + 10);
  await page.mouse.up();
  await button('Remove filter: age: 100 to 199').waitFor();
  const where = "has_words('cat') AND split = 'test' AND age BETWEEN 100 AND 199";
  await shows(where);

  await choose('Sort', 'age');
  await button('Lowest first').click();
  await tiles.first().getByText('number 196').waitFor();
  await review('samples-filtered');

  // A slip in SQL stays in its box.
  await button('SQL').click();
  await page.getByRole('textbox', { name: 'SQL' }).fill('aeg > 5');
  await page.keyboard.press('Enter');
  await facet('SQL').getByRole('alert').getByText('aeg').waitFor();
  await shows(where);

  await choose('View', 'Copy as command');
  await expect
    .poll(() => app.evaluate(({ clipboard }) => clipboard.readText()))
    .toMatch(/^boxwood dataset list .* --where .*"age" >= 100.* --sort 'age desc'$/);
  await choose('View', 'Save this view…');
  await page.getByLabel('Name', { exact: true }).fill('Older cats');
  await page.keyboard.press('Enter');
  await page.getByText('Saved the view').waitFor();
  await button('Clear filter').click();
  await shows(undefined);
  await choose('View', 'Older cats');
  await shows(where);
  expect(await page.getByRole('searchbox', { name: 'Search the texts' }).inputValue()).toBe('black ca');
  await button('Clear filter').click();
  await choose('Sort by age', 'own order');
  await tiles.first().getByText('number 0').waitFor();

  await tiles.nth(1).click();
  await tiles.nth(4).click({ modifiers: ['Shift'] });
  await tiles.nth(2).click({ modifiers: ['ControlOrMeta'] });
  await region('Selection').getByText('3 samples selected').waitFor();
  await tiles.first().click();
  await region('Selection').getByText('1 sample selected').waitFor();
  await region('Inspector').getByText('number 0').waitFor();

  // Turned a quarter clockwise, the stored top left is at the top right.
  await page.keyboard.press('Enter');
  const large = page.getByRole('dialog', { name: 'Large view' });
  const [photo, box] = [await large.locator('img').boundingBox(), await large.locator('[data-box=dog]').boundingBox()];
  const shares = [(box.x - photo.x) / photo.width, (box.y - photo.y) / photo.height, box.height / photo.height];
  expect(shares).toEqual([0.5, 0, 0.25].map((share) => expect.closeTo(share, 1.5)));
  await review('samples-large');
  await page.keyboard.press('+');
  await expect.poll(async () => (await large.locator('img').boundingBox()).height).toBeCloseTo(photo.height * 1.5, 0);
  await page.keyboard.press('b');
  await large.locator('[data-box]').waitFor({ state: 'detached' });

  await page.keyboard.press('ArrowRight');
  await large.getByRole('button', { name: 'Photo 2 of 2' }).waitFor();
  await page.keyboard.press('x');
  await large.getByText('left out').waitFor();
  await page.keyboard.press('ArrowRight');
  await large.getByText('This sample has no photo').waitFor();
  await page.keyboard.press('t');
  await page.getByLabel('New tag').fill('bare');
  await page.keyboard.press('Enter');
  await large.getByText('bare').waitFor();
  expect([await idsOf(dataset, "has_tag('left out')"), await idsOf(dataset, "has_tag('bare')")]).toEqual([
    ['pet-1'],
    ['pet-2'],
  ]);
  await page.keyboard.press('Escape');
  await tiles.nth(2).getByText('bare').waitFor();

  await page.keyboard.press('End');
  await region('Inspector')
    .getByText(`number ${COUNT - 1}`)
    .waitFor();
  await page.keyboard.press('Escape');
  await facet('Tags').scrollIntoViewIfNeeded();
  await facet('Tags').getByRole('checkbox', { name: 'left out 1' }).check();
  await facet('Tags').getByRole('combobox').selectOption('Hide these');
  await shows("NOT has_tag('left out')");
});

test('a key acts on the sample under the cursor, though its tile has not arrived', async (context) => {
  const folder = tempFolder();
  const sample = (_, row) => ({ id: `${row}`, photos: [], texts: [`number ${row}`] });
  const dataset = await makeDataset(() => Array.from({ length: 1000 }, sample), { out: join(folder, 'texts') });
  const { page, options, region, lagging } = await openWindow(context, folder, [dataset]);
  const pressQuickly = (...keys) =>
    lagging(async () => {
      for (const key of keys) await page.keyboard.press(key);
    });
  const leftOut = () => expect.poll(() => idsOf(dataset, "has_tag('left out')"));
  await options('Samples').first().getByText('number 0').click();
  await region('Selection').getByText('1 sample selected').waitFor();

  // Each end of the list is dropped while the other is in sight.
  await pressQuickly('End', 'x');
  await leftOut().toEqual(['999']);
  await pressQuickly('Home', 'ArrowRight', 'Shift+ArrowRight', 'x');
  await leftOut().toEqual(['1', '2', '999']);
  await pressQuickly('End', 'ArrowLeft', 'Enter', 'ArrowLeft', 'x');
  await leftOut().toEqual(['1', '2', '997', '999']);
});
