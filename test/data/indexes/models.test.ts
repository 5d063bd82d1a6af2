// Vectors of one model never meet those of another without --mix-models.
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { silentContext } from '../../../core/base/context.ts';
import { runOperation } from '../../../core/operations/run.ts';
import { ensureTransformers } from '../../../core/setup/transformers.js';
import { failureOf } from '../../support/errors.ts';
import { tempFolder } from '../../support/files.ts';
import { indexHash } from '../../support/indexes.ts';
import { writeTinyClip } from '../../support/tiny-clip.ts';
import { matrixOf, writeNpy } from '../../support/vectors.ts';

beforeAll(() => void ensureTransformers(), 600_000);

/** Changes one weight of the text tower. */
function retrain(model) {
  const file = join(model, 'onnx/text_model.onnx');
  const bytes = readFileSync(file);
  bytes.writeFloatLE(0.2, bytes.indexOf(Buffer.from(Float32Array.of(0.1).buffer)));
  writeFileSync(file, bytes);
  return model;
}

async function project() {
  const root = tempFolder();
  const at = (name) => join(root, name);
  const warnings = [];
  const run = (name, input) => runOperation(name, input, { ...silentContext(), warn: (text) => warnings.push(text) });
  writeTinyClip(at('clip'));
  retrain(writeTinyClip(at('other')));
  async function embed(name, model, lines) {
    writeFileSync(at(`${name}.tsv`), ['id\ttext', ...lines].join('\n'));
    await run('vectors embed', { source: at(`${name}.tsv`), model: at(model), out: at(name) });
    return at(name);
  }
  const ours = await embed('ours', 'clip', ['a\tred', 'b\tgreen']);
  const more = await embed('more', 'clip', ['c\tblue sky']);
  const theirs = await embed('theirs', 'other', ['d\tblue red']);
  const { path: index } = await run('index build', { sources: [ours], out: at('index') });
  const best = async (options) => (await run('index search', { index, text: 'green', ...options })).results[0][0].id;
  return { at, run, embed, best, ours, more, theirs, index, warnings };
}

async function expectMismatch(work, path) {
  expect(await failureOf(work)).toMatchObject({
    code: 'model-mismatch',
    place: { path },
    hint: expect.stringContaining('--mix-models'),
  });
}

test('every command that compares vectors refuses two models, and obeys --mix-models', async () => {
  const { at, run, ours, more, theirs, index } = await project();
  const commands = (other, out) => [
    ['index estimate', { sources: [ours, other] }],
    ['index build', { sources: [ours, other], out: at(`${out}-both`) }],
    ['index build', { sources: [ours], factory: 'HNSW4', queries: other, out: at(`${out}-tuned`) }],
    ['index search', { index, queries: other }],
    ['index eval', { index, queries: other }],
    ['index eval', { index, queries: ours, vectors: [other] }],
    ['retrieval duplicates', { source: ours, against: other }],
    ['retrieval duplicates', { source: index, against: other }],
    ['index add', { index, sources: [other] }],
  ];
  for (const [name, input] of commands(more, 'same')) await run(name, input);
  const before = indexHash(index);
  for (const [name, input] of commands(theirs, 'mixed')) await expectMismatch(run(name, input), theirs);
  expect(indexHash(index)).toBe(before);
  for (const [name, input] of commands(theirs, 'mixed')) await run(name, { ...input, mixModels: true });
  expect((await run('inspect', { path: index })).count).toBe(4);
});

test('a mixed index names no model, and is evaluated and rebuilt without the flag', async () => {
  const { at, run, best, ours, theirs, index, warnings } = await project();
  await run('index add', { index, sources: [theirs], mixModels: true });
  expect(warnings).toEqual([expect.stringMatching(/They are mixed/)]);
  expect((await failureOf(best())).message).toMatch(/name it with --model/);
  expect(await best({ model: at('other') })).toBe('b');
  expect((await run('index eval', { index, queries: ours })).recall).toBe(1);
  expect((await run('index rebuild', { index })).count).toBe(3);
});

test('a rebuild refuses a source that another model has made again', async () => {
  const { at, run, more, index } = await project();
  await run('index add', { index, sources: [more] });
  await run('vectors embed', { source: at('more.tsv'), model: at('other'), out: more, force: true });
  await expectMismatch(run('index rebuild', { index }), more);
  expect((await run('index rebuild', { index, mixModels: true })).changedSources).toEqual([more]);
});

test('vectors of unknown origin join any model, and do not hide it', async () => {
  const { at, run, best, ours, theirs, index } = await project();
  const plain = writeNpy(at('plain.npy'), matrixOf([[0, 0, 1]]));
  await run('index add', { index, sources: [plain] });
  expect(await best()).toBe('b');
  await run('index build', { sources: [plain, ours], out: at('together') });
  await run('index build', { sources: [plain], out: at('later') });
  await run('index add', { index: at('later'), sources: [ours] });
  for (const path of [index, at('together'), at('later')]) {
    await expectMismatch(run('index add', { index: path, sources: [theirs] }), theirs);
    await expectMismatch(best({ index: path, model: at('other') }), path);
  }
});

test('a typed query needs the same weights, under any name', async () => {
  const { at, best, index } = await project();
  cpSync(at('clip'), at('copy'), { recursive: true });
  expect(await best({ model: at('copy') })).toBe('b');
  await expectMismatch(best({ model: at('other') }), index);
  expect(await best({ model: at('other'), mixModels: true })).toBe('b');
  retrain(at('clip'));
  await expectMismatch(best(), index);
  expect(await best({ model: at('copy') })).toBe('b');
});

test("retrieval takes one CLIP's two towers, and refuses those of two", async () => {
  const { at, run } = await project();
  const { folder: sample } = await run('sample', { out: at('sample'), count: 4, threads: 1 });
  const text = at('captions.db');
  await run('text build', {
    files: [join(sample, 'captions.json')],
    tokenizer: join(sample, 'vocab.txt'),
    out: text,
  });
  const embed = async (source, model, out) =>
    (await run('vectors embed', { source, model: at(model), out: at(out) })).path;
  const split = { text, imageVectors: await embed(join(sample, 'photos'), 'clip', 'photos') };
  const [same, other] = [await embed(text, 'clip', 'texts'), await embed(text, 'other', 'other-texts')];
  for (const [name, input] of [
    ['retrieval eval', split],
    ['retrieval mine', { ...split, negatives: 1, out: at('negatives'), force: true }],
  ]) {
    await run(name, { ...input, textVectors: same });
    await expectMismatch(run(name, { ...input, textVectors: other }), split.imageVectors);
    expect((await run(name, { ...input, textVectors: other, mixModels: true })).textVectors).toBe(other);
  }
});
