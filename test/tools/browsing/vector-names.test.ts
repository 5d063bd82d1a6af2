import { copyFileSync, existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runOperation } from '../../../core/operations/run.ts';
import { failureOf } from '../../support/errors.ts';
import { tempFolder } from '../../support/files.ts';
import { numbered } from '../../support/records.ts';
import { jsonLines } from '../../support/sample-sources.ts';
import { clusteredMatrix, matrixOf, writeNpy } from '../../support/vectors.ts';

function setUp() {
  const folder = tempFolder();
  const at = (name, content) => (
    content !== undefined && writeFileSync(join(folder, name), content),
    join(folder, name)
  );
  const vectors = writeNpy(
    at('v.npy'),
    matrixOf([
      [3, 4],
      [0, 1],
      [6, 8],
    ]),
  );
  const rows = async (path, more) =>
    (await runOperation('lookup vector rows', { path, count: 3, offset: 1, limit: 9, ...more })).items;
  return { at, vectors, rows };
}

test('rows show their ids, columns, lengths and values', async () => {
  const { at, vectors, rows } = setUp();
  expect((await rows(vectors)).map(({ row, id, length, values }) => [row, id, length, ...values])).toEqual([
    [1, undefined, 1, 0, 1],
    [2, undefined, 10, 6, 8],
  ]);
  const table = at('v.jsonl', jsonLines(numbered(3, (row) => ({ id: `r${row}`, year: 2000 + row, vector: [row, 0] }))));
  await runOperation('vectors import', { files: [table], out: at('store') });
  for (const path of [table, at('store')])
    expect((await rows(path))[1]).toMatchObject({ row: 2, id: 'r2', length: 2, cells: { year: '2002' } });
});

test.for([
  ['names.txt', 'a dog, running\na cat\na cat\n', [{ text: 'a cat' }, { id: 'a cat~2', text: 'a cat' }]],
  ['names.json', '["a.jpg", "b.jpg", "c.jpg"]', [{ id: 'b.jpg', photo: 0 }, { id: 'c.jpg' }]],
  ['names.csv', 'id,caption\n9,A red dog\n8,A blue cat\n7,A tree', [{ id: '8', text: 'A blue cat' }, { id: '7' }]],
  [
    'same.csv',
    'file,caption\nb.jpg,A red dog\nb.jpg,A blue cat\nb.jpg,A tree',
    [{ text: 'A blue cat', photo: 0 }, { text: 'A tree' }],
  ],
])('%s names the rows in their order', async ([name, content, samples]) => {
  const { at, vectors, rows } = setUp();
  at('b.jpg', 'b');
  await runOperation('vectors name', { vectors, names: at(name, content), out: at('named') });
  expect((await rows(vectors, { dataset: at('named') })).map(({ sample }) => sample)).toMatchObject(samples);
});

test('names must fit exactly, and go by id where the vectors have ids', async () => {
  const { at, vectors, rows } = setUp();
  const name = (path, file, content) =>
    runOperation('vectors name', { vectors: path, names: at(file, content), out: at('named') });
  expect((await failureOf(name(vectors, 'two.txt', 'a\nb'))).reason).toBe('it has 2 names for 3 vectors');
  await runOperation('vectors import', { files: [vectors], ids: at('ids.txt', 'x\ny\nz'), out: at('store') });
  expect((await failureOf(name(at('store'), 'other.txt', 'x\ny\nw'))).reason).toContain('lacks 1 id, such as "z"');
  expect(existsSync(at('named'))).toBe(false);
  await name(at('store'), 'table.csv', 'id,caption\nz,The last one\nx,The first one\ny,The middle one');
  expect((await rows(at('store'), { dataset: at('named') })).map(({ sample }) => sample.text)).toEqual([
    'The middle one',
    'The last one',
  ]);
});

test.for(['Flat', 'IVF4,Flat'])("another tool's %s index is named, and its hits say so", async (factory) => {
  const { at } = setUp();
  await runOperation('index build', {
    sources: [writeNpy(at('many.npy'), clusteredMatrix(200, 8))],
    factory,
    metric: 'l2',
    out: at('ours'),
  });
  copyFileSync(at('ours/index.faiss'), at('bare.index'));
  const table = (idOf) =>
    at('t.csv', `id,caption\n${numbered(200, (row) => `${idOf(row)},Text number ${row}\n`).join('')}`);
  const name = (names) => runOperation('vectors name', { vectors: at('bare.index'), names, out: at('named') });
  if (factory !== 'Flat') expect((await failureOf(name(table((row) => 199 - row)))).code).toBe('ambiguous');
  await name(table((row) => `s${row}`));
  const { results } = await runOperation('index search', { index: at('bare.index'), queries: at('many.npy'), k: 1 });
  expect(results[17]).toMatchObject([{ id: '17', sample: 's17', texts: ['Text number 17'] }]);
});
