// No row is lost, invented or renumbered, and no other numbers pass for the vectors.
import { readFileSync, rmSync, symlinkSync } from 'node:fs';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { ndarray } from '../../../core/formats/arrays/ndarray.ts';
import { failureOf } from '../../support/errors.ts';
import { python } from '../../support/python.ts';
import { readAll } from '../../support/read-vectors.ts';
import { writeNpy } from '../../support/vectors.ts';
import { workspace } from './workspace.ts';

test.for([
  ['vectors import', (folder) => ({ files: [folder], skipBad: true })],
  ['vectors merge', (folder) => ({ folder })],
  ['index build', (folder) => ({ sources: [folder] })],
])('%s refuses a shard that is a dangling link, or is missing', async ([operation, inputOf]) => {
  const { at, npy, run } = workspace();
  for (const rank of [0, 2]) npy(`shards/${rank}.npy`, [rank, 1]);
  const failure = () => failureOf(run(operation, { ...inputOf(at('shards')), out: at('out') }));
  symlinkSync(at('purged.npy'), at('shards/1.npy'));
  expect((await failure()).message).toMatch(/1\.npy: it is a link to .*purged\.npy, which is gone/);
  rmSync(at('shards/1.npy'));
  expect((await failure()).message).toMatch(/lacks 1\.npy|rank 1 is missing/);
});

test('a skipped row keeps its number from those that are appended', async () => {
  const { at, npy, run } = workspace();
  await run('vectors import', { files: [npy('a.npy', [1, 1], [NaN, 1], [3, 1])], out: at('store'), skipBad: true });
  await run('vectors import', { files: [npy('b.npy', [4, 1])], out: at('store'), append: true });
  expect((await readAll(at('store'))).ids).toEqual(['0', '2', '3']);
});

test("pandas' header above whole numbers is no vector, unless --first-row says so", async () => {
  const { write } = workspace();
  const path = write('v.csv', '0,1,2,3\n7,0,9,4\n2,2,5,1\n');
  const { rows, warnings } = await readAll(path);
  expect([rows.flat(), warnings]).toEqual([[7, 0, 9, 4, 2, 2, 5, 1], [expect.stringContaining('read as a header')]]);
  expect((await readAll(path, { firstRow: 'vector' })).rows).toHaveLength(3);
  expect((await readAll(write('arange.csv', '0,1,2\n3,4,5\n'))).rows).toHaveLength(2);
  expect((await failureOf(readAll(write('pair.csv', '0,1\n7,3\n')))).code).toBe('ambiguous');
});

test('every line of a damaged table is kept, skipped or passed over, and rows keep their numbers', async () => {
  const { at, write, run } = workspace();
  const kinds = fc.array(fc.constantFrom('good', 'good', 'blank', 'comment', 'word', 'short', 'empty'), {
    maxLength: 8,
  });
  const property = fc.asyncProperty(kinds, async (drawn) => {
    const all = [...Array(10).fill('good'), ...drawn, 'good'];
    const bad = { blank: '', comment: '# a note', word: '1.5,x,2.5', short: '1.5,2.5', empty: ',,' };
    const isRow = (kind) => kind !== 'blank' && kind !== 'comment';
    const lines = all.map((kind, line) => bad[kind] ?? `${all.slice(0, line).filter(isRow).length}.5,1.5,2.5`);
    const files = [write('v.csv', ['a,b,c', ...lines, ''].join('\n'))];
    const { count, skipped, passedOver } = await run('vectors import', {
      files,
      out: at('s'),
      skipBad: true,
      force: true,
    });
    expect(passedOver.reduce((sum, entry) => sum + entry.count, count + skipped.length)).toBe(lines.length + 1);
    const { rows, ids } = await readAll(at('s'));
    expect(rows.map(([first]) => first - 0.5)).toEqual(ids.map(Number));
  });
  await fc.assert(property, { seed: 12, numRuns: 25 });
});

