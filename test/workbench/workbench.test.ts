import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { packageRoot } from '../../core/setup/places.js';
import { openSqlite } from '../../core/storage/sqlite.ts';
import { CATALOG_FILE } from '../../core/workbench/catalog-file.ts';
import { Catalog } from '../../core/workbench/catalog.ts';
import { isAboutAnItem } from '../../core/workbench/item-errors.ts';
import { engineCommand } from '../../core/workbench/launch.ts';
import { Workbench } from '../../core/workbench/workbench.ts';
import { PLACEHOLDER, repoint } from '../fixtures/formats.ts';
import { failureOf } from '../support/errors.ts';
import { makeImageDb, writeFeatureFolder } from '../support/features.ts';
import { tempFolder } from '../support/files.ts';
import { writeJson, writeVocabulary } from '../support/texts.ts';

function start(folder) {
  const workbench = new Workbench({ engine: engineCommand(), dataFolder: folder, outputFolder: folder, emit() {} });
  onTestFinished(() => workbench.close());
  return workbench;
}

test('a finished job joins the catalog with its lineage, and a cancelled queued one never runs', async () => {
  const folder = tempFolder();
  const sources = [join(folder, 'npz')];
  writeFeatureFolder(sources[0]);
  const { jobs, catalog } = start(folder);
  const first = jobs.submit('images build', { sources, out: join(folder, 'a') });
  const second = jobs.submit('images build', { sources, out: join(folder, 'b') });
  jobs.cancel(second.job.id);
  expect((await second.finished).status).toBe('cancelled');
  expect(catalog.items()).toMatchObject([{ name: 'a', kind: 'image-db', count: 5, sources, madeBy: first.job.id }]);
  expect(readdirSync(folder)).not.toContain('b');
});

test('a recipe that a quit cut short goes on from its last finished step', async () => {
  const folder = tempFolder();
  writeFeatureFolder(join(folder, 'npz'));
  const recipe = join(folder, 'recipe.json');
  const build = { operation: 'images build', input: { sources: ['npz'], out: 'img_db' } };
  const write = (count) =>
    writeJson(recipe, { formatVersion: 1, steps: [build, { operation: 'sample', input: { out: 'sample', count } }] });
  write(200_000);
  const first = start(folder);
  const { job } = first.jobs.submit('run', { recipe, force: true });
  await expect.poll(() => job.progress?.text, { timeout: 60_000 }).toContain('2 of 2');
  first.close();

  write(1);
  const { jobs, files, catalog } = start(folder);
  expect(jobs.list()).toMatchObject([{ status: 'interrupted' }]);
  const resumed = jobs.retry(job.id);
  await expect.poll(() => resumed.endedAt, { timeout: 60_000 }).toBeDefined();
  expect((await files.result(resumed.id)).steps.map(({ status }) => status)).toEqual(['skipped', 'done']);
  jobs.hideFinished();
  expect(catalog.jobs()).toMatchObject([{ id: resumed.id, hidden: true, made: [catalog.items()[0].path] }]);
});

test('the query engine starts again after a crash', async () => {
  const folder = tempFolder();
  const { path } = await makeImageDb(folder);
  const workbench = start(folder);
  await workbench.operations();
  process.kill(workbench.queryEngine.pid, 'SIGKILL');
  expect((await failureOf(workbench.query('a', 'inspect', { path }))).code).toBe('engine-crashed');
  expect(await workbench.query('a', 'inspect', { path })).toMatchObject({ result: { count: 5 } });
});

test("a project's folder opens as its datasets, and a folder of shards as one", async () => {
  const folder = tempFolder();
  await makeImageDb(join(folder, 'project'));
  for (const shard of ['a', 'b']) writeFeatureFolder(join(folder, 'shards', shard), { prefix: shard });
  const { opened } = await start(folder).open([join(folder, 'project'), join(folder, 'shards')]);
  expect(opened.map((path) => path.slice(folder.length + 1))).toEqual([
    'project/img_db/feat_th0.2_max100_min10',
    'project/npz',
    'shards',
  ]);
});

test('a newer catalog is left as it is', () => {
  const folder = tempFolder();
  const path = join(folder, CATALOG_FILE);
  openSqlite(path).exec('PRAGMA user_version = 999').close();
  const before = readFileSync(path);
  const catalog = new Catalog(folder);
  catalog.saveItem({ path: '/a' });
  catalog.close();
  expect(catalog.notice).toContain('newer Boxwood');
  expect(readFileSync(path)).toEqual(before);
});

test.for(['catalog-1', 'data'])(
  "the first release's %s learns what its items go with, and loses nothing",
  async (name) => {
    const folder = tempFolder();
    cpSync(join(packageRoot, 'fixtures/data/v1'), folder, { recursive: true });
    repoint(folder, PLACEHOLDER, folder);
    const workbench = start(join(folder, name));
    const { catalog } = workbench;
    const [[old], jobs, settings] = [catalog.items(), catalog.jobs(), catalog.settings()];
    const tags = catalog.tags(old.path);
    await workbench.refresh(old.path);
    expect(catalog.items()).toEqual([old]);

    const path = await workbench.locate(old.path, join(folder, 'texts'));
    expect(catalog.items()).toMatchObject([{ path, madeBy: 1, uses: [join(folder, 'images/feat_th0.2_max100_min2')] }]);
    expect([catalog.jobs(), catalog.settings(), catalog.tags(path)]).toEqual([jobs, settings, tags]);
    expect([jobs.length, tags.length]).toEqual([1, name === 'data' ? 1 : 0]);
  },
);

test('skipping bad items is offered for a bad line, and not for a file of the wrong kind', async () => {
  const folder = tempFolder();
  const [lines, boxes, tokenizer] = ['lines.jsonl', 'instances.json', 'vocab.txt'].map((name) => join(folder, name));
  writeVocabulary(tokenizer);
  writeFileSync(lines, '{"image":"a","caption":"a dog"}\n{"image":"b","caption":null}\n');
  const annotations = [{ id: 1, image_id: 1, category_id: 1, bbox: [0, 0, 1, 1] }];
  writeJson(boxes, { images: [{ id: 1, file_name: 'a.jpg' }], annotations, categories: [{ id: 1, name: 'dog' }] });
  const { jobs } = start(folder);
  const build = (file, skipBad) =>
    jobs.submit('text build', { files: [file], tokenizer, out: `${file}.db`, skipBad, threads: 1 }).finished;
  for (const [file, helps] of [
    [lines, true],
    [boxes, false],
  ]) {
    expect(isAboutAnItem(await build(file, false))).toBe(helps);
    expect((await build(file, true)).status).toBe(helps ? 'done' : 'failed');
  }
});
