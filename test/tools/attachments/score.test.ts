import { appendFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { runOperation } from '../../../core/operations/run.ts';
import { ensureTransformers } from '../../../core/setup/transformers.js';
import { argumentsOf, chmodTree, needFaults, run as runCommand } from '../../faults/processes.ts';
import { colourWorkspace, workspace } from '../../support/colour-dataset.ts';
import { makeDataset } from '../../support/datasets.ts';
import { failureOf } from '../../support/errors.ts';
import { writeTinyClip } from '../../support/tiny-clip.ts';
import { matrixOf, writeNpy } from '../../support/vectors.ts';

beforeAll(() => void ensureTransformers(), 600_000);

async function scoresOf(dataset) {
  const { samples } = await runOperation('dataset list', { dataset });
  return samples.map(({ fields: { score } }) => score && Number(score.toFixed(3)));
}

const pairs = (out) =>
  makeDataset(
    [
      { id: 'a', photos: [{ name: 'a.jpg' }], texts: ['one'] },
      { id: 'b', photos: [{ name: 'b.jpg' }], texts: ['one', { text: 'two', id: '77' }] },
      { id: 'c', photos: [{ name: 'c.jpg' }, { name: 'd.jpg' }], texts: ['one'] },
    ],
    { out },
  );

test('a sample gets the mean cosine of its pairs, whatever the order and the keys of the vectors', async () => {
  const { at, run, store } = workspace();
  const dataset = await pairs(at('set'));
  const textVectors = await store('t', { c: [0, 2], 77: [0, 5], 'b#0': [4, 0], a: [3, 4] });
  const imageVectors = await store('i', { 'd.jpg': [0, -1], 'b.jpg': [9, 0], 'a.jpg': [1, 0], 'c.jpg': [3, 4] });
  expect(await run('dataset score', { dataset, textVectors, imageVectors })).toMatchObject({
    count: 3,
    averaged: 2,
    textVectors: { idsAre: 'text', matched: 4 },
    imageVectors: { idsAre: 'photoName' },
  });
  expect(await scoresOf(dataset)).toEqual([0.6, 0.5, -0.1]);
});

test('a sample without all its vectors is an error that changes nothing, or has no score with --skip-bad', async () => {
  const { at, run, store } = workspace();
  const dataset = await pairs(at('set'));
  const textVectors = await store('t', { a: [1, 0], 77: [1, 0], c: [1, 0] });
  const input = { dataset, textVectors, imageVectors: await store('i', { a: [1, 0], b: [1, 0], c: [0, 1] }) };
  expect((await failureOf(run('dataset score', input))).message).toMatch(/no vector for the sample's text 1 of 2/);
  expect((await run('inspect', { path: dataset })).fields).toEqual([]);
  expect(await run('dataset score', { ...input, skipBad: true })).toMatchObject({ count: 2, skipped: [{ item: 'b' }] });
  expect(await scoresOf(dataset)).toEqual([1, null, 0]);
  await run('dataset score', { ...input, where: "id = 'c'" });
  expect(await scoresOf(dataset)).toEqual([null, null, 0]);
});

test('vectors without ids go by position, never by a number that looks like an id', async () => {
  const { at, run } = workspace();
  const samples = ['1', '0'].map((id) => ({ id, photos: [{ name: id }], texts: ['a'] }));
  const dataset = await makeDataset(samples, { out: at('set') });
  const textVectors = writeNpy(
    at('t.npy'),
    matrixOf([
      [1, 0],
      [1, 0],
    ]),
  );
  const imageVectors = writeNpy(
    at('i.npy'),
    matrixOf([
      [1, 0],
      [0, 1],
    ]),
  );
  expect(await run('dataset score', { dataset, textVectors, imageVectors })).toMatchObject({
    imageVectors: { idsAre: 'position' },
  });
  expect(await scoresOf(dataset)).toEqual([1, 0]);
  writeNpy(
    imageVectors,
    matrixOf([
      [1, 0],
      [0, 1],
      [1, 1],
    ]),
  );
  const failure = await failureOf(run('dataset score', { dataset, textVectors, imageVectors, skipBad: true }));
  expect(failure.code).toBe('shape-mismatch');
});

test('a model scores in one step, as its attached vectors do, and hits name their samples', async () => {
  const { folder, at, run, dataset, model } = await colourWorkspace();
  await run('dataset score', { dataset, model });
  expect(await scoresOf(dataset)).toEqual([1, 1, 1, 0]);
  expect(readdirSync(folder).sort()).toEqual(['model', 'pets', 'photos']);
  expect((await failureOf(run('index build', { sources: [dataset], out: at('index') }))).hint).toMatch(/vectors embed/);

  expect(await run('vectors embed', { source: dataset, model, out: at('i') })).toMatchObject({
    modality: 'image',
    count: 4,
  });
  await run('vectors embed', { source: dataset, model, of: 'texts', out: at('t'), blockSize: 3 });
  expect(await run('dataset score', { dataset })).toMatchObject({ count: 4, textVectors: { path: at('t') } });
  expect(await scoresOf(dataset)).toEqual([1, 1, 1, 0]);
  const swapped = { dataset, textVectors: at('i'), imageVectors: at('t') };
  expect((await failureOf(run('dataset score', swapped))).message).toMatch(/were made from texts/);

  expect(await failureOf(run('index build', { sources: [dataset], out: at('index') }))).toMatchObject({
    code: 'ambiguous',
  });
  await run('index build', { sources: [dataset], of: 'photos', top: 'score:75%', out: at('index') });
  const [hits] = (await run('index search', { index: at('index'), text: 'red' })).results;
  expect(hits).toHaveLength(3);
  expect(hits[0]).toMatchObject({ photo: 'red.png', texts: ['red'] });
  await run('index build', { sources: [at('t')], out: at('texts') });
  const [[hit]] = (await run('index search', { index: at('texts'), text: 'green' })).results;
  expect(hit).toMatchObject({ photo: 'green.png', text: 'green' });
  expect(await run('map', { source: dataset, of: 'texts', out: at('map') })).toMatchObject({ count: 4 });
  const { attachments } = await run('inspect', { path: dataset });
  expect(attachments.map(({ kind, stale }) => stale ?? kind)).toEqual(['vectors', 'vectors', 'index', 'map']);

  appendFileSync(at('photos/red.png'), 'more');
  expect((await failureOf(run('dataset score', { dataset }))).message).toMatch(/photos that have changed/);
});

test('vectors of two models are refused', async () => {
  const { at, run, dataset, model } = await colourWorkspace();
  const other = writeTinyClip(at('other'));
  appendFileSync(join(other, 'onnx/text_model.onnx'), Buffer.from([0x28, 1]));
  await run('vectors embed', { source: dataset, model, out: at('i') });
  await run('vectors embed', { source: dataset, model: other, of: 'texts', out: at('t') });
  expect(await failureOf(run('dataset score', { dataset }))).toMatchObject({ code: 'model-mismatch' });
});

test('a read-only dataset is an input all the same', async (context) => {
  needFaults(context);
  const { at, dataset, model } = await colourWorkspace();
  const command = (name, input) => runCommand(argumentsOf(name, input));
  const notAttached = { status: 0, stderr: expect.stringMatching(/is not attached/) };
  chmodTree('a-w', dataset);
  try {
    expect(await command('vectors embed', { source: dataset, model, out: at('i') })).toMatchObject(notAttached);
    const input = { sources: [dataset], vectors: at('i'), where: "photo != 'red.png'", out: at('index') };
    expect(await command('index build', input)).toMatchObject(notAttached);
    const { results } = await runOperation('index search', { index: at('index'), text: 'red' });
    expect(results[0][0].photo).toBe('wrong.png');
    expect((await command('dataset score', { dataset, model })).error.code).toBe('permission-denied');
  } finally {
    chmodTree('u+w', dataset);
  }
});
