// The real window on a COCO-sized dataset. Times are taken in the page, from an input to the frame that shows it.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { _electron } from 'playwright-core';
import { formatCount, formatDuration } from '../../core/base/wording.ts';
import { cacheFolder } from '../../core/setup/places.js';
import { runProgram } from '../../core/setup/steps.js';
import { windowCommand } from '../../core/workbench/launch.ts';
import { someDisplay } from '../../core/workbench/virtual-display.ts';
import { cachedInput } from './harness.ts';

const IMAGES = 120_000;
const INPUT = `window-${IMAGES}`;
const SCROLL_FRAMES = 120;

/** Runs in the page. Long tasks are those of 50 ms or more. */
function installProbes() {
  const drawn = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  let longest = 0;
  new PerformanceObserver((list) => {
    for (const { duration } of list.getEntries()) longest = Math.max(longest, duration);
  }).observe({ type: 'longtask' });

  window.probes = {
    /** From the next click or input until `selector` has text that matches. */
    async until(selector, pattern) {
      const started = await new Promise((done) => {
        for (const type of ['click', 'input']) addEventListener(type, ({ timeStamp }) => done(timeStamp), true);
      });
      while (!new RegExp(pattern).test(document.querySelector(selector)?.textContent ?? '')) await drawn();
      await drawn();
      return performance.now() - started;
    },
    /** Quick wheel scrolling, with a jump as by the scrollbar every second or so. */
    async scroll(frames) {
      const list = document.querySelector('main [role=listbox]');
      longest = 0;
      for (let frame = 1; frame <= frames; frame++) {
        list.scrollTop = frame % 20 ? list.scrollTop + 120 : (list.scrollHeight * (frame - 10)) / frames;
        await drawn();
        // A pause, as to look, in which every photo in sight loads.
        while (frame % 20 === 10 && list.querySelector('[data-awaiting-photo], .placeholder')) await drawn();
      }
      return longest;
    },
    async drag() {
      const slider = document.querySelector('main input[type=range]');
      const estimate = () => document.querySelector('[aria-label=Estimate]').textContent;
      const times = [];
      for (let step = 42; step < 84; step++) {
        const [before, started] = [estimate(), performance.now()];
        slider.value = String(step / 100);
        slider.dispatchEvent(new Event('input', { bubbles: true }));
        await drawn();
        if (estimate() === before) throw new Error(`The estimate did not follow the slider to ${slider.value}`);
        times.push(performance.now() - started);
      }
      return times.sort((a, b) => a - b);
    },
  };
}

export default async function* (scratch) {
  const input = cachedInput(INPUT, (folder) => {
    const script = join(import.meta.dirname, 'window-input.ts');
    runProgram(process.execPath, [script, folder, join(cacheFolder(), 'bench', INPUT), String(IMAGES)]);
  });
  const { program, args, env } = windowCommand({ dataFolder: join(scratch, 'data'), outputFolder: scratch });
  const display = await someDisplay();
  const app = await _electron.launch({ executablePath: program, args, env: { ...env, ...display.env } });
  try {
    yield* measureWindow(app, await app.firstWindow(), input, scratch);
  } finally {
    await app.close();
    display.close();
  }
}

async function* measureWindow(app, page, input, scratch) {
  const pid = await app.evaluate(({ webContents }) => webContents.getAllWebContents()[0].getOSProcessId());
  /** The renderer's highest resident size so far, shared pages included (Linux only). */
  const peakBytes = () =>
    process.platform === 'linux'
      ? 1024 * Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1])
      : 0;
  const row = (work, milliseconds, note) => ({
    work,
    ours: { seconds: milliseconds / 1000, peakBytes: peakBytes() },
    note,
  });
  const timed = async (act, selector, pattern) => {
    await page.evaluate((target) => void (window.timing = window.probes.until(...target)), [selector, pattern]);
    await act();
    return page.evaluate(() => window.timing);
  };
  const open = async (name, pattern) => {
    await app.evaluate(
      ({ dialog }, path) => void (dialog.showOpenDialog = async () => ({ filePaths: [path] })),
      join(input, name),
    );
    return timed(
      () => page.getByRole('navigation').getByRole('button', { name: 'Open…' }).click(),
      'main [role=listbox] [role=option]',
      pattern,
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

  await page.getByRole('button', { name: 'Open the sample' }).waitFor();
  await page.evaluate(installProbes);
  const texts = `${formatCount(IMAGES * 5)} texts`;
  yield row(`First page of ${texts}`, await open('captions.db', 'background'), 'never opened before');
  yield await scroll('texts');
  const search = (words) => () => page.getByLabel('Search the texts').fill(words);
  yield row('First matches of a search', await timed(search('purple ring'), 'main [role=listbox] mark', 'purple|ring'));
  const searching = performance.now();
  await page.getByText('searched').waitFor({ state: 'detached', timeout: 300_000 });
  yield row('The rest of that search', performance.now() - searching, 'the first one reads every record');
  yield row(
    'A second search, to its end',
    await timed(search('coco_train2014_000000119999'), 'main div:has(> [data-count])', `^5 of ${texts}\\s*has`),
  );

  yield row(
    `First page of ${formatCount(IMAGES)} images`,
    await open('images', 'npz'),
    'never opened before; with photos and captions',
  );
  yield await scroll('images');
  await show('Regions');
  await page.getByRole('listbox', { name: 'Regions' }).getByText('#9').first().waitFor();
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
