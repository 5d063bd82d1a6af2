import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { silentContext } from '../../../core/base/context.ts';
import { Random } from '../../../core/base/random.ts';
import { encodeNpy } from '../../../core/formats/arrays/npy.ts';
import { runOperation } from '../../../core/operations/run.ts';
import { readMap } from '../../../core/tools/maps/vector-map.ts';
import { floats } from '../../support/features.ts';
import { snapshot, tempFolder } from '../../support/files.ts';

const [COUNT, DIM, GROUPS] = [480, 16, 12];
const map = (source, options) => runOperation('map', { source, out: join(tempFolder(), 'map'), ...options });

/** Groups along so many axes that no plane through the data separates them all. */
function grouped() {
  const [path, random] = [join(tempFolder(), 'vectors.npy'), new Random(2)];
  const values = Array.from(
    { length: COUNT * DIM },
    (_, index) => random.normal() + 8 * Number(Math.floor(index / DIM) % GROUPS === index % DIM),
  );
  writeFileSync(path, encodeNpy(floats([COUNT, DIM], values)));
  return path;
}

test.each([undefined, 200])(
  'points that are near on the map are of one group, and a seed fixes the map (%s laid out)',
  async (laidOut) => {
    const source = grouped();
    const { path } = await map(source, { laidOut });
    const { ids, positions, neighbours } = readMap(path);
    expect(new Set(ids).size).toBe(COUNT);
    const distance = (a, b) =>
      Math.hypot(positions[2 * a] - positions[2 * b], positions[2 * a + 1] - positions[2 * b + 1]);
    const nearestOnMap = (point) => [...ids.keys()].sort((a, b) => distance(point, a) - distance(point, b)).slice(1, 6);
    const alike = [...ids.keys()].flatMap((point) =>
      nearestOnMap(point).filter((other) => ids[other] % GROUPS === ids[point] % GROUPS),
    );
    expect(alike.length / (5 * COUNT)).toBeGreaterThan(0.98);
    expect([...neighbours.subarray(-10, -5)].map((other) => ids[other] % GROUPS)).toEqual(
      Array(5).fill(ids.at(-1) % GROUPS),
    );
    expect(snapshot((await map(source, { laidOut, threads: 1 })).path)).toEqual(snapshot(path));
  },
);

test('without options it samples 10,000, as programs written for the first release expect', async () => {
  const { fields } = (await runOperation('lookup operations', {})).find(({ name }) => name === 'map');
  expect(fields.find(({ name }) => name === 'sample').default).toBe(10_000);
});

test.each([undefined, 'IVF4,Flat'])("a large index is sampled, and keeps its vectors' ids (%s)", async (factory) => {
  const folder = tempFolder();
  writeFileSync(join(folder, 'ids.txt'), Array.from({ length: COUNT }, (_, row) => 1200 + row).join('\n'));
  const index = await runOperation('index build', {
    sources: [grouped()],
    ids: join(folder, 'ids.txt'),
    factory,
    out: join(folder, 'index'),
  });
  const { path, count, total } = await map(index.path, { sample: 240, laidOut: 150 });
  const { ids, neighbours } = readMap(path);
  expect([count, total, new Set(ids).size]).toEqual([240, COUNT, 240]);
  expect(ids.every((id, point) => id >= 1200 && id % GROUPS === ids[neighbours[10 * point]] % GROUPS)).toBe(true);
  expect((await runOperation('inspect', { path })).facts[0]).toEqual(['Points', '240, sampled from 480']);
});

test.each(['', 'photo-'])(
  'a lossy index is mapped from its sources, and with a warning once they are gone (%s7)',
  async (prefix) => {
    const [folder, source, warnings] = [tempFolder(), grouped(), []];
    const ids = Array.from({ length: COUNT }, (_, row) => `${prefix}${7 + row}`);
    writeFileSync(join(folder, 'ids.txt'), ids.join('\n'));
    const build = { sources: [source], ids: join(folder, 'ids.txt'), metric: 'l2', factory: 'IVF4,PQ2x4' };
    const index = (await runOperation('index build', { ...build, out: join(folder, 'index') })).path;
    const context = { ...silentContext(), warn: (message) => warnings.push(message) };
    const draw = async (name) => (await runOperation('map', { source: index, out: join(folder, name) }, context)).path;
    const original = readMap((await map(source, { metric: 'l2' })).path);
    expect(readMap(await draw('sound'))).toEqual({ ...original, ids });
    expect(warnings).toEqual([]);

    rmSync(source);
    const path = await draw('coarse');
    expect(readMap(path).ids).toEqual(ids);
    expect(warnings).toEqual([expect.stringMatching(/original vectors are gone from .*vectors.npy.*compressed/)]);
    expect((await runOperation('inspect', { path })).facts).toContainEqual([
      'Drawn from',
      expect.stringContaining('compressed'),
    ]);
  },
);
