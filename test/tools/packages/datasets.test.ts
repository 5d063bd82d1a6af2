import { execFileSync } from 'node:child_process';
import { appendFileSync, cpSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { workspace } from '../../support/colour-dataset.ts';
import { CLEAN, scannedWorkspace, scene, wholeSamples } from '../../support/curated.ts';
import { samplesOf } from '../../support/datasets.ts';
import { failureOf } from '../../support/errors.ts';
import { snapshot, tempFolder } from '../../support/files.ts';
import { realData } from '../../support/prerequisites.ts';
import { matrixOf, writeNpy } from '../../support/vectors.ts';

/** Exports and unpacks elsewhere. Then the workspace is emptied, as on another machine. */
async function send({ folder, run }, input) {
  const far = tempFolder();
  const before = snapshot(folder);
  const result = await run('export', { ...input, out: join(far, 'sent.tar') });
  expect(snapshot(folder)).toEqual(before);
  for (const name of readdirSync(folder)) rmSync(join(folder, name), { recursive: true });
  execFileSync('tar', ['-xf', 'sent.tar'], { cwd: far });
  for (const path of ['sent.tar', 'sent'])
    expect((await run('verify', { path: join(far, path) })).problems).toEqual([]);
  return { result, there: (name = '') => join(far, 'sent', name) };
}

test('a dataset arrives whole, with its photos and what is attached', async () => {
  const { at, run, ...space } = workspace();
  const dataset = at('shapes');
  await run('sample', { out: at('sample'), count: 6, threads: 1 });
  await run('dataset create', { sources: [at('sample/photos')], out: dataset });
  await run('dataset scan', { dataset, threads: 1 });
  await run('images build', { sources: [at('sample/features')], out: at('img_db'), threads: 1 });
  await run('index build', { sources: [at('img_db')], out: at('index') });
  await run('dataset attach', { dataset, paths: [at('img_db'), at('index')] });
  const expected = await wholeSamples(dataset);

  const { result, there } = await send({ ...space, run }, { paths: [dataset] });
  expect(result.datasets.map(({ kind }) => kind)).toEqual(['dataset', 'image-db', 'index']);
  expect(await wholeSamples(there('shapes'))).toEqual(expected);
  const { attachments, lostSources } = await run('inspect', { path: there('shapes') });
  expect([attachments.map(({ stale }) => stale), lostSources]).toEqual([[undefined, undefined], []]);
  const [[hit]] = (await run('index search', { index: there('index'), id: 'shapes_000000000002.npz', k: 1 })).results;
  expect(hit.sample).toBe('shapes_000000000002.png');
  expect((await run('check', { paths: [there()] })).problems.filter(({ path }) => path === there('shapes'))).toEqual(
    [],
  );
  expect(readFileSync(there('README.md'), 'utf8')).toContain('The photos travel in this package');
  expect(
    execFileSync('tar', ['-tf', there('shapes/photos-00000.tar')])
      .toString()
      .trim()
      .split('\n'),
  ).toHaveLength(6);
});

test('a filter packs only its samples, and only attachments that were made from just those', async () => {
  const space = await scannedWorkspace();
  const { at, run, dataset, warnings } = space;
  await run('sample', { out: at('sample'), count: 40, threads: 1 });
  await run('text build', {
    files: [dataset],
    where: CLEAN,
    tokenizer: at('sample/vocab.txt'),
    out: at('texts'),
    threads: 1,
  });
  await run('buckets', { text: [at('texts')], numBb: 10, maxTokens: 1024, out: at('plan.json') });
  await run('dataset attach', { dataset, paths: [at('plan.json')] });
  writeNpy(at('all.npy'), matrixOf(Array.from({ length: 25 }, (_, row) => [row, 1])));
  await run('dataset attach', { dataset, paths: [at('all.npy')], of: 'photos' });
  const ids = (await samplesOf(dataset, { where: CLEAN })).map(({ id }) => id);
  warnings.length = 0;

  const { result, there } = await send(space, { paths: [dataset], where: CLEAN });
  expect(result.leftOut).toEqual([{ path: 'scenes', kind: 'dataset', count: 5, total: 25 }]);
  expect(result.datasets.map(({ path, count }) => [path, count])).toEqual([
    ['scenes', 20],
    ['texts', 20],
  ]);
  expect(warnings.join()).toContain('all.npy does not go with the dataset');
  expect((await wholeSamples(there('scenes'))).map(({ id }) => id)).toEqual(ids);
  expect(readFileSync(there('scenes/photos-00000.tar')).includes('404 Not Found')).toBe(false);
  expect(readFileSync(there('README.md'), 'utf8')).toContain('3 by problem IS NULL; 2 by duplicate_of IS NULL');
  expect((await run('check', { paths: [there()] })).problems).toEqual([]);
});

test('an attached plan is as fresh in the package as it was', async () => {
  const space = await scannedWorkspace();
  const { at, run, dataset } = space;
  await run('sample', { out: at('sample'), count: 40, threads: 1 });
  await run('text build', {
    files: [dataset],
    where: CLEAN,
    tokenizer: at('sample/vocab.txt'),
    out: at('db/texts'),
    threads: 1,
  });
  await run('buckets', { text: [at('db/texts')], numBb: 10, maxTokens: 1024, out: at('plan.json') });
  await run('dataset attach', { dataset, paths: [at('plan.json')] });
  const { there } = await send(space, { paths: [dataset] });
  const { problems, checked } = await run('check', { paths: [there('scenes')], where: CLEAN });
  expect([problems, checked.map(({ kind }) => kind)]).toEqual([[], ['dataset', 'text-db', 'plan']]);
});

test('photos that are packed anyway are linked to, also by the parts of a split', async () => {
  const space = await scannedWorkspace();
  const { at, run, dataset } = space;
  await run('split', { source: dataset, parts: 2, out: at('split') });
  const expected = await wholeSamples(at('split/part1'));
  const { there } = await send(space, { paths: [at('split'), at('photos')] });
  expect(readdirSync(there('split/part1')).sort()).toEqual(['boxwood.json', 'dataset.sqlite']);
  expect(await wholeSamples(there('split/part1'))).toEqual(expected);
});

test('an unpacked dataset can be packed again with fewer samples', async () => {
  const { there } = await send(...(await scannedWorkspace().then((space) => [space, { paths: [space.dataset] }])));
  const space = workspace();
  cpSync(there('scenes'), space.at('scenes'), { recursive: true });
  const where = `id = '${scene(9)}'`;
  const expected = await wholeSamples(space.at('scenes'), { where });
  const again = await send(space, { paths: [space.at('scenes')], where });
  expect(await wholeSamples(again.there('scenes'))).toEqual(expected);
  expect(again.result.count).toBe(4);
});

test('a photo that went or changed unseen stops the export; one that a scan reported does not', async () => {
  const { at, run, dataset, warnings } = await scannedWorkspace();
  const pack = (flags) => run('export', { paths: [dataset], out: at('out.tar'), ...flags });
  rmSync(at(`photos/${scene(7)}`));
  expect(await failureOf(pack())).toMatchObject({ code: 'missing-image', place: { key: scene(7) } });
  await run('dataset scan', { dataset, threads: 1 });
  await pack();
  expect(warnings.at(-1)).toBe('scenes names 1 photo for which there is no file to pack.');
  appendFileSync(at(`photos/${scene(8)}`), 'x');
  expect(await failureOf(pack({ force: true }))).toMatchObject({ code: 'changed-source' });
  for (const flags of [{ exclude: [at('photos/scene_01.txt')] }, { paths: [at('photos')], where: CLEAN }]) {
    expect(await failureOf(pack(flags))).toMatchObject({ code: 'usage' });
  }
});

test.for(['webdataset-shards/cc12m', 'webdataset-shards/dalle2', 'hf-image-datasets/image-bytes.parquet'])(
  'the real %s arrives with equal bytes',
  async (name, context) => {
    const space = workspace();
    await space.run('dataset create', { sources: [realData(context, name)], out: space.at('d') });
    const expected = await wholeSamples(space.at('d'));
    const { there } = await send(space, { paths: [space.at('d')] });
    expect(await wholeSamples(there('d'))).toEqual(expected);
    expect(readdirSync(there('d'))).toContain('photos-00000.tar');
  },
);
