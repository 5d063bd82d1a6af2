// What every FAISS engine must do.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { toFloat32 } from '../../core/formats/array-values.ts';
import { findEngine } from '../../core/indexes/engine.ts';
import { runOperation } from '../../core/operations/run.ts';
import { numberedIds } from '../../core/vectors/ids.ts';
import { failureOf } from '../support/errors.ts';
import { tempFolder } from '../support/files.ts';
import { need } from '../support/prerequisites.ts';
import { bruteForce, randomMatrix, work, writeNpy } from '../support/vectors.ts';

const matrix = randomMatrix(400, 16);
const vectors = toFloat32(matrix);

function engineFor(context) {
  const engine = findEngine();
  need(context, engine, 'there is no FAISS library');
  return engine;
}

test.for([
  ['float16', 'ip'],
  ['float16', 'l2'],
  ['float32', 'ip'],
  ['float32', 'l2'],
])('an exact %s %s index is byte for byte the one that FAISS writes', async ([dtype, metric], context) => {
  const folder = tempFolder();
  const stored = randomMatrix(50, 9, { dtype });
  const sources = [writeNpy(join(folder, 'v.npy'), stored)];
  const { path, factory } = await runOperation('index build', { sources, out: join(folder, 'index'), metric });
  const index = await engineFor(context).create(factory, 9, metric, work);
  await index.add(toFloat32(stored), numberedIds(0, 50), work);
  await index.write(join(folder, 'theirs'), work);
  expect(readFileSync(join(path, 'index.faiss')).equals(readFileSync(join(folder, 'theirs')))).toBe(true);
});

test('a trained index keeps 64-bit ids through a file with any name', async (context) => {
  const engine = engineFor(context);
  const path = join(tempFolder(), '索引 "1".faiss');
  const ids = numberedIds(0, 400).map((row) => 2n ** 62n + row);
  const built = await engine.create('IVF1,Flat', 16, 'l2', work);
  await built.train(vectors, work);
  await built.add(vectors, ids, work);
  await built.write(path, work);
  const index = await engine.read(path, work);
  const { labels } = await index.search(vectors.subarray(0, 16), 5, work);
  expect([...labels]).toEqual(bruteForce(matrix, randomMatrix(1, 16), 'l2', 5)[0].map(({ row }) => ids[row]));
  expect(await index.reconstruct(ids.slice(2, 3), work)).toEqual(vectors.slice(32, 48));
  expect(await failureOf(index.reconstruct(BigInt64Array.of(2n), work))).toMatchObject({ code: 'unknown-key' });
});

test('what FAISS refuses, or would crash on, is an error', async (context) => {
  const engine = engineFor(context);
  expect((await failureOf(engine.create('Nonsense', 16, 'ip', work))).reason).toMatch(/^FAISS reports: .*Nonsense/);
  const index = await engine.create('IVF8,Flat', 16, 'l2', work);
  expect((await failureOf(index.train(vectors.subarray(0, 32), work))).message).toMatch(/training points/);
  await index.train(vectors, work);
  const error = await failureOf(index.add(vectors.with(35, NaN), undefined, work));
  expect(error).toMatchObject({ code: 'non-finite', place: { row: 2 } });
});

test('a full disk is reported', async (context) => {
  if (!existsSync('/dev/full')) context.skip('this system has no /dev/full');
  const index = await engineFor(context).create('Flat', 16, 'ip', work);
  expect(await failureOf(index.write('/dev/full', work))).toMatchObject({ code: 'disk-full' });
});

test('closing lets a running call finish, and cancelling stops one part-way', async (context) => {
  const index = await engineFor(context).create('HNSW32', 64, 'l2', work);
  const many = toFloat32(randomMatrix(50_000, 64));
  expect((await failureOf(index.add(many, undefined, { signal: AbortSignal.timeout(20) }))).name).toBe('TimeoutError');
  const last = many.subarray(-64 * 100);
  const running = index.search(last, 1, work);
  index.close();
  expect((await running).scores.filter((distance) => distance === 0).length).toBeLessThan(50);
});
