// The real window on a COCO-sized dataset.
import { join } from 'node:path';
import { formatCount, formatDuration } from '../../core/base/wording.ts';
import { cacheFolder } from '../../core/setup/places.js';
import { runProgram } from '../../core/setup/steps.js';
import { cachedInput } from './harness.ts';
import { inWindow } from './window-probes.ts';

const IMAGES = 120_000;
const INPUT = `window-${IMAGES}`;
const SCROLL_FRAMES = 120;

export default async function* (scratch) {
  const input = cachedInput(INPUT, (folder) => {
    const script = join(import.meta.dirname, 'window-input.ts');
    runProgram(process.execPath, [script, folder, join(cacheFolder(), 'bench', INPUT), String(IMAGES)]);
  });
  yield* inWindow(scratch, (window) => measureWindow(window, input, scratch));
}

async function* measureWindow({ app, page, row, timed }, input, scratch) {
  const open = async (name, list) => {
    await app.evaluate(
      ({ dialog }, path) => void (dialog.showOpenDialog = async () => ({ filePaths: [path] })),
      join(input, name),
    );
    return timed(
      () => page.getByRole('navigation').getByRole('button', { name: 'Open…' }).click(),
      `main [role=listbox][aria-label=${list}] [role=option]`,
      'background',
    );
  };
  const scroll = async (what) => {
    const longest = await page.evaluate((frames) => window.probes.scroll(frames), SCROLL_FRAMES);
    return row(`Longest task, scrolling ${what}`, longest, longest === 0 ? 'none reached 50 ms' : '');
  };
  const drag = async (work) => {
    const times = await page.evaluate(() => window.probes.drag());
    return row(work, times.at(-1), `slowest of ${times.length}; median ${formatDuration(times[times.length >> 1])}`);
  };
  const show = (name) => page.getByRole('radio', { name, exact: true }).check();

  const texts = `${formatCount(IMAGES * 5)} texts`;
  yield row(`First page of ${texts}`, await open('captions.db', 'Texts'), 'never opened before');
  yield await scroll('texts');
  const search = (words) => () => page.getByLabel('Search the texts').fill(words);
  yield row('First matches of a search', await timed(search('purple ring'), 'main [role=listbox] mark', 'purple|ring'));
  const searching = performance.now();
  await page.getByText('searched').waitFor({ state: 'detached', timeout: 300_000 });
  yield row('The rest of that search', performance.now() - searching, 'the first one reads every record');
  yield row(
    'A second search, to its end',
    await timed(search('coco_train2014_000000119999'), 'main div:has(> [data-count])', `^5 of ${texts}\\s*$`),
  );

  yield row(
    `First page of ${formatCount(IMAGES)} images`,
    await open('images', 'Images'),
    'never opened before; with photos and captions',
  );
  yield await scroll('images');
  await show('Regions');
  await page.getByRole('listbox', { name: 'Regions' }).locator('[data-key$="#9"]').first().waitFor();
  yield await scroll('regions');
  await show('Thresholds');
  await page.getByLabel('Estimate').waitFor();
  yield await drag('Slider move');

  const build = { sources: [join(input, 'images')], out: join(scratch, 'built'), confTh: 0.5, compress: true };
  await page.evaluate((job) => window.boxwood.call('jobs.submit', job), { operation: 'images build', input: build });
  await page.locator('progress:not([value="0"])').first().waitFor();
  yield await drag('Slider move, while a build runs');
  await show('Images');
  await page.getByRole('listbox', { name: 'Images' }).waitFor();
  yield await scroll('images while a build runs');
  if ((await page.locator('progress').count()) === 0) throw new Error('The build ended before the measurement did');

  await show('Thresholds');
  await page.getByRole('button', { name: 'Cancel' }).first().click();
  const countAll = () => page.getByRole('button', { name: 'Count them all' }).click();
  const counted = await timed(countAll, '[data-basis]', `From all ${formatCount(IMAGES)}`);
  yield row('Exact figures for a threshold', counted, 'the confidences are cached after the first run');
}
