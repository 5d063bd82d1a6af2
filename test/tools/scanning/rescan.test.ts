import { execFileSync } from 'node:child_process';
import { appendFileSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { withDataset } from '../../../core/data/datasets/dataset.ts';
import { encodeZip } from '../../../core/formats/archives/zip.ts';
import { runOperation } from '../../../core/operations/run.ts';
import { boxwoodJson } from '../../support/cli.ts';
import { idsOf, makeDataset, samplesOf } from '../../support/datasets.ts';
import { tempFolder } from '../../support/files.ts';
import { halfSizeCopy, jpegOf, writeFiles } from '../../support/photos.ts';
import { python } from '../../support/python.ts';
import { datasetOver, scan } from './scanned.ts';

const manyFiles = (count) =>
  Object.fromEntries(Array.from({ length: count }, (_, id) => [`${id}.jpg`, jpegOf(id, 60, 40)]));

test('a second scan reads only what has changed, and accepts it', async () => {
  const samples = ['a', 'b', 'c', 'late'].map((id) => ({ id, photos: [id] }));
  const { dataset, photos } = await datasetOver({ a: jpegOf(1), b: jpegOf(1), c: '' }, samples);
  expect(await scan(dataset)).toMatchObject({ read: 3, problems: 2, duplicates: 1, warnings: [] });
  expect(await scan(dataset)).toMatchObject({ read: 0, problems: 2, duplicates: 1, warnings: [] });

  const other = await jpegOf(2, 100, 50);
  await writeFiles(photos, { b: other, late: other });
  const { field, read, warnings } = await scan(dataset);
  expect([read, field('problem'), field('duplicate_of')]).toEqual([2, { c: 'empty-file' }, { late: 'b' }]);
  expect(warnings).toEqual([expect.stringMatching(/^2 photos changed or appeared .* b, late/)]);
  expect((await samplesOf(dataset)).map(({ photos }) => photos[0].size).slice(1)).toEqual([
    other.length,
    0,
    other.length,
  ]);

  rmSync(join(photos, 'b'));
  expect(await scan(dataset)).toMatchObject({ problemsByCode: { missing: 1 }, duplicates: 0, warnings: [] });
});

test('a scan that is stopped sets no field, and the next goes on from there', async () => {
  const { dataset } = await datasetOver(manyFiles(100));
  const stop = new AbortController();
  const progress = ({ done }) => done >= 64 && stop.abort();
  await expect(scan(dataset, {}, { signal: stop.signal, progress })).rejects.toMatchObject({ code: 'cancelled' });
  expect(await withDataset(dataset, 'read', ({ fields }) => fields)).toEqual([]);
  expect(await scan(dataset)).toMatchObject({ count: 100, read: 36, problems: 0, duplicates: 0 });
});

test('samples that a filter leaves out are not taken for sound', async () => {
  const { dataset } = await datasetOver({ a: jpegOf(1), b: jpegOf(1), c: '' });
  expect(await scan(dataset, { where: "id = 'a'" })).toMatchObject({ count: 1, unscanned: 2, read: 1, problems: 0 });
  expect(await idsOf(dataset, 'problem IS NULL')).toEqual(['a']);
  const rest = await scan(dataset, { where: "problem = 'unscanned'" });
  expect(rest).toMatchObject({ count: 3, unscanned: 0, read: 2, problems: 1, duplicates: 1 });
});

test('a folder that is gone or has lost everything is an error', async () => {
  const { dataset, photos } = await datasetOver(manyFiles(6));
  for (const name of readdirSync(photos)) rmSync(join(photos, name));
  await expect(scan(dataset)).rejects.toMatchObject({ code: 'not-found', place: { path: photos } });
  rmSync(photos, { recursive: true });
  await expect(scan(dataset)).rejects.toMatchObject({ code: 'not-found', place: { path: photos } });
});

async function plantedFiles() {
  const files = manyFiles(70);
  for (const name of Object.keys(files)) files[name] = await files[name];
  const large = await jpegOf(99);
  return { ...files, 'a.jpg': await halfSizeCopy(large), 'b.jpg': large, 'cut.jpg': large.subarray(0, 3000) };
}

const PLANTED = { count: 73, problems: 1, problemsByCode: { truncated: 1 }, duplicates: 1, leaks: 0 };

test.for(['tar', 'tar.gz', 'zip'])(
  'the command scans a %s on threads, and refuses one that changed',
  async (kind) => {
    const [files, folder] = [await plantedFiles(), tempFolder()];
    const [archive, dataset] = [join(folder, `photos.${kind}`), join(folder, 'dataset')];
    if (kind === 'zip') await writeFiles(folder, { 'photos.zip': encodeZip(Object.entries(files), true) });
    else execFileSync('tar', ['-caf', archive, ...Object.keys(files)], { cwd: await writeFiles(tempFolder(), files) });
    await runOperation('dataset create', { sources: [archive], out: dataset });
    expect(boxwoodJson(['dataset', 'scan', dataset, '--threads', '3'])).toMatchObject({ ...PLANTED, read: 73 });
    expect(await idsOf(dataset, 'duplicate_of NOT NULL')).toEqual([expect.stringMatching(/^a/)]);
    expect(await scan(dataset)).toMatchObject({ ...PLANTED, read: 0 });
    appendFileSync(archive, 'more');
    await expect(scan(dataset)).rejects.toMatchObject({ code: 'changed-source', place: { path: archive } });
  },
  60_000,
);

test('photos in Parquet cells are scanned', async (context) => {
  const files = await plantedFiles();
  const [names, photos] = [Object.keys(files), await writeFiles(tempFolder(), files)];
  python(context)(
    `
    import os, pyarrow, pyarrow.parquet
    os.chdir(args["photos"])
    cells = [{"bytes": open(name, "rb").read()} for name in args["names"]]
    pyarrow.parquet.write_table(pyarrow.table({"image": cells}), "all.parquet", row_group_size=10)`,
    { photos, names },
  );
  const dataset = await makeDataset((writer) => {
    const container = writer.container('parquet', join(photos, 'all.parquet'));
    return names.map((name, offset) => ({ id: name, photos: [{ name, container, offset, field: 'image' }] }));
  });
  const result = await scan(dataset, { threads: 2 });
  expect([result, result.field('duplicate_of')]).toMatchObject([PLANTED, { 'a.jpg': 'b.jpg' }]);
}, 600_000);
