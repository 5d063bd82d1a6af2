import { mkdirSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { ensureTransformers } from '../../../core/setup/transformers.js';
import { colourPng, colourWorkspace, workspace } from '../../support/colour-dataset.ts';
import { failureOf } from '../../support/errors.ts';
import { extractionWorkspace } from '../../support/extraction.ts';
import { writeTinyClip } from '../../support/tiny-clip.ts';
import { writeTinyDinov2 } from '../../support/tiny-dinov2.ts';

test("leaving out a region's own photo still fills the page, and the command finds the same", async () => {
  const { at, run, photos, extract } = await extractionWorkspace({ 'a.png': 250, 'b.png': 200, 'c.png': 20 });
  const [dataset, index] = [at('set'), at('index')];
  await run('dataset create', { sources: [photos], out: dataset });
  const { path } = await extract({ source: dataset });
  await run('index build', { sources: [dataset], pool: 'regions', metric: 'l2', out: index });
  const ask = (input) =>
    run('lookup neighbours', { index, dataset, images: [{ path }], sample: 'a.png', k: 5, ...input });
  const samplesOf = ({ hits }) => hits.map(({ sample }) => sample.id[0]).join('');

  const [all, others] = [await ask(), await ask({ skipOwn: true })];
  expect([samplesOf(all), samplesOf(others)]).toEqual(['aaabb', 'bbbbc']);
  expect(samplesOf(await ask({ skipOwn: true, where: "id != 'b.png'" }))).toBe('cccc');
  expect(samplesOf(await ask({ where: 'false' }))).toBe('');
  const repeated = async ({ repeatable }) => (await run('index search', repeatable)).results[0].map(({ id }) => id);
  expect(await repeated(others)).toEqual(others.hits.map(({ id }) => id));
  expect(await repeated(all)).toEqual([all.query, ...all.hits].map(({ id }) => id));

  const starts = await run('lookup search starts', { index, dataset, where: "id != 'a.png'", k: 4 });
  expect(starts.map(({ sample, row }) => `${sample.id[0]}${row}`)).toEqual(['b0', 'c0', 'b1', 'c1']);
  expect(await run('lookup index reads', { index })).toEqual(['image']);
  const { box } = await run('lookup query vector', { index, image: `${photos}/a.png` });
  expect(box).toEqual([0, 0, 0.5, 0.5]);
});

test('hits of a dataset in shards have their samples, and an index says what it can be asked', async () => {
  ensureTransformers();
  const { at, run, dataset: loose, model } = await colourWorkspace();
  const dataset = at('set');
  await run('dataset export', { dataset: loose, format: 'webdataset', out: at('shards') });
  await run('dataset create', { sources: [at('shards')], out: dataset });
  async function indexOf(name, embedding) {
    await run('vectors embed', { source: dataset, out: at(`${name}-store`), ...embedding });
    await run('index build', { sources: [dataset], vectors: at(`${name}-store`), metric: 'cosine', out: at(name) });
    return at(name);
  }
  const words = await indexOf('words', { model, of: 'texts' });
  const looks = await indexOf('looks', { model: writeTinyDinov2(at('dino')), where: "text != 'green'" });

  const [green] = (await run('lookup neighbours', { index: words, dataset, text: 'green', k: 1 })).hits;
  expect(green.sample).toMatchObject({ text: 'green', photo: 0 });
  const { hits } = await run('lookup neighbours', { index: looks, dataset, image: at('photos/red.png'), k: 1 });
  expect(hits[0].sample).toMatchObject({ text: 'red', photo: 0 });

  const can = (index, question) => run('lookup can answer', { index, dataset, ...question });
  const sample = green.sample.id;
  expect([await can(words, { text: 'a' }), await can(looks, { text: 'a' })]).toEqual([true, false]);
  expect([await can(words, { sample }), await can(looks, { sample })]).toEqual([true, false]);
  expect(await can(words, { id: green.id, dim: 999 })).toBe(false);
  const failure = await failureOf(run('lookup neighbours', { index: looks, dataset, sample, k: 1 }));
  expect(failure.reason).toBe('the index has nothing of this sample');
  writeFileSync(`${model}/config.json`, '{"model_type": "bert"}');
  expect(await run('lookup index reads', { index: words })).toEqual(['text']);
});

test('vectors of an annotation file show their captions in hits, maps and duplicates', async () => {
  ensureTransformers();
  const { at, run } = workspace();
  const captions = ['red', 'red', 'blue', 'green', 'red blue', 'green blue'];
  const rows = captions.map((caption, n) => JSON.stringify({ id: `${n}#2`, image: `${n}.jpg`, caption }));
  mkdirSync(at('files'));
  writeFileSync(at('files/ann.jsonl'), rows.join('\n'));
  await run('vectors embed', { source: at('files/ann.jsonl'), model: writeTinyClip(at('model')), out: at('store') });
  await run('index build', { sources: [at('store')], metric: 'cosine', out: at('index') });
  await run('map', { source: at('index'), out: at('map') });
  const cards = await run('lookup map cards', { path: at('map'), points: [2, 4] });
  expect(cards.map(({ text }) => text)).toEqual(['blue', 'red blue']);
  await run('retrieval duplicates', { source: at('store'), out: at('pairs') });
  const { items } = await run('lookup pairs', { path: at('pairs'), images: [], offset: 0, limit: 1 });
  expect([items[0].a.text, items[0].b.text]).toEqual(['red', 'red']);
  expect((await run('lookup neighbours', { index: at('index'), id: '0#2', k: 1 })).hits[0].text).toBe('red');
});

test('duplicates among embedded photos show those photos', async () => {
  ensureTransformers();
  const { at, run } = workspace();
  mkdirSync(at('photos'));
  for (const name of ['a.png', 'b.png']) writeFileSync(at(`photos/${name}`), colourPng([200, 0, 0], 16));
  await run('vectors embed', { source: at('photos'), model: writeTinyClip(at('model')), out: at('store') });
  await run('retrieval duplicates', { source: at('store'), out: at('pairs') });
  const [{ a, b }] = (await run('lookup pairs', { path: at('pairs'), images: [], offset: 0, limit: 1 })).items;
  expect([a.card.photo, b.card.photo]).toEqual([at('photos/a.png'), at('photos/b.png')]);
});

test("duplicates among a dataset's vectors show its photos, and lead to its samples", async () => {
  ensureTransformers();
  const { at, run, dataset, model } = await colourWorkspace();
  await run('vectors embed', { source: dataset, model, out: at('store') });
  await run('retrieval duplicates', { source: at('store'), out: at('pairs') });
  const [{ a, b }] = (await run('lookup pairs', { path: at('pairs'), images: [], offset: 0, limit: 1 })).items;
  expect([a.card.photo, b.card.photo]).toEqual([`${dataset}#red.png`, `${dataset}#wrong.png`]);
  expect(await run('lookup sample ids', { path: dataset, of: at('pairs'), ids: [b.id] })).toEqual(['wrong.png']);
});

test('an index of vectors that were made under a filter says that it lacks the other samples', async () => {
  ensureTransformers();
  const { at, run, dataset, model } = await colourWorkspace();
  await run('vectors embed', { source: dataset, model, where: "id <> 'blue.png'", out: at('store') });
  const { path } = await run('index build', { sources: [dataset], out: at('index') });
  expect((await run('inspect', { path })).facts).toContainEqual([
    'Samples',
    expect.stringContaining("id <> 'blue.png'"),
  ]);
});
