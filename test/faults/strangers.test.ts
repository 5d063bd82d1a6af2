// No command deletes or changes a file that it did not write.
import { cpSync, existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as fc from 'fast-check';
import { beforeAll, expect, test } from 'vitest';
import { runOperation } from '../../core/operations/run.ts';
import { ensureTransformers } from '../../core/setup/transformers.js';
import { failureOf } from '../support/errors.ts';
import { snapshot, tempFolder } from '../support/files.ts';
import { findOperation } from '../support/operations.ts';
import { operationOf, WRITING_CASES, writingCases } from './commands.ts';
import { contentsOf } from './contents.ts';
import { chmodTree } from './processes.ts';
import { sharedSources } from './sources.ts';

beforeAll(() => void ensureTransformers(), 600_000);
const at = sharedSources();

/** Names that people use, and names close to those of an output's own files. */
const strangerName = fc.oneof(
  fc.constantFrom(
    'README.md',
    '.gitignore',
    '.git/HEAD',
    'runs/1/log.txt',
    'data.mdb.bak',
    'ids.txt',
    'old/boxwood.json',
  ),
  fc.constantFrom('index.faiss.old', 'old/index.faiss', 'part0.txt', 'part9/notes', 'my vectors.npy', '0.pkl.md5'),
  fc.stringMatching(/^my[a-z 0-9é._-]{1,8}$/),
);

const foldersUnder = (folder) =>
  readdirSync(folder, { recursive: true })
    .map((name) => join(folder, name))
    .filter((path) => lstatSync(path).isDirectory());

test.for(WRITING_CASES)("%s keeps a stranger's files in and beside its output", { timeout: 120_000 }, async (name) => {
  const [folder, saved] = [tempFolder(), tempFolder()];
  const { input, old, prepare, resumes } = writingCases(at, (...names) => join(folder, ...names))[name];
  const operation = operationOf(name);
  const takesForce = 'force' in findOperation(operation).input.shape;
  const run = (force) => runOperation(operation, takesForce ? { ...input, force } : input);
  await (prepare ? prepare() : runOperation(operation, { ...input, ...old }));
  cpSync(folder, saved, { recursive: true });
  await run(true);
  const undisturbed = contentsOf(folder);

  const keepsStrangers = async (names, force, inBlocks) => {
    rmSync(folder, { recursive: true });
    cpSync(saved, folder, { recursive: true });
    const places = [folder, ...foldersUnder(folder), ...(inBlocks ? [join(folder, resumes)] : [])];
    // An export has a README.md of its own.
    const planted = places
      .flatMap((place) => names.map((stranger) => join(place, stranger)))
      .filter((path) => !existsSync(path));
    for (const path of planted) {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, path);
    }
    const before = contentsOf(folder);
    const error = await run(force).then(
      () => undefined,
      (thrown) => thrown,
    );
    expect(planted.filter((path) => !existsSync(path) || readFileSync(path, 'utf8') !== path)).toEqual([]);
    if (error && (!force || inBlocks)) {
      expect(['output-exists', 'output-conflict']).toContain(error.code);
      expect(contentsOf(folder)).toEqual(before);
      return;
    }
    if (error) throw error;
    for (const path of planted) rmSync(path);
    expect(contentsOf(folder)).toEqual(undisturbed);
  };
  const names = fc.uniqueArray(strangerName, { minLength: 1, maxLength: 4 });
  const ways = [[true], [false], ...(resumes?.endsWith('blocks') ? [[true, true]] : [])];
  for (const [force, inBlocks] of ways) {
    const property = fc.asyncProperty(names, (drawn) => keepsStrangers(drawn, force, inBlocks));
    await fc.assert(property, { seed: WRITING_CASES.indexOf(name), numRuns: 2, endOnFailure: true });
  }
});

test('a home folder with an index.faiss from Python loses that file and no other', async () => {
  const home = tempFolder();
  mkdirSync(join(home, 'thesis'));
  for (const name of ['index.faiss', 'index.pkl', 'thesis/main.tex', '.bashrc']) writeFileSync(join(home, name), name);
  const before = snapshot(home);
  await runOperation('index build', { sources: [at('vectors.npy')], out: home, force: true });
  const anew = { 'index.faiss': expect.not.stringMatching(before['index.faiss']), 'boxwood.json': expect.any(String) };
  expect(snapshot(home)).toEqual({ ...before, ...anew });
});

test.for([
  ['map', 'positions.npy', () => ({ source: at('few') })],
  ['retrieval duplicates', 'pairs.jsonl', () => ({ source: at('few') })],
  ['vectors import', 'vectors.npy', () => ({ files: [at('few')] })],
  ['split', 'split.json', () => ({ source: at('texts'), parts: 2 })],
  ['index build', 'index.faiss ids.json', () => ({ sources: [at('few')] })],
])("%s does not take someone's own %s for its earlier output", async ([operation, names, input]) => {
  const home = tempFolder();
  for (const name of names.split(' ')) writeFileSync(join(home, name), '{"train": [1]}');
  const before = snapshot(home);
  expect((await failureOf(runOperation(operation, { ...input(), out: home, force: true }))).code).toBe(
    'output-conflict',
  );
  expect(snapshot(home)).toEqual(before);
});

test('no output takes the place of a file of its input, or of any other dataset', async () => {
  const folder = tempFolder();
  const to = (name) => join(folder, name);
  for (const name of ['images', 'texts', 'few', 'records']) cpSync(at(name), to(name), { recursive: true });
  chmodTree('u+w', folder);
  const before = snapshot(folder);
  for (const [operation, input, out] of [
    ['export', { paths: [to('images')] }, 'images/feat_th0.2_max100_min10/data.mdb'],
    ['export', { paths: [to('images')] }, 'images/nbb_th0.2_max100_min10.json'],
    ['export', { paths: [to('records')] }, 'records/a.tfrecord'],
    ['text export', { text: to('texts') }, 'texts/data.mdb'],
    ['text export', { text: to('texts') }, 'texts/id2len.json'],
    ['text export', { text: to('texts') }, 'few/vectors.npy'],
    ['vectors export', { store: to('few') }, 'few/vectors.npy'],
    ['buckets', { text: [to('texts')], numBb: 36, maxTokens: 1024 }, 'texts/meta.json'],
    ['batch', { plan: at('plan.json') }, 'texts/data.mdb'],
    ['records convert', { sources: [to('records')], to: 'tfrecord' }, 'records/a.tfrecord'],
    ['map', { source: to('few') }, 'few'],
    ['index build', { sources: [at('few')] }, 'texts'],
  ]) {
    const error = await failureOf(runOperation(operation, { ...input, out: to(out), force: true }));
    expect(error.code, `${operation} over ${out}`).toBe('output-conflict');
  }
  expect(snapshot(folder)).toEqual(before);
});

test('a file that is no part of a DB may be written into its folder, and written again', async () => {
  const text = join(tempFolder(), 'texts');
  cpSync(at('texts'), text, { recursive: true });
  chmodTree('u+w', text);
  for (const [operation, input] of [
    ['text export', { text, out: join(text, 'texts.csv') }],
    ['export', { paths: [text], out: join(text, 'texts.tar') }],
  ]) {
    const first = await runOperation(operation, input);
    expect(await runOperation(operation, { ...input, force: true })).toEqual(first);
  }
});
