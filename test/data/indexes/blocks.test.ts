import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { sliceRows } from '../../../core/formats/arrays/ndarray.ts';
import { launcher } from '../../support/cli.ts';
import { failureOf } from '../../support/errors.ts';
import { needFaiss } from '../../support/faiss.ts';
import { hitIds, indexBench, indexHash } from '../../support/indexes.ts';
import { python } from '../../support/python.ts';
import { writeNpy } from '../../support/vectors.ts';

const options = { factory: 'IVF16,PQ4np', blockSize: 500 };

test.for(['IVF16,Flat', 'IVF16,PQ4np', 'IVF16_HNSW8,SQ8', 'PCA8,IVF16,SQfp16', 'HNSW8', 'IVF16,PQ8x4fs'])(
  '%s in blocks equals the serial build, with one rank or three and on any number of threads',
  async (factory) => {
    const { folder, build } = indexBench(2200);
    const serial = await build({ factory }, 'serial');
    const blocks = { factory, blockSize: 500 };
    await build({ ...blocks, threads: 1 }, 'one');
    await Promise.all([0, 1, 2].map((rank) => build({ ...blocks, rank, world: 3, threads: rank + 1 }, 'three')));
    for (const name of ['one', 'three']) expect(indexHash(join(folder, name))).toBe(indexHash(serial.path));
    expect(readdirSync(folder).sort()).toEqual(['one', 'q.npy', 'serial', 'three', 'v.npy']);
  },
);

test('ranks may come one after the other, over several files and with text ids', async () => {
  const { folder, matrix, build } = indexBench();
  const sources = [0, 1000, 2000].map((row) =>
    writeNpy(join(folder, `${row}.npy`), sliceRows(matrix, row, row + 1000)),
  );
  const ids = join(folder, 'ids.txt');
  writeFileSync(ids, Array.from({ length: 3000 }, (_, row) => `n${row}`).join('\n'));
  const rank = (number) => build({ ...options, sources, ids, rank: number, world: 3 });
  expect((await rank(2)).blocks).toEqual({ total: 6, encoded: 2, missing: 4 });
  expect((await rank(0)).path).toBeUndefined();
  const { path } = await rank(1);
  expect(await rank(2)).toMatchObject({ path, count: 3000 });
  expect(indexHash(path)).toBe(indexHash((await build({ factory: options.factory }, 'serial')).path));
  expect(await hitIds(path, { id: 'n2500', k: 1 })).toEqual([['n2500']]);
  expect((await failureOf(build({ ...options, sources, ids }))).code).toBe('output-exists');
});

test("Python adds our blocks as Retro does, and gets our index's bytes", async (context) => {
  const { folder, build } = indexBench();
  await build({ ...options, nprobe: 1, phase: 'encode' });
  const names = python(context)(
    `
    import faiss, h5py, numpy as np, os
    index = faiss.read_index(args + "/index.blocks/trained/empty.faissindex")
    result = sorted(os.listdir(args + "/index.blocks/add_codes"))
    for name in result:
        codes = h5py.File(args + "/index.blocks/add_codes/" + name)["data"][:]
        index.add_sa_codes(codes, np.arange(*map(int, name[:-5].split("-"))))
    faiss.write_index(index, args + "/index.faiss")`,
    folder,
  );
  expect([names[0], names.at(-1)]).toEqual(['00000-00500.hdf5', '02500-03000.hdf5']);
  expect(indexHash((await build({ ...options, nprobe: 1 })).path)).toBe(indexHash(folder));
});

test('a restart keeps sound blocks, redoes damaged ones, and refuses those of another build', async () => {
  const { folder, build, warnings } = indexBench();
  await build({ ...options, phase: 'encode' });
  const codes = join(folder, 'index.blocks', 'add_codes');
  const [cut, flipped, swapped] = readdirSync(codes).map((name) => join(codes, name));
  const bytes = readFileSync(flipped);
  writeFileSync(swapped, bytes);
  writeFileSync(
    flipped,
    bytes.map((byte, at) => (at % 512 === 511 && at > 2048 ? byte ^ 1 : byte)),
  );
  truncateSync(cut, 1000);
  expect((await failureOf(build({ ...options, seed: 5 }))).message).toMatch(/unfinished build/);
  const { path, blocks } = await build(options);
  expect([blocks.encoded, warnings.filter((warning) => /damaged/.test(warning)).length]).toEqual([3, 3]);
  expect(indexHash(path)).toBe(indexHash((await build({ factory: options.factory }, 'serial')).path));
});

test('a killed build goes on where it stopped', async (context) => {
  needFaiss(context);
  const { folder, source, build } = indexBench(6000);
  const out = join(folder, 'index');
  const args = ['index', 'build', source, '--out', out, '--metric=l2', '--factory=IVF16,PQ4np', '--block-size=50'];
  const child = spawn(process.execPath, [launcher, ...args], { stdio: 'ignore', detached: true });
  const ended = once(child, 'exit');
  const third = join(`${out}.blocks`, 'add_codes', '00100-00150.hdf5');
  await vi.waitUntil(() => existsSync(third), { timeout: 60_000, interval: 2 });
  process.kill(-child.pid, 'SIGKILL');
  await ended;
  expect(existsSync(out)).toBe(false);
  const { blocks } = await build({ ...options, blockSize: 50 });
  expect(blocks.encoded).toBeLessThanOrEqual(117);
  expect(indexHash(out)).toBe(indexHash((await build({ factory: options.factory }, 'serial')).path));
  expect(readdirSync(folder).sort()).toEqual(['index', 'q.npy', 'serial', 'v.npy']);
});