test('a column of lists, as pandas saves it, gives the vectors, and other numbers do not', async () => {
  const { write } = workspace();
  const table = (first, second) =>
    write('e.csv', `,text,n_tokens,score,embedding\n0,"a, b",12,0.5,"${first}"\n1,c,7,0.25,"${second}"\n`);
  for (const cells of [
    ['[-0.5, 1.25, 3]', '[2, 0, 1e2]'],
    ['[-0.5  1.25\n  3. ]', '[  2.   0. 100.]'],
    ['tensor([-0.5, 1.25, 3.])', '[np.float32(2.0), np.float32(0.0), np.float32(100.0)]'],
  ]) {
    for (const options of [{}, { column: 'embedding' }]) {
      const { rows, ids, metadata } = await readAll(table(...cells), options);
      expect([rows.flat(), ids]).toEqual([
        [-0.5, 1.25, 3, 2, 0, 100],
        ['0', '1'],
      ]);
      expect(metadata[0]).toEqual({ text: 'a, b', n_tokens: '12', score: '0.5' });
    }
  }
  expect((await failureOf(readAll(table('[1. 2. ... 9.]', '[1. 2. ... 9.]')))).message).toMatch(/line 2.*shortened/);
  for (const path of [table('[1, 2]', '[3, 4]'), write('plain.csv', 'id,x,y\na,1.5,2\n')])
    expect((await failureOf(readAll(path, { column: 'vector' }))).code).toBe('missing-field');
});

test('a serialised FAISS index is not one long vector', async (context) => {
  const { folder, at } = workspace();
  python(context)(
    `
    import faiss, os, pickle, numpy as np
    os.chdir(args)
    index = faiss.IndexFlatL2(8)
    index.add(np.ones((6, 8), "f4"))
    np.save("index.npy", faiss.serialize_index(index))
    with open("index.pkl", "wb") as file: pickle.dump(faiss.serialize_index(index), file)`,
    folder,
  );
  for (const name of ['index.npy', 'index.pkl'])
    expect((await failureOf(readAll(at(name)))).message).toContain('a serialised FAISS index');
  const bytes = writeNpy(
    at('bytes.npy'),
    ndarray(
      'uint8',
      [64],
      Uint8Array.from({ length: 64 }, (_, at) => at),
    ),
  );
  expect((await readAll(bytes)).rows[0]).toHaveLength(64);
});

test('a row too small for float16 is an error; a small value beside large ones only rounds', async () => {
  const { at, npy, run, refusal } = workspace();
  const input = { files: [npy('a.npy', [1, 1e-8], [0, 0], [1e-8, -2e-8], [1e-7, 4e-7])], out: at('store') };
  expect((await refusal('vectors import', input)).message).toMatch(/row 2: .*2\.0e-8.* too small for float16/);
  expect((await run('vectors import', { ...input, skipBad: true })).skipped).toHaveLength(2);
  expect((await readAll(at('store'))).rows.flat()).toEqual([1, 0, 0, 0]);
});

test("a store's checksum changes with any row, id or metadata, and with nothing else", async () => {
  const { at, write, run } = workspace();
  const checksum = async (rows, input = { force: true }) => {
    await run('vectors import', { files: [write('v.csv', `id,x,y,z,note\n${rows}\n`)], out: at('store'), ...input });
    return JSON.parse(readFileSync(at('store/boxwood.json'), 'utf8')).options.checksum;
  };
  const sums = [];
  for (const rows of ['a,1,2,3,p', 'b,1,2,3,p', 'a,1,2,3,q', 'a,1,2,4,p']) sums.push(await checksum(rows));
  expect(new Set(sums).size).toBe(4);
  expect(await checksum('a,1,2,3,p', { append: true, allowOverwrite: true })).toBe(sums[0]);
});

test('tables with their columns in different orders are not joined, and an empty column is named', async () => {
  const { at, write, refusal } = workspace();
  const files = [write('a.csv', 'id,x,y\na,1.5,2\n'), write('b.csv', 'id,y,x\nb,2,1.5\n')];
  expect((await refusal('vectors import', { files, out: at('s') })).message).toMatch(/b\.csv: its column "y".*a\.csv/);
  const { rows, warnings } = await readAll(write('c.csv', 'id,x,y,z\na,1.5,2,\nb,3,4.5,\n'));
  expect([rows[0], warnings]).toEqual([[1.5, 2], [expect.stringContaining('empty in the first rows: z')]]);
});
