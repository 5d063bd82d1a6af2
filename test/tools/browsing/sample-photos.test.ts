import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import sharp from 'sharp';
import { expect, onTestFinished, test, vi } from 'vitest';
import { sizeOnDisk } from '../../../core/base/files.ts';
import { MemberReader } from '../../../core/data/datasets/member-reader.ts';
import { runOperation } from '../../../core/operations/run.ts';
import { uprightCorners } from '../../../core/tools/browsing/photo-shape.ts';
import { samplePhoto } from '../../../core/tools/browsing/sample-photos.ts';
import { shrinkPhoto } from '../../../core/tools/browsing/shrink-photo.ts';
import { ThumbnailCache } from '../../../core/tools/browsing/thumbnail-cache.ts';
import { engineCommand } from '../../../core/workbench/launch.ts';
import { NewestFirst } from '../../../core/workbench/newest-first.ts';
import { Workbench } from '../../../core/workbench/workbench.ts';
import { tempFolder } from '../../support/files.ts';
import { jpegOf, writeFiles } from '../../support/photos.ts';

async function datasetOf(files) {
  const folder = tempFolder();
  await writeFiles(join(folder, 'photos'), files);
  await runOperation('dataset create', { sources: [join(folder, 'photos')], out: join(folder, 'set') });
  return { folder, path: join(folder, 'set') };
}

test('a thumbnail is made once, and again when its photo changes', async () => {
  const { folder, path } = await datasetOf({ 'a.jpg': jpegOf(1, 400, 200) });
  const [cache, reads] = [new ThumbnailCache(join(folder, 'cache')), vi.spyOn(MemberReader.prototype, 'read')];
  onTestFinished(() => reads.mockRestore());
  const thumbnail = () => samplePhoto({ path, id: 'a.jpg', photo: 0, size: 128 }, cache);
  const first = await thumbnail();
  expect(await sharp(first.bytes).metadata()).toMatchObject({ width: 128, height: 64 });
  expect(await thumbnail()).toEqual(first);
  expect(reads).toHaveBeenCalledOnce();
  writeFileSync(join(folder, 'photos/a.jpg'), await jpegOf(2, 100, 300));
  expect((await thumbnail()).shape).toEqual({ width: 100, height: 300, orientation: 1 });
});

test('the cache keeps within its budget', () => {
  const folder = tempFolder();
  const cache = new ThumbnailCache(folder, 256 * 3000);
  for (let key = 0; key < 2000; key++) cache.set(String(key), Buffer.alloc(1000));
  expect(sizeOnDisk(folder)).toBeLessThanOrEqual(256 * 3000);
  expect(sizeOnDisk(folder)).toBeGreaterThan(256 * 1000);
});

test.each([1, 2, 3, 4, 5, 6, 7, 8])('a box stays on its object under EXIF orientation %i', async (orientation) => {
  const box = { x: 20, y: 10, width: 40, height: 30 };
  const white = { create: { width: box.width, height: box.height, channels: 3, background: 'white' } };
  const stored = await sharp({ create: { width: 200, height: 100, channels: 3, background: 'black' } })
    .composite([{ input: white, left: box.x, top: box.y }])
    .withMetadata({ orientation })
    .jpeg({ quality: 100 })
    .toBuffer();
  const { bytes, shape } = await shrinkPhoto(stored, 0);
  const { width, height } = await sharp(bytes).metadata();
  const { info } = await sharp(bytes).trim({ threshold: 128 }).toBuffer({ resolveWithObject: true });
  const [left, top] = [-info.trimOffsetLeft, -info.trimOffsetTop];
  const seen = [left / width, top / height, (left + info.width) / width, (top + info.height) / height];
  expect(uprightCorners(box, shape)).toEqual(seen.map((share) => expect.closeTo(share, 1.5)));
});

test('photos are served only for datasets in the catalog, and a refusal says why', async () => {
  const { folder, path } = await datasetOf({ 'a & b.jpg': jpegOf(1), 'broken.jpg': Buffer.from('no photo') });
  const workbench = new Workbench({ engine: engineCommand(), dataFolder: folder, outputFolder: folder, emit() {} });
  onTestFinished(() => workbench.close());
  const get = (id, size = 0) => workbench.samplePhoto('ticket', { path, id, photo: 0, size });
  await expect(get('a & b.jpg')).rejects.toMatchObject({ code: 'permission-denied' });
  await workbench.open([path]);
  expect(Buffer.from((await get('a & b.jpg')).bytes)).toEqual(readFileSync(join(folder, 'photos/a & b.jpg')));
  await expect(get('broken.jpg')).rejects.toThrow('damaged');
  await expect(get('unknown')).rejects.toMatchObject({ code: 'missing-image' });
  await expect(get('a & b.jpg', 77)).rejects.toMatchObject({ code: 'usage' });
});

test('the newest screenful goes first, in its own order, and what is aborted never runs', async () => {
  const [queue, ran] = [new NewestFirst(1), []];
  const ask = (name, at, signal) => queue.run(async () => ran.push(name), signal, at);
  const asked = [ask('a', 0), ask('b', 1), ask('gone', 2, AbortSignal.abort()), ask('c', 1000), ask('d', 1001)];
  await Promise.allSettled(asked);
  expect(ran).toEqual(['a', 'c', 'd', 'b']);
});
