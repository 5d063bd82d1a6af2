import { expect, test } from 'vitest';
import { runOperation } from '../../core/operations/run.ts';
import { tempFolder } from '../support/files.ts';
import { cocoCaptions, textBuildInput } from '../support/texts.ts';
import { openWindow } from './window.ts';

const ODD = `<script>x</script> "a" $(b) 猫`;

test('texts are searched, brushed by length, limited, and shown as tokens', async (context) => {
  const folder = tempFolder();
  const annotations = cocoCaptions({ images: 600, perImage: 5 });
  annotations.annotations[2].caption = ODD;
  const { path } = await runOperation('text build', textBuildInput(folder, annotations));
  const { page, button, field, options, region, review } = await openWindow(context, folder, [path]);
  const count = () => page.locator('[data-count]').innerText();
  const texts = () => options('Texts').locator('[data-text]').allInnerTexts();
  const plain = annotations.annotations.filter(({ caption }) => caption !== ODD);
  const lengthOf = ({ id }) => 4 + (id % 7);
  await expect.poll(texts).toContain(ODD);
  expect((await texts()).length).toBeLessThan(40);

  await field('Search the texts').fill('DOG under');
  const found = plain.filter(({ caption }) => caption.includes('dog') && caption.includes('under'));
  await expect.poll(count).toBe(`${found.length} of 3,000 texts`);
  expect(await options('Texts').first().locator('mark').allInnerTexts()).toEqual(found[0].caption.match(/dog|under/g));
  await button('Lengths').click();
  await page.locator('[data-from="8"]').hover();
  await page.mouse.down();
  await page.locator('[data-from="9"]').hover();
  await page.mouse.up();
  const brushed = found.filter((text) => [8, 9].includes(lengthOf(text)));
  await expect.poll(count).toBe(`${brushed.length} of 3,000 texts`);
  await expect.poll(async () => (await texts()).slice(0, 5)).toEqual(brushed.slice(0, 5).map(({ caption }) => caption));
  await review('texts-filtered');
  await button('Remove filter: 8 to 9 tokens').click();
  await expect.poll(count).toBe(`${found.length} of 3,000 texts`);
  await field('Search the texts').fill('');

  await field('Length limit, typed').fill('9');
  await page.keyboard.press('Enter');
  const dropped = plain.filter((text) => lengthOf(text) > 9).length + 1;
  await page.getByText(`drops ${dropped} texts (${(dropped / 30).toFixed(1)}%)`).waitFor();
  await button('Show them').click();
  await expect.poll(count).toBe(`${dropped} of 3,000 texts`);

  await page.getByRole('checkbox', { name: 'With unknown tokens' }).check();
  await expect.poll(count).toBe('1 of 3,000 texts');
  await button('Display').click();
  await page.getByRole('radio', { name: 'Tokens' }).check();
  await page.keyboard.press('Escape');
  await options('Texts').click();
  await region('Inspector').getByRole('heading', { name: ODD }).waitFor();
  const { record } = await runOperation('inspect', { path, key: '3' });
  const ids = (chips) => chips.evaluateAll((all) => all.map(({ dataset }) => Number(dataset.token)));
  expect(await ids(region('Inspector').locator('[data-token]'))).toEqual(record.input_ids);
  expect(await ids(options('Texts').getByTitle('Unknown token'))).toEqual(record.input_ids.filter((id) => id === 1));
  await review('texts-tokens');

  await button('Tag…').click();
  await page.keyboard.type('odd\n');
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  await page.getByRole('listbox', { name: 'Texts' }).press('Escape');
  await region('Tags').getByRole('button').click();
  await region('Shown records').waitFor();
  await expect.poll(texts).toEqual([ODD]);
  await button('Show all').click();
  await page.getByRole('checkbox', { name: 'With unknown tokens' }).uncheck();
  await page.getByRole('button', { name: /^Remove filter: 10 to/ }).click();
  await expect.poll(count).toBe('3,000 texts');
  await expect.poll(() => options('Texts').first().getAttribute('aria-setsize')).toBe('3000');
  await page.getByRole('listbox', { name: 'Texts' }).press('End');
  await region('Inspector')
    .getByRole('heading', { name: plain.at(-1).caption })
    .waitFor();
  await page.keyboard.press('Shift+ArrowUp');
  await page.getByRole('table', { name: 'Marked texts' }).getByText(plain.at(-2).caption).waitFor();
  await review('texts-compared');
  await page.keyboard.press('ControlOrMeta+[');
  await region('Shown records').waitFor();
  await page.keyboard.press('ControlOrMeta+]');
  await expect.poll(() => options('Texts').last().getAttribute('aria-posinset')).toBe('3000');
});
