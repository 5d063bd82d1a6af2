// Damaged files cost the window a message, and nothing more.
import { cpSync, mkdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runOperation } from '../../core/operations/run.ts';
import { CATALOG_FILE } from '../../core/workbench/catalog-file.ts';
import { openWindow } from '../e2e/window.ts';
import { makeImageDb } from '../support/features.ts';
import { tempFolder } from '../support/files.ts';
import { makeTextDb } from '../support/texts.ts';
import { flipped } from './engine.ts';
import { clusteredMatrix, writeNpy } from '../support/vectors.ts';

function replace(path, change) {
  const bytes = readFileSync(path);
  rmSync(path);
  writeFileSync(path, change(bytes));
}

/** Flips a bit in the number of every page after the two headers. */
function misnumberPages(bytes) {
  for (let start = 2 * 4096; start < bytes.length; start += 4096) bytes[start + 3] ^= 1;
  return bytes;
}

test('with a damaged catalog and damaged datasets, the window says so and goes on', async (context) => {
  const folder = tempFolder();
  const at = (...names) => join(folder, ...names);
  mkdirSync(at('data'));
  writeFileSync(at('data', CATALOG_FILE), 'not SQLite '.repeat(100));
  const sound = (await makeImageDb(folder)).path;
  const images = (await makeImageDb(tempFolder())).path;
  const texts = (await makeTextDb(folder)).path;
  const sources = [writeNpy(at('vectors.npy'), clusteredMatrix(300, 8))];
  for (const [name, factory] of Object.entries({ exact: undefined, lists: 'IVF4,Flat', graph: 'HNSW4' })) {
    await runOperation('index build', { sources, factory, out: at(name) });
  }
  cpSync(at('graph/index.faiss'), at('bare.faiss'));
  const damages = [
    [images, () => truncateSync(join(images, 'data.mdb'), 10_000), /truncated/],
    [texts, () => replace(join(texts, 'data.mdb'), misnumberPages), /damaged/],
    [at('exact'), () => truncateSync(at('exact/index.faiss'), 5000), /truncated/],
    [at('lists'), () => replace(at('lists/index.faiss'), (bytes) => flipped(bytes, 3000, 0)), /checksum/],
    // The length of its first array, which then claims 32 GiB.
    [at('bare.faiss'), () => replace(at('bare.faiss'), (bytes) => flipped(bytes, 41, 0)), /a length in it is damaged/],
  ];

  const { page, options } = await openWindow(context, folder, [sound, ...damages.map(([path]) => path)]);
  const entry = (path) => page.getByRole('navigation').getByTitle(path, { exact: true });
  await page.getByText('The catalog was damaged').waitFor();
  for (const [path, damage, message] of damages) {
    await entry(path).waitFor();
    await entry(sound).click();
    await options('Images').nth(4).waitFor();
    damage();
    await entry(path).click();
    await page.getByRole('main').getByText(message).first().waitFor();
  }
  await entry(sound).click();
  await expect.poll(() => options('Images').count()).toBeGreaterThan(4);
});
