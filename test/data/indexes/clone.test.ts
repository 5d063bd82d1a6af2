// Adding to a large exact index, on a file system that can clone files. A plain copy stands in for the clone.
import { closeSync, cpSync, openSync, readFileSync, writeFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { silentContext } from '../../../core/base/context.ts';
import { checksumOf } from '../../../core/data/index-files/checksum.ts';
import { ndarray, sliceRows } from '../../../core/formats/arrays/ndarray.ts';
import { haveSameBytes } from '../../../core/formats/bytes/file-source.ts';
import { runOperation } from '../../../core/operations/run.ts';
import { failureOf } from '../../support/errors.ts';
import { tempFolder } from '../../support/files.ts';
import { writeNpy } from '../../support/vectors.ts';

const disk = vi.hoisted(() => ({ clones: false }));
vi.mock('node:fs/promises', async (original) => {
  const real = await original();
  const refuse = () => Promise.reject(new Error('ENOTSUP'));
  return { ...real, copyFile: (from, to) => (disk.clones ? real.copyFile(from, to) : refuse()) };
});

const [COUNT, DIM] = [33_000, 1024];
const run = (name, input) => runOperation(name, input, silentContext());

function overwrite(path, offset, byte) {
  const descriptor = openSync(path, 'r+');
  writeSync(descriptor, Buffer.of(byte), 0, 1, offset);
  closeSync(descriptor);
}

test('a clone ends up as the copy does, and hides no damage in the rows that it does not read', async () => {
  const folder = tempFolder();
  const [copied, cloned, ids] = ['copied', 'cloned', 'ids.txt'].map((name) => join(folder, name));
  const values = new Float32Array(COUNT * DIM);
  for (let row = 0; row < COUNT; row++) values.fill(row + 1, row * DIM, (row + 1) * DIM);
  const matrix = ndarray('float32', [COUNT, DIM], values);
  const sources = [writeNpy(join(folder, 'more.npy'), sliceRows(matrix, 0, 3))];
  await run('index build', { sources: [writeNpy(join(folder, 'all.npy'), matrix)], out: copied, metric: 'l2' });
  cpSync(copied, cloned, { recursive: true });
  writeFileSync(ids, 'a\nb\nc');
  for (const index of [copied, cloned]) {
    disk.clones = index === cloned;
    expect(await run('index add', { index, sources, ids })).toMatchObject({ count: COUNT + 3 });
  }
  const file = join(cloned, 'index.faiss');
  expect(haveSameBytes(file, join(copied, 'index.faiss'))).toBe(true);
  expect(JSON.parse(readFileSync(join(cloned, 'boxwood.json'), 'utf8')).options.checksum).toEqual(checksumOf(file));

  const damaged = { code: 'corrupt', message: expect.stringContaining('checksum') };
  overwrite(file, 100 << 20, 1);
  await run('index add', { index: cloned, sources });
  expect(await failureOf(() => run('index search', { index: cloned, queries: sources[0] }))).toMatchObject(damaged);
  overwrite(join(copied, 'index.faiss'), 1 << 20, 1);
  expect(await failureOf(() => run('index add', { index: copied, sources }))).toMatchObject(damaged);
});
