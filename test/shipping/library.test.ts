import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import * as library from '../../core/library/index.js';
import { libraryTypes, TYPES_FILE } from '../../scripts/library-types.ts';
import { boxwoodJson } from '../support/cli.ts';
import { makeImageDb, writeFeatureFolder } from '../support/features.ts';
import { tempFolder } from '../support/files.ts';
import { makeTextDb } from '../support/texts.ts';
import { succeed, usersNode } from './support.ts';

const { run, openImageDb, openTextDb, BoxwoodError } = library;
const INDEX = join(import.meta.dirname, '../../core/library/index.js');

test('the exports are the promised ones', () => {
  expect(Object.keys(library).sort()).toEqual(['BoxwoodError', 'openImageDb', 'openTextDb', 'run']);
});

test('the types match the table of operations (if not, run "npm run types")', async () => {
  expect(readFileSync(TYPES_FILE, 'utf8')).toBe(await libraryTypes());
});

test('run gives what the command prints, also for calls made at once', async () => {
  const folder = tempFolder();
  const [images, texts] = [await makeImageDb(folder), await makeTextDb(folder)];
  const paths = [images.path, texts.path];
  const results = await Promise.all(paths.map((path) => run('inspect', { path })));
  expect(results).toEqual(paths.map((path) => boxwoodJson(['inspect', path])));
});

test.each([
  ['no such thing', {}, 'usage'],
  ['lookup operations', {}, 'usage'],
  ['inspect', { path: 3 }, 'usage'],
  ['inspect', { path: () => {} }, 'usage'],
  ['inspect', { path: '/no/such/file' }, 'not-found'],
])('run(%j, %j) rejects with %s', async (name, input, code) => {
  const error = await run(name, input).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(BoxwoodError);
  expect(error.code).toBe(code);
});

test('a cancelled run reports its progress until then, and leaves no output', async () => {
  const folder = tempFolder();
  const cancellation = new AbortController();
  const options = { signal: cancellation.signal, onProgress: () => cancellation.abort() };
  const running = run('sample', { out: join(folder, 'sample'), count: 100_000, threads: 1 }, options);
  await expect(running).rejects.toMatchObject({ code: 'cancelled' });
  expect(existsSync(join(folder, 'sample'))).toBe(false);
});

test('relative paths follow the program when it changes folder', () => {
  const [first, second] = [tempFolder(), tempFolder()];
  for (const folder of [first, second]) writeFeatureFolder(join(folder, 'npz'));
  const program = join(tempFolder(), 'program.mjs');
  writeFileSync(
    program,
    `import { run } from ${JSON.stringify(INDEX)};
    for (const folder of process.argv.slice(2)) {
      process.chdir(folder);
      await run('images build', { sources: ['npz'], out: 'db' });
    }`,
  );
  succeed([usersNode, program, first, second]);
  for (const folder of [first, second]) expect(readdirSync(folder).sort()).toEqual(['db', 'npz']);
});

test('an image DB gives the arrays that inspect shows', async () => {
  const { root, path } = await makeImageDb(tempFolder());
  const db = await openImageDb(root);
  onTestFinished(db.close);
  expect(db).toMatchObject({ path, count: 5 });
  const key = (await db.keys()).at(-1);
  const { record } = boxwoodJson(['inspect', root, '--key', key]);
  const arrays = Object.entries(await db.read(key));
  expect(arrays.map(([name]) => name)).toEqual(expect.arrayContaining(['features', 'norm_bb', 'conf']));
  for (const [name, { dtype, shape, data }] of arrays) expect({ dtype, shape, data: [...data] }).toEqual(record[name]);
  expect(Object.keys(await db.read(key, ['conf']))).toEqual(['conf']);

  await expect(db.read('absent')).rejects.toMatchObject({ code: 'unknown-key', place: { path, key: 'absent' } });
  await expect(db.read(7)).rejects.toMatchObject({ code: 'usage' });
  await expect(openImageDb(root, { numBb: 3 })).rejects.toMatchObject({ code: 'not-found' });
  await expect(openImageDb(root, { boxes: 3 })).rejects.toMatchObject({ code: 'usage' });
  await db.close();
  await expect(db.keys()).rejects.toThrow('closed');
});

test('a text DB gives its records, and its side files as plain data', async () => {
  const { path } = await makeTextDb(tempFolder());
  const db = await openTextDb(path);
  onTestFinished(db.close);
  const sideFile = (name) => JSON.parse(readFileSync(join(path, name), 'utf8'));
  expect(db.meta).toEqual(sideFile('meta.json'));
  const [ids, lengths] = await Promise.all([db.ids(), db.lengths()]);
  expect(Object.fromEntries(ids.map((id, index) => [id, lengths[index]]))).toEqual(sideFile('id2len.json'));
  const record = await db.read(ids[0]);
  expect(record.input_ids).toHaveLength(lengths[0]);
  expect(await db.textsOf(record.img_fname)).toEqual(sideFile('img2txts.json')[record.img_fname]);
  await expect(openTextDb(tempFolder())).rejects.toMatchObject({ code: 'unknown-format' });
});
