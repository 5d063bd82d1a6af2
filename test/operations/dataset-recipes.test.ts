import { rmSync } from 'node:fs';
import { beforeAll, expect, test } from 'vitest';
import { ensureTransformers } from '../../core/setup/transformers.js';
import { workspace, writeColourPhotos } from '../support/colour-dataset.ts';
import { samplesOf } from '../support/datasets.ts';
import { writeJson } from '../support/texts.ts';
import { writeTinyClip } from '../support/tiny-clip.ts';

beforeAll(() => void ensureTransformers(), 600_000);

const dataset = 'pets';
const create = ['dataset create', { sources: ['photos'], out: dataset }];

/** `replay` gives the names of the steps that ran. */
function recipeOf(steps) {
  const { at, run } = workspace();
  writeColourPhotos(at('photos'));
  writeTinyClip(at('model'));
  const listed = Object.values(steps).map(([operation, input]) => ({ operation, input }));
  const recipe = writeJson(at('recipe.json'), { formatVersion: 1, steps: listed });
  async function replay() {
    const done = (await run('run', { recipe })).steps;
    return Object.keys(steps).filter((_, index) => done[index].status !== 'skipped');
  }
  return { at, run, replay };
}

test('steps that change a dataset rerun nothing, and a changed tag reruns the steps that read it', async () => {
  const { at, run, replay } = recipeOf({
    create,
    photos: ['vectors embed', { source: dataset, model: 'model', out: 'i' }],
    texts: ['vectors embed', { source: dataset, model: 'model', of: 'texts', out: 't' }],
    score: ['dataset score', { dataset }],
    tag: ['dataset tag', { dataset, where: 'score < 0.5', add: ['bad'] }],
    index: ['index build', { sources: [dataset], of: 'photos', where: "NOT has_tag('bad')", out: 'index' }],
    list: ['dataset list', { dataset, out: 'all.csv' }],
  });
  expect(await replay()).toHaveLength(7);
  expect(await replay()).toEqual([]);

  await run('dataset tag', { dataset: at(dataset), add: ['seen'] });
  expect(await replay()).toEqual(['score', 'tag', 'list']);
  await run('dataset tag', { dataset: at(dataset), where: "photo = 'red.png'", add: ['bad'] });
  expect(await replay()).toEqual(['score', 'tag', 'index', 'list']);
  expect(await run('inspect', { path: at('index') })).toMatchObject({ count: 2 });
  expect(await replay()).toEqual([]);

  rmSync(at('t'), { recursive: true });
  expect(await replay()).toEqual(['texts', 'score', 'tag']);
  expect((await samplesOf(at(dataset))).every(({ tags }) => tags.includes('seen'))).toBe(true);
});

test('a step that changes what an earlier one read does not make them take turns for ever', async () => {
  const { replay } = recipeOf({
    create,
    tag: ['dataset tag', { dataset, add: ['new'] }],
    photos: ['vectors embed', { source: dataset, model: 'model', where: "has_tag('new')", out: 'i' }],
    duplicates: ['retrieval duplicates', { source: 'i', out: 'duplicates' }],
    untag: ['dataset tag', { dataset, where: 'duplicate_of NOT NULL', remove: ['new'] }],
  });
  expect(await replay()).toHaveLength(5);
  expect(await replay()).toEqual([]);
});

test('a dataset inside its own photo folder is not made again', async () => {
  const { replay } = recipeOf({ create: ['dataset create', { sources: ['photos'], out: 'photos/pets' }] });
  await replay();
  expect(await replay()).toEqual([]);
});

test('a scan reruns nothing, and its fields decide for the steps after it', async () => {
  const { at, run, replay } = recipeOf({
    create,
    scan: ['dataset scan', { dataset }],
    photos: ['vectors embed', { source: dataset, model: 'model', where: 'problem IS NULL', out: 'i' }],
    export: ['dataset export', { dataset, format: 'webdataset', where: 'problem IS NULL', out: 'shards' }],
  });
  expect(await replay()).toHaveLength(4);
  expect(await replay()).toEqual([]);
  await run('dataset tag', { dataset: at(dataset), add: ['seen'] });
  expect(await replay()).toEqual(['scan', 'export']);
  expect(await replay()).toEqual([]);
});
