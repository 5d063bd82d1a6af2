// What each kind of drop gives, without the window.
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, utimesSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { runOperation } from '../../core/operations/run.ts';
import { engineCommand } from '../../core/workbench/launch.ts';
import { isActive } from '../../core/workbench/model.ts';
import { attachmentsOf } from '../../core/workbench/owners.ts';
import { Workbench } from '../../core/workbench/workbench.ts';
import { writeFeatureFolder } from '../support/features.ts';
import { snapshot, tempFolder } from '../support/files.ts';
import { realData } from '../support/prerequisites.ts';
import { numbered } from '../support/records.ts';
import { sourceFolder, sourceZip } from '../support/sample-sources.ts';

function start(folder = tempFolder(), outputFolder = join(folder, 'out')) {
  const workbench = new Workbench({
    engine: engineCommand(),
    dataFolder: join(folder, 'data'),
    outputFolder,
    emit() {},
  });
  onTestFinished(() => workbench.close());
  const read = (path) =>
    expect
      .poll(() => workbench.jobs.list().some((job) => job.input.out === path && isActive(job)), { timeout: 60_000 })
      .toBe(false);
  async function drop(...paths) {
    const { opened, errors } = await workbench.open(paths);
    expect(errors).toEqual([]);
    for (const path of opened) await read(path);
    return opened.map((path) => workbench.catalog.item(path));
  }
  return { workbench, read, drop };
}

const outline = (items) => items.map(({ kind, name, count }) => `${kind} ${name} ${count}`);
const samplesOf = async (dataset) => (await runOperation('dataset list', { dataset })).samples;

test('photos become a dataset however they are dropped, and nothing is written near them', async () => {
  const set = sourceFolder({ 'a.jpg': true, 'a.txt': 'A dog', 'b.jpg': true, 'c.jpg': true });
  const before = snapshot(dirname(set));
  const { drop } = start();
  expect(outline(await drop(set, sourceZip({ 'x.jpg': true })))).toEqual(['dataset set 3', 'dataset set-2 1']);
  expect(outline(await drop(join(set, 'b.jpg'), join(set, 'c.jpg')))).toEqual(['dataset set-3 2']);
  const [one] = await drop(join(set, 'a.jpg'));
  expect(await samplesOf(one.path)).toMatchObject([{ id: 'a.jpg', texts: ['A dog'] }]);
  expect(snapshot(dirname(set))).toEqual(before);
});

test('a large folder is judged by one file of each type', async () => {
  const photos = Object.fromEntries(numbered(200, (row) => [`${row}.jpg`, true]));
  const [plain, mixed] = [sourceFolder(photos), sourceFolder(photos)];
  writeFeatureFolder(mixed);
  const groups = await runOperation('lookup sources', { paths: [plain, mixed] });
  expect(groups.map(({ sources }) => sources)).toEqual([[plain]]);
});

test('the first samples of shards are there while another job runs, and the reading does not wait for it', async () => {
  const set = sourceFolder(
    Object.fromEntries(numbered(600, (row) => [`${1000 + (row >> 1)}.${row % 2 ? 'txt' : 'jpg'}`, true])),
  );
  const [folder, shard] = [tempFolder(), join(tempFolder(), 'shard.tar')];
  execFileSync('tar', ['-cf', shard, '-C', set, ...readdirSync(set).sort()]);
  const { workbench, read } = start(folder);
  const long = workbench.jobs.submit('sample', { out: join(folder, 'long'), count: 200_000, threads: 1 });
  const { opened } = await workbench.open([shard]);
  const { preview } = workbench.catalog.item(opened[0]).origin;
  expect(await workbench.missing()).toEqual([]);
  await read(opened[0]);
  expect(long.job.status).toBe('running');
  workbench.jobs.cancel(long.job.id);
  await long.finished;
  expect(await samplesOf(preview)).toEqual((await samplesOf(opened[0])).slice(0, 96));
  expect(workbench.catalog.item(opened[0])).toMatchObject({
    count: 300,
    origin: expect.not.objectContaining({ preview }),
  });
});

