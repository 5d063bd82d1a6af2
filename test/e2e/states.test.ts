import { copyFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { encodeNpy } from '../../core/formats/arrays/npy.ts';
import { runOperation } from '../../core/operations/run.ts';
import { CALL_CHANNEL } from '../../electron/channels.ts';
import { makeImageDb } from '../support/features.ts';
import { tempFolder } from '../support/files.ts';
import { randomMatrix } from '../support/vectors.ts';
import { buildSample } from './sample.ts';
import { openWindow } from './window.ts';

async function oneOfEachKind(folder) {
  const { images, texts: text } = await buildSample(folder);
  const make = (name, operation, input) =>
    runOperation(operation, { ...input, out: join(folder, name) }).then(() => join(folder, name));
  const textVectors = join(folder, 'captions.npy');
  writeFileSync(textVectors, encodeNpy(randomMatrix(300, 2048)));
  // Beside their photos, captions would open as a dataset.
  const captions = join(tempFolder(), 'captions.json');
  copyFileSync(join(folder, 'sample/captions.json'), captions);
  return [
    images,
    text,
    textVectors,
    join(folder, 'sample/features'),
    captions,
    await make('plan.json', 'buckets', { text: [text], images: [images], maxTokens: 2048 }),
    await make('index', 'index build', { sources: [images] }),
    await make('scores', 'retrieval eval', { text, textVectors, imageVectors: images }),
    await make('twins', 'retrieval duplicates', { source: images }),
    await make('map', 'map', { source: images }),
    await make('parts', 'partition', { source: images, text, parts: 2 }),
    await make('logs', 'records convert', { sources: [text], to: 'tfrecord' }),
    await make('all.tar', 'export', { paths: [text] }),
  ];
}

/** Runs in the main process. Queries wait until `failQueries()`, and from then on fail, except those named in `spared`. */
function interceptQueries({ BrowserWindow }, channel) {
  const { ipc } = BrowserWindow.getAllWindows()[0].webContents;
  const handle = ipc._invokeHandlers.get(channel);
  const error = { code: 'corrupt', message: 'The disk is on fire', reason: 'The disk is on fire', place: {} };
  let failure;
  globalThis.holdQueries = (spared) => {
    globalThis.spared = spared;
    failure = new Promise((settle) => (globalThis.failQueries = () => settle({ error })));
  };
  ipc.removeHandler(channel);
  ipc.handle(channel, (event, name, args) =>
    name === 'query' && !globalThis.spared.includes(args.operation) ? failure : handle(event, name, args),
  );
}

test('every view shows that it is loading, and why it could not', async (context) => {
  const folder = tempFolder();
  const paths = await oneOfEachKind(folder);
  const { app, page, review } = await openWindow(context, folder, paths);
  await page.getByRole('navigation').getByText('all.tar').waitFor();
  await page.getByRole('listbox', { name: 'Images' }).waitFor();
  await app.evaluate(interceptQueries, CALL_CHANNEL);
  for (const path of paths.toReversed()) {
    const name = path === paths[0] ? 'shapes' : basename(path);
    // A package and a vector file show only what `inspect` tells.
    const spared = /\.(tar|npy)$/.test(name) ? [] : ['inspect'];
    await app.evaluate((_, names) => globalThis.holdQueries(names), spared);
    await page.getByRole('navigation').getByText(name, { exact: true }).click();
    await expect.poll(() => page.getByRole('main').innerText()).toMatch(/(Loading|Reading).*…/);
    await app.evaluate(() => globalThis.failQueries());
    await expect.poll(() => page.getByRole('main').innerText()).toMatch(/The disk is on fire\s+Try again/);
  }
  await review('view-failed');
});

/** Runs in the page. The headings and controls of a view that are squeezed, or stick out of its pane. */
function misfits(title) {
  const pane = title.closest('main');
  const isMisfit = (element) => {
    const { right, width } = element.getBoundingClientRect();
    const least = element.matches('h1, input:not([type=number], [type=checkbox], [type=radio])') ? 48 : 0;
    const isWhole = element.matches('h1') && element.scrollWidth <= element.clientWidth;
    return element.checkVisibility() && ((width < least && !isWhole) || right > pane.getBoundingClientRect().right + 1);
  };
  return [...pane.querySelectorAll('h1, button, input, select, dd')].filter(isMisfit).map(({ outerHTML }) => outerHTML);
}

test('every view fits the smallest window', async (context) => {
  const folder = tempFolder();
  const paths = await oneOfEachKind(folder);
  const { app, page, heading, options } = await openWindow(context, folder, paths);
  await options('Images').first().waitFor();
  const width = await app.evaluate(({ BrowserWindow }) => {
    const [window] = BrowserWindow.getAllWindows();
    window.setSize(...window.getMinimumSize());
    return window.getMinimumSize()[0];
  });
  await page.waitForFunction((most) => innerWidth <= most, width);
  for (const path of paths.toReversed()) {
    const name = path === paths[0] ? 'shapes' : basename(path);
    await page.getByRole('navigation').getByText(name, { exact: true }).click();
    await heading(name).waitFor({ state: 'attached' });
    await page
      .getByText(/^(Loading|Reading).*…/)
      .first()
      .waitFor({ state: 'detached' });
    await expect.poll(() => heading(name).evaluate(misfits), { message: name }).toEqual([]);
  }
});

/** Runs in the main process. A reload is given `path` as a launch is, and opening it waits until `finishOpening()`. */
function holdOpening({ BrowserWindow }, [channel, path]) {
  const { ipc } = BrowserWindow.getAllWindows()[0].webContents;
  const handle = ipc._invokeHandlers.get(channel);
  const held = new Promise((resume) => (globalThis.finishOpening = resume));
  ipc.removeHandler(channel);
  ipc.handle(channel, async (event, name, args) => {
    if (name === 'catalog.open') await held;
    const reply = await handle(event, name, args);
    return name === 'start' ? { value: { ...reply.value, paths: [path] } } : reply;
  });
}

test('a dataset given at launch leaves alone a form that was opened meanwhile', async (context) => {
  const folder = tempFolder();
  const { path } = await makeImageDb(folder);
  const { app, page, command, field, options } = await openWindow(context, folder, [path]);
  await options('Images').first().waitFor();

  await app.evaluate(holdOpening, [CALL_CHANNEL, path]);
  await page.reload();
  await page.getByText('Opening…').waitFor();
  await command('plan batches');
  await field('Token budget').fill('777');
  await app.evaluate(() => globalThis.finishOpening());
  await page.getByText('img_db is in the catalog').waitFor();
  expect(await field('Token budget').inputValue()).toBe('777');
});

test("a key that is shortened in the middle is one word in a screen reader's tree", async (context) => {
  const folder = tempFolder();
  const { path, keys } = await makeImageDb(folder);
  const { page, options } = await openWindow(context, folder, [path]);
  await options('Images').getByTitle(keys[0]).first().waitFor();
  const { nodes } = await (await page.context().newCDPSession(page)).send('Accessibility.getFullAXTree');
  const names = nodes.filter(({ role }) => role?.value === 'option').map(({ name }) => name.value);
  expect(names).toContainEqual(expect.stringContaining(keys[0]));
});
