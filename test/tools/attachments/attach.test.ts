import { cpSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { workspace } from '../../support/colour-dataset.ts';
import { makeDataset, samplesOf } from '../../support/datasets.ts';
import { failureOf } from '../../support/errors.ts';
import { makeImageDb } from '../../support/features.ts';
import { tempFolder } from '../../support/files.ts';
import { captionText, makeTextDb } from '../../support/texts.ts';
import { matrixOf, writeNpy } from '../../support/vectors.ts';

const named = (...names) => names.map((name) => ({ name }));
const letters = (out) =>
  makeDataset(
    ['a', 'b', 'c'].map((id) => ({ id, photos: named(`pets/${id}.jpg`), texts: [`text ${id}`] })),
    { out },
  );

/** The samples of `cocoCaptions`. */
const coco = (out, textOf = captionText) =>
  makeDataset(
    [1, 2, 3, 4, 5].map((image) => ({
      id: String(image),
      photos: named(`COCO_train2014_${String(image).padStart(12, '0')}.jpg`),
      texts: [2 * image - 1, 2 * image].map((id) => ({ id: String(id), text: textOf(id) })),
    })),
    { out },
  );

test('DBs, a plan, an index and a map are attached, each with the way its ids match', async () => {
  const { folder, at, run } = workspace();
  const dataset = await coco(at('coco'));
  const images = await makeImageDb(folder, { count: 6 });
  const texts = await makeTextDb(folder);
  await run('buckets', { text: [texts.path], numBb: 10, maxTokens: 1024, out: at('plan.json') });
  await run('index build', { sources: [at('img_db')], pool: 'regions', out: at('index') });
  await run('map', { source: at('img_db'), out: at('map') });
  const paths = [at('img_db'), texts.path, at('plan.json'), at('index'), at('map')];
  expect((await run('dataset attach', { dataset, paths })).attached).toMatchObject([
    { kind: 'image-db', path: images.path, idsAre: 'imageKey', ids: 6, matched: 5, samples: 5, names: { name: 5 } },
    { kind: 'text-db', idsAre: 'text', matched: 10, samples: 5 },
    { kind: 'plan', idsAre: 'text', matched: 10 },
    { kind: 'index', idsAre: 'imageKey', samples: 5 },
    { kind: 'map', idsAre: 'imageKey', matched: 5 },
  ]);
  const [[hit]] = (await run('index search', { index: at('index'), id: `${images.keys[2]}#1`, k: 1 })).results;
  expect(hit).toMatchObject({ sample: '3', photo: 'COCO_train2014_000000000003.jpg' });
  expect(hit.texts).toEqual([captionText(5), captionText(6)]);

  expect(await run('index build', { sources: [dataset], where: "id != '2'", out: at('four') })).toMatchObject({
    count: 4,
  });
  const [hits] = (await run('index search', { index: at('four'), id: images.keys[0] })).results;
  expect(hits.map(({ sample }) => sample).sort()).toEqual(['1', '3', '4', '5']);

  await run('dataset detach', { dataset, paths: [at('img_db'), at('index')] });
  const { attachments } = await run('inspect', { path: dataset });
  expect(attachments.map(({ kind }) => kind)).toEqual(['text-db', 'plan', 'map', 'index']);
  expect((await run('index search', { index: at('index'), id: `${images.keys[2]}#1` })).results[0][0].sample).toBe(
    undefined,
  );
});

test('the text DB of other texts with the same ids is refused', async () => {
  const { folder, at, run } = workspace();
  const dataset = await coco(at('coco'), (id) => `something else ${id}`);
  const { path } = await makeTextDb(folder);
  expect((await failureOf(run('dataset attach', { dataset, paths: [path] }))).message).toMatch(
    /10 of 10 texts .* differ/,
  );
});

test('an image key that two photos lead to belongs to neither', async () => {
  const { at, run, store } = workspace();
  const photos = ['cats/1a.jpg', 'dogs/1a.jpg', 'cats/2b.jpg'];
  const dataset = await makeDataset(
    photos.map((name) => ({ photos: named(name) })),
    { out: at('set') },
  );
  const paths = [await store('keys', { '1a.npz': [1, 0], '2b.npz': [0, 1] })];
  expect((await run('dataset attach', { dataset, paths })).attached).toMatchObject([
    { idsAre: 'imageKey', matched: 1, samples: 1, unmatchedExamples: ['1a.npz'] },
  ]);
});

test('a name that two shards give to different photos leads to no sample', async () => {
  const { at, run, store } = workspace();
  const photos = [[{ name: 'x.jpg', offset: 1 }], [{ name: 'x.jpg', offset: 2 }], named('y.jpg'), named('y.jpg')];
  const dataset = await makeDataset(
    photos.map((own) => ({ photos: own })),
    { out: at('set') },
  );
  const paths = [await store('named', { 'x.jpg': [1, 0], 'y.jpg': [0, 1] })];
  expect((await run('dataset attach', { dataset, paths })).attached).toMatchObject([
    { idsAre: 'photoName', matched: 1, ambiguous: 1, samples: 2 },
  ]);
});

test('ids that fit two ways with different samples need --ids-are', async () => {
  const { at, run, store } = workspace();
  const samples = [1, 2].map((id) => ({ id: String(id), texts: [{ id: String(3 - id), text: 'a' }] }));
  const input = {
    dataset: await makeDataset(samples, { out: at('set') }),
    paths: [await store('v', { 1: [1], 2: [2] })],
  };
  expect(await failureOf(run('dataset attach', input))).toMatchObject({ code: 'ambiguous' });
  expect((await run('dataset attach', { ...input, idsAre: 'text' })).attached).toMatchObject([{ modality: 'text' }]);
});

test('vectors without ids go by position only if there is one for each sample, and all or none are attached', async () => {
  const { at, run } = workspace();
  const dataset = await letters(at('set'));
  const three = writeNpy(
    at('three.npy'),
    matrixOf([
      [1, 0],
      [0, 1],
      [1, 1],
    ]),
  );
  const two = writeNpy(
    at('two.npy'),
    matrixOf([
      [1, 0],
      [0, 1],
    ]),
  );
  expect((await failureOf(run('dataset attach', { dataset, paths: [three, two] }))).message).toMatch(
    /2 vectors without ids.* 3 samples/,
  );
  expect((await run('inspect', { path: dataset })).attachments).toEqual([]);
  expect((await run('dataset attach', { dataset, paths: [three] })).attached).toMatchObject([{ idsAre: 'position' }]);
  await run('index build', { sources: [dataset], where: "id != 'a'", out: at('index') });
  const [hits] = (await run('index search', { index: at('index'), queries: two })).results;
  expect(hits).toMatchObject([
    { id: 'c', sample: 'c', score: 1, photo: 'pets/c.jpg', texts: ['text c'] },
    { id: 'b', score: 0 },
  ]);
});

test('an attachment moves with its dataset, and is reported when it is gone, changed or filtered otherwise', async () => {
  const { folder, at, run, store, warnings } = workspace();
  const dataset = await letters(at('set'));
  await run('dataset attach', { dataset, paths: [await store('v', { a: [1, 0], b: [0, 1], c: [1, 1] })] });
  await run('dataset tag', { dataset, where: "id != 'c'", add: ['good'] });
  await run('index build', { sources: [dataset], where: "has_tag('good')", out: at('index') });
  const causes = async (path = dataset) =>
    (await run('inspect', { path })).attachments.map(({ stale }) => stale?.cause);
  expect((await run('dataset attach', { dataset, paths: [at('index')] })).attached).toMatchObject([{ ids: 2 }]);
  const copy = join(tempFolder(), 'copy');
  cpSync(folder, copy, { recursive: true });

  await run('dataset tag', { dataset, add: ['good'] });
  expect(await causes()).toEqual([undefined, 'filter']);
  expect((await run('index search', { index: at('index'), id: 'a' })).results[0][0].sample).toBe('a');
  expect(warnings.at(-1)).toMatch(/filter that kept 2 samples, and now keeps others/);
  expect((await failureOf(run('index eval', { index: at('index'), queries: at('v.npy') }))).message).toMatch(
    /filter keeps other/,
  );
  expect(await run('index rebuild', { index: at('index') })).toMatchObject({ count: 3 });
  expect(await causes()).toEqual([undefined, undefined]);

  writeFileSync(at('v.ids'), 'c\nb\na');
  await run('vectors import', { files: [at('v.npy')], ids: at('v.ids'), out: at('v'), force: true });
  renameSync(at('index'), at('elsewhere'));
  expect(await causes()).toEqual(['changed', 'missing']);
  expect(await failureOf(run('map', { source: dataset, out: at('map') }))).toMatchObject({ code: 'changed-source' });

  rmSync(folder, { recursive: true });
  expect(await causes(join(copy, 'set'))).toEqual([undefined, undefined]);
  expect((await run('index search', { index: join(copy, 'index'), id: 'b' })).results[0][0].sample).toBe('b');
});

test('duplicates among attached vectors set duplicate_of and leak; conversations must also say the same', async () => {
  const { at, run, store } = workspace();
  const turn = (text) => [{ text, role: 'human' }];
  const texts = { a: ['x'], b: ['y'], c: ['z'], d: turn('one'), e: turn('two'), f: turn('one') };
  const dataset = await makeDataset(
    Object.entries(texts).map(([id, own]) => ({ id, texts: own, photos: named(`${id}.jpg`) })),
    { out: at('set') },
  );
  const source = await store('v', {
    f: [0, 0, 1],
    b: [1, 0, 0],
    a: [1, 0.01, 0],
    c: [0, 1, 0],
    d: [0, 0, 1],
    e: [0, 0, 1],
  });
  await run('dataset attach', { dataset, paths: [source], of: 'photos' });
  const field = async (name) => (await samplesOf(dataset)).map(({ fields }) => fields.get(name));
  expect(await run('retrieval duplicates', { source })).toMatchObject({ dataset, duplicates: 2 });
  expect(await field('duplicate_of')).toEqual([null, 'a', null, null, null, 'd']);
  await run('retrieval duplicates', { source: dataset, where: "id != 'a'" });
  expect(await field('duplicate_of')).toEqual([null, null, null, null, null, 'd']);

  const against = await letters(at('test'));
  await run('dataset attach', {
    dataset: against,
    paths: [await store('t', { 'pets/b.jpg': [0, 1, 0] })],
    of: 'photos',
  });
  expect(await run('retrieval duplicates', { source: dataset, against })).toMatchObject({ leaks: 1 });
  expect(await field('leak')).toEqual([null, null, 'b', null, null, null]);

  // c is near b, which is near a. It is far from a, so it stays, but on the same side of a split.
  const chain = await store('chain', { a: [1, 0, 0], b: [1, 0.25, 0], c: [1, 0.55, 0] });
  await run('dataset attach', { dataset, paths: [chain], of: 'photos' });
  await run('retrieval duplicates', { source: chain });
  expect(await field('duplicate_of')).toEqual([null, 'a', null, null, null, null]);
  expect((await field('photo_group')).slice(0, 3)).toEqual(['a', 'a', 'a']);
});

test.for(['index build', 'map', 'retrieval duplicates', 'vectors embed'])(
  '%s refuses --where without a dataset',
  async (name) => {
    const { at, run, store } = workspace();
    const source = await store('v', { a: [1] });
    const input = { ...(name === 'index build' ? { sources: [source] } : { source }), where: 'true', out: at('out') };
    expect((await failureOf(run(name, input))).message).toMatch(/--where applies only to a dataset/);
  },
);
