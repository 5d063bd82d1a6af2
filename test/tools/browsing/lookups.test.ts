import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { PhotoFolder } from '../../../core/data/images/photo-folder.ts';
import { toNumbers } from '../../../core/formats/arrays/array-values.ts';
import { runOperation } from '../../../core/operations/run.ts';
import { featureArrays, makeImageDb, writeFeatureFolder } from '../../support/features.ts';
import { tempFolder } from '../../support/files.ts';
import { jpegOf, writeFiles } from '../../support/photos.ts';

test('a photo is found by name in any case, else by an id that only it has', () => {
  const folder = tempFolder();
  for (const name of ['COCO_a_001.jpg', '002.png', 'x_3.jpg', 'y_3.jpg']) writeFileSync(join(folder, name), '');
  const photos = new PhotoFolder(folder);
  const found = ['coco_a_001.npz', 'flickr30k_000000000002.npz', 'z_3.npz'].map((key) => photos.find(key));
  expect(found).toEqual([join(folder, 'COCO_a_001.jpg'), join(folder, '002.png'), undefined]);
});

test('a dropped folder of features and their photos stays whole', async () => {
  const path = tempFolder();
  await writeFiles(path, { 'images/a.jpg': jpegOf(1) });
  writeFeatureFolder(join(path, 'features'));
  const found = await runOperation('lookup data', { path, search: true });
  expect(found).toMatchObject([{ path, kind: 'features', photos: join(path, 'images') }]);
});

test('the last page of images has the boxes that the trainer gets, even if a text DB has gone', async () => {
  const { path, keys } = await makeImageDb(tempFolder());
  const source = { path, texts: [join(path, 'gone.db')] };
  const { total, items } = await runOperation('lookup images', { source, offset: 4, limit: 10 });
  expect([total, items.map(({ key }) => key)]).toEqual([5, [keys[4]]]);
  expect(items[0].boxesNorm).toHaveLength(13 * 4);
  expect(items[0].boxesNorm[4]).toBeCloseTo(toNumbers(featureArrays({ seed: 5 }).norm_bb)[6], 3);
});

test('a hit in an index of regions names its image and row, and is never the query', async () => {
  const folder = tempFolder();
  const { path, keys } = await makeImageDb(folder);
  const index = join(folder, 'index');
  await runOperation('index build', { sources: [path], out: index, pool: 'regions', metric: 'cosine' });
  const { query, hits } = await runOperation('lookup neighbours', { index, id: keys[1], k: 3, images: [{ path }] });
  expect(query.id).toBe(`${keys[1]}#0`);
  expect(hits).toHaveLength(3);
  expect(hits.map(({ id }) => id)).not.toContain(query.id);
  for (const { id, card, row } of hits) expect(`${card.key}#${row}`).toBe(id);
});

test('a folder that is no dataset stands for the datasets inside it', async () => {
  const folder = tempFolder();
  await makeImageDb(folder);
  const found = await runOperation('lookup data', { path: folder, search: true });
  expect(found.map(({ kind, name }) => `${kind} ${name}`)).toEqual(['image-db img_db', 'features npz']);
});