test('a second drop opens the same dataset, and reading a changed source again loses no tag', async () => {
  const set = sourceFolder({ 'a.jpg': true });
  const { workbench, read, drop } = start();
  const [{ path }] = await drop(set);
  await runOperation('dataset tag', { dataset: path, add: ['kept'] });
  workbench.remove(path);
  expect(await drop(set)).toMatchObject([{ path }]);
  await expect.poll(() => workbench.catalog.item(path).origin?.isChanged).toBe(false);

  writeFileSync(join(set, 'b.jpg'), 'b');
  expect(await drop(set)).toMatchObject([{ path, count: 1 }]);
  await expect.poll(() => workbench.catalog.item(path).origin.isChanged).toBe(true);
  // As in a copy of the folder that did not keep its dates.
  utimesSync(join(path, 'dataset.sqlite'), 1, 1);
  const newer = await workbench.sources.read({ sources: [set] }, path);
  await read(newer);
  expect(await samplesOf(path)).toMatchObject([{ tags: ['kept'] }]);
  expect(await drop(set)).toMatchObject([{ path: newer, count: 2 }]);
});

test('a reading that is cancelled or removed leaves no dataset, and one is never put inside its source', async () => {
  const set = sourceFolder({ 'a.jpg': true });
  const folder = tempFolder();
  const { workbench, read } = start(folder, join(set, 'Boxwood'));
  const [path] = (await workbench.open([set])).opened;
  expect(path).toBe(join(folder, 'data/datasets/set'));
  expect((await workbench.open([set])).opened).toEqual([path]);
  await read(path);
  const [other] = (await workbench.open([join(set, 'a.jpg')])).opened;
  workbench.remove(other);
  await read(other);
  expect([existsSync(other), workbench.catalog.item(other)]).toEqual([false, undefined]);
});

test('annotations open as they are without photos, and as a dataset with the photos that came along', async () => {
  const set = sourceFolder({ 'notes/rows.csv': 'file,caption\na.jpg,A red dog\n' });
  const [table, photos] = [join(set, 'notes/rows.csv'), sourceFolder({ 'a.jpg': true })];
  const { workbench, drop } = start();
  expect(outline(await drop(dirname(table)))).toEqual(['annotations rows.csv 1']);
  expect(workbench.jobs.list()).toEqual([]);
  const [both, ...others] = await drop(photos, table);
  expect([others, both.origin.reading]).toMatchObject([
    [],
    { photoFolders: [photos], columns: { textField: 'caption' } },
  ]);

  const shards = join(tempFolder(), 'shards');
  await workbench.jobs.submit('dataset export', { dataset: both.path, format: 'webdataset', out: shards }).finished;
  expect(outline(workbench.catalog.items())).toEqual(['annotations rows.csv 1', 'dataset rows 1', 'samples shards 1']);
  expect(outline(await drop(shards))).toEqual(['dataset shards 1']);
});

test('public datasets in each layout open as one dataset each', async (context) => {
  const { workbench, drop } = start();
  const names = [
    'coco-val2017-tiny',
    'hf-image-datasets/image-bytes.parquet',
    'conversations/qwen',
    'clip-retrieval-folder',
  ];
  const [coco, ...others] = await drop(...names.map((name) => realData(context, name)));
  expect(outline(others)).toEqual(['dataset image-bytes 3', 'dataset qwen 3', 'dataset clip-retrieval-folder 9']);
  const samples = await samplesOf(coco.path);
  expect(
    [samples, samples.flatMap(({ texts }) => texts), samples.flatMap(({ boxes = [] }) => boxes)].map(
      ({ length }) => length,
    ),
  ).toEqual([50, 250, 382]);

  const attached = attachmentsOf(others[2], workbench.catalog.items());
  expect(attached.map(({ path }) => basename(path)).sort()).toEqual(['embeddings', 'image.index', 'text.index']);
  const index = attached.find(({ name }) => name === 'text.index').path;
  const { results } = await runOperation('index search', { index, id: '4', k: 1, dataset: others[2].path });
  expect(results[0][0].texts).toEqual((await samplesOf(others[2].path))[4].texts);
});
