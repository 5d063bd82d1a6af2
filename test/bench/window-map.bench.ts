// Makes a map of a million samples, and uses it in the real window without a GPU. BOXWOOD_MAP_POINTS sets another size.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { _electron } from 'playwright-core';
import { formatCount, formatDuration } from '../../core/base/wording.ts';
import { runProgram } from '../../core/setup/steps.js';
import { windowCommand } from '../../core/workbench/launch.ts';
import { someDisplay } from '../../core/workbench/virtual-display.ts';
import { boxwoodCommand, measure } from './harness.ts';

const POINTS = Number(process.env.BOXWOOD_MAP_POINTS ?? 1_000_000);
const DIM = 384;
const FRAMES = 120;

/** Runs in the page: one event for each frame. Returns each frame's time, once it has seen that the picture changed. */
async function animate({ zooms, frames }) {
  const canvas = document.querySelector('main canvas');
  const { left, top, width, height } = canvas.getBoundingClientRect();
  const [x, y] = [left + width / 2, top + height / 2];
  const picture = () =>
    canvas
      .getContext('2d')
      .getImageData(0, 0, canvas.width, canvas.height)
      .data.reduce((sum, byte) => (sum * 31 + byte) | 0);
  const [times, before] = [[], picture()];
  for (let frame = 1, last = await new Promise(requestAnimationFrame); frame <= frames; frame++) {
    const at = { bubbles: true, clientX: x + 60 * Math.sin(frame / 8), clientY: y + 40 * Math.cos(frame / 8) };
    canvas.dispatchEvent(zooms ? new WheelEvent('wheel', { ...at, deltaY: -10 }) : new PointerEvent('pointermove', at));
    await new Promise(requestAnimationFrame);
    times.push(performance.now() - last);
    last = performance.now();
  }
  if (picture() === before) throw new Error('The map did not move');
  return times;
}

export default async function* (scratch) {
  // Not cached, since a map is attached to its dataset.
  runProgram(process.execPath, [
    join(import.meta.dirname, 'window-map-input.ts'),
    scratch,
    String(POINTS),
    String(DIM),
  ]);
  const [dataset, out] = [join(scratch, 'dataset'), join(scratch, 'map')];
  const made = await measure(boxwoodCommand(['map', dataset, '--sample', String(POINTS), '--out', out]));
  const { count, laidOut } = JSON.parse(made.stdout);
  yield { work: `Draw a map of ${formatCount(count)} × ${DIM}`, ours: made, note: `${formatCount(laidOut)} laid out` };

  const { program, args, env } = windowCommand({
    dataFolder: join(scratch, 'data'),
    outputFolder: scratch,
    paths: [dataset],
  });
  const display = await someDisplay();
  const app = await _electron.launch({
    executablePath: program,
    args: [...args, '--disable-gpu'],
    env: { ...env, ...display.env },
  });
  try {
    yield* measureMap(app, await app.firstWindow());
  } finally {
    await app.close();
    display.close();
  }
}

async function* measureMap(app, page) {
  const tab = page.getByRole('navigation', { name: 'Views' }).getByRole('button', { name: 'Map' });
  await tab.waitFor();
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
  const timed = async (work, act, selector, text = '') => {
    const started = performance.now();
    await act();
    await page.waitForFunction(
      ([css, words]) => document.querySelector(css)?.textContent.includes(words),
      [selector, text],
    );
    return row(work, performance.now() - started);
  };
  const frames = async (work, zooms) => {
    const times = await page.evaluate(animate, { zooms, frames: FRAMES });
    const mean = times.reduce((sum, time) => sum + time) / FRAMES;
    return row(work, mean, `${Math.round(1000 / mean)} frames a second; slowest ${formatDuration(Math.max(...times))}`);
  };

  yield await timed('Open the map, coloured by cluster', () => tab.click(), '[aria-label=Legend] button');
  yield await timed('Then the names of its clusters', () => {}, '[aria-label="Clusters in sight"] li');
  const plot = page.getByRole('application');
  const { x, y, width, height } = await plot.boundingBox();
  const label = await page.getByRole('list', { name: 'Clusters in sight' }).getByRole('listitem').first().boundingBox();
  const hover = () => page.mouse.move(label.x + label.width / 2, label.y + label.height / 2);
  yield await timed('Preview of a point', hover, '[role=tooltip]', 'number');

  await page.mouse.move(x + width / 2, y + height / 2);
  await page.mouse.down({ button: 'middle' });
  yield await frames(`A frame, panning ${formatCount(POINTS)} points`, false);
  await page.mouse.up({ button: 'middle' });
  yield await frames('A frame, zooming', true);
  await plot.press('0');

  await page.mouse.move(x + 12, y + 4);
  await page.mouse.down();
  for (const [right, down] of [
    [width * 0.7, 4],
    [width * 0.7, height - 4],
    [12, height - 4],
  ])
    await page.mouse.move(x + right, y + down, { steps: 10 });
  yield await timed(
    'A lasso round most points, until its grid shows',
    () => page.mouse.up(),
    '[aria-label="Selected on the map"]',
    'number',
  );
  yield await timed(
    'A search of the map',
    () => page.getByLabel('Search the map').fill('red dog'),
    'main .found',
    'match',
  );
  yield await timed(
    'Colour by a field',
    () => page.getByRole('combobox', { name: 'Colour by' }).selectOption('score'),
    '[aria-label=Legend]',
    ' to ',
  );
}
