// The real window on a dataset of a million samples, or of BOXWOOD_BENCH_SAMPLES. The memory is the renderer's.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { formatCount } from '../../core/base/wording.ts';
import { runOperation } from '../../core/operations/run.ts';
import { THUMBNAIL_FOLDER } from '../../core/tools/browsing/sample-photos.ts';
import { photoShards } from './photo-shards.ts';
import { wordOfRank } from './web-shards.ts';
import { inWindow } from './window-probes.ts';

const SAMPLES = Number(process.env.BOXWOOD_BENCH_SAMPLES ?? 1_000_000);
const SCROLL_FRAMES = 600;
/** Three rows of four, which is what is in sight. */
const PHOTOS = 12;
const COUNT = '[data-sample-count]';
const OF = `${formatCount(SAMPLES)} samples`;

export default async function* (scratch) {
  const { shards, dataset } = await photoShards(SAMPLES);
  for (const [name, measure] of [
    ['dataset', (window) => measureDataset(window, dataset)],
    ['shards', (window) => measureShards(window, shards)],
  ]) {
    rmSync(THUMBNAIL_FOLDER, { recursive: true, force: true });
    yield* inWindow(join(scratch, name), measure);
  }
}

async function firstPhotos({ page, timed }, path) {
  const session = await page.context().newCDPSession(page);
  const drag = (type) =>
    session.send('Input.dispatchDragEvent', {
      type,
      x: 600,
      y: 300,
      data: { items: [], files: [path], dragOperationsMask: 1 },
    });
  await drag('dragEnter');
  await drag('dragOver');
  return timed(() => drag('drop'), 'main', '', PHOTOS);
}

async function* measureShards(window, shards) {
  yield window.row(
    `First photos of dropped shards, ${OF}`,
    await firstPhotos(window, shards),
    'while the rest is read',
  );
}

async function* measureDataset(window, dataset) {
  const { page, row, timed } = window;
  const button = (name) => page.getByRole('button', { name, exact: true });
  const panelIsCounted = () => page.waitForFunction(() => !document.querySelector('[data-counting]'));
  const list = (choice) => runOperation('dataset list', { dataset, limit: 1, ...choice });
  /** The window must come to the count of the command line. */
  const untilCount = async (act, where) => {
    await panelIsCounted();
    return timed(act, COUNT, `^\\s*${formatCount((await list({ where })).count)} of`);
  };
  const since = async (work) => {
    const started = performance.now();
    await work();
    return performance.now() - started;
  };

  yield row(`First photos of a dataset, ${OF}`, await firstPhotos(window, dataset), 'never opened before');
  yield row('Then the histograms in sight', await since(panelIsCounted));

  const search = page.getByRole('searchbox', { name: 'Search the texts' });
  const searched = await untilCount(() => search.fill(wordOfRank(1)), `has_words('${wordOfRank(1)}*')`);
  yield row('The first text search', searched, 'the commonest word, with the pause after typing');
  await button('Clear filter').click();

  // As Enter does, without the wait between two keys of Playwright's.
  const setLeast = (field, least) => () =>
    page.getByLabel(`${field}, from`).evaluate((input, value) => {
      input.value = value;
      for (const type of ['input', 'change']) input.dispatchEvent(new Event(type, { bubbles: true }));
    }, least);
  const rules = [];
  for (const [work, field, least] of [
    ['A filter', 'original_width', '200'],
    ['A second rule', 'similarity', '0.28'],
  ]) {
    await page.getByRole('group', { name: field }).scrollIntoViewIfNeeded();
    await page.getByLabel(`${field}, from`).waitFor();
    rules.push(`${field} >= ${least}`);
    yield row(work, await untilCount(setLeast(field, least), rules.join(' AND ')), rules.at(-1));
  }
  await button('Clear filter').click();
  await page.locator(COUNT).getByText(/ of /).waitFor({ state: 'detached' });

  const [lowest] = (await list({ sort: 'similarity' })).samples;
  await button('Sort').click();
  const sort = () => page.getByRole('menuitem', { name: 'similarity' }).click();
  yield row('A sort', await timed(sort, 'main [role=option]', lowest.texts[0]));

  const longest = await page.evaluate((frames) => globalThis.probes.scroll(frames), SCROLL_FRAMES);
  yield row(`Longest task, scrolling through ${OF}`, longest, longest === 0 ? 'none reached 50 ms' : '');
  await page.getByLabel('Tile size').fill('0');
  const small = await page.evaluate((frames) => globalThis.probes.scroll(frames), SCROLL_FRAMES / 5);
  yield row('The same with the smallest tiles', small, small === 0 ? 'none reached 50 ms' : '');
}
