import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Random } from '../../../core/base/random.ts';
import { cpuSearch } from '../../../core/compute/vectors/cpu-search.ts';
import { toFloat32 } from '../../../core/formats/arrays/array-values.ts';
import { ndarray } from '../../../core/formats/arrays/ndarray.ts';
import { runOperation } from '../../../core/operations/run.ts';
import { HeldBytes } from '../../../core/storage/held-bytes.ts';
import { JsonLines } from '../../../core/storage/json-lines.ts';
import { PAIR_LIMITS } from '../../../core/tools/retrieval/close-pairs.ts';
import { boxwoodJson } from '../../support/cli.ts';
import { failureOf } from '../../support/errors.ts';
import { makeImageDb } from '../../support/features.ts';
import { tempFolder } from '../../support/files.ts';
import { clusteredMatrix, matrixOf, randomMatrix, work, writeNpy } from '../../support/vectors.ts';

const saved = (matrix) => writeNpy(join(tempFolder(), 'v.npy'), matrix);
const linesOf = (out, name) => [...new JsonLines(join(out, name)).values()];

async function find(input, context = {}) {
  const [out, warnings] = [join(tempFolder(), 'out'), []];
  const warn = (message) => warnings.push(message);
  const result = await runOperation(
    'retrieval duplicates',
    { ...input, out },
    { ...work, progress() {}, warn, ...context },
  );
  const drop = readFileSync(join(out, 'drop.txt'), 'utf8').split('\n').slice(0, -1);
  const facts = Object.fromEntries((await runOperation('inspect', { path: out })).facts);
  return { ...result, out, warnings, drop, facts, all: linesOf(out, 'pairs.jsonl') };
}

function lower(limits) {
  const before = { ...PAIR_LIMITS };
  Object.assign(PAIR_LIMITS, limits);
  onTestFinished(() => void Object.assign(PAIR_LIMITS, before));
}

/** Every tenth row of the second half lies near a row of the first. */
function planted(rows, dim, noise) {
  const [values, random] = [toFloat32(clusteredMatrix(rows, dim)), new Random(5)];
  for (let row = rows / 2; row < rows; row += 10) {
    const from = random.below(rows / 2) * dim;
    for (let at = 0; at < dim; at++) values[row * dim + at] = values[from + at] + noise * random.normal();
  }
  return ndarray('float32', [rows, dim], values);
}

test.for([
  ['ip', 'float32', 37, (random) => random.normal() * 10 ** random.below(3)],
  ['ip', 'float16', 3, (random) => random.below(4) - 1],
  ['l2', 'float32', 19, (random) => 300 + random.normal()],
  ['l2', 'float16', 2, (random) => random.below(6)],
  ['l2', 'float32', 300, (random) => random.normal() * 1e-9],
])('%s pairs of %s rows of %d are those of a full search, to the bit', async ([metric, dtype, dim, draw]) => {
  lower({ atOnce: 2000 });
  const ours = randomMatrix(530, dim, { dtype, draw });
  for (const other of [undefined, randomMatrix(70, dim, { draw, seed: 2 })]) {
    const [k, sign] = [(other ?? ours).shape[0], metric === 'l2' ? -1 : 1];
    const { labels, scores } = await cpuSearch(other ?? ours, metric).search(toFloat32(ours), k, work);
    const all = Array.from(scores, (score, at) => [Math.floor(at / k), Number(labels[at]), score])
      .filter(([a, b]) => other || a < b)
      .sort((x, y) => sign * (y[2] - x[2]) || x[0] - y[0] || x[1] - y[1]);
    const threshold = all[3000][2];
    const expected = all.filter(([, , score]) => sign * score >= sign * threshold);
    const found = await find({ source: saved(ours), against: other && saved(other), metric, threshold });
    expect(found.all.map(({ a, b, score }) => [a, b, Math.fround(score)]).join('\n')).toBe(expected.join('\n'));
    expect(found).toMatchObject({ count: expected.length, listed: expected.length, method: 'exact', recall: 1 });

    const dropped = new Set();
    for (const [a, b] of expected.toSorted((x, y) => x[1] - y[1]))
      if (other || !dropped.has(a)) dropped.add(other ? a : b);
    expect(found.drop.map(Number)).toEqual([...dropped].sort((a, b) => a - b));
  }
});

test('a chain is one group, but only a vector that is near a kept one is dropped', async () => {
  const source = saved(matrixOf([[0], [9], [1], [2], [3], [9], [1], [20]]));
  const found = await find({ source, metric: 'l2', threshold: 1 });
  expect(found).toMatchObject({ groups: 2, affected: 7, dropped: 4, drop: ['2', '4', '5', '6'] });
  expect(linesOf(found.out, 'groups.jsonl')).toEqual([
    { keep: ['0', '3'], drop: ['2', '4', '6'] },
    { keep: ['1'], drop: ['5'] },
  ]);
  expect(found.facts['To drop']).toMatch(/and 1 more that only a chain/);
  expect(found.warnings).toEqual([expect.stringMatching(/lists row numbers/)]);
});

test('10,000 identical vectors are one group, and each leaks into a set of the same', async () => {
  const source = saved(randomMatrix(10_000, 8, { draw: () => 3 }));
  const found = await find({ source });
  expect(found).toMatchObject({ count: 49_995_000, groups: 1, affected: 10_000, dropped: 9999, listed: 9999 });
  expect([found.drop[0], found.all.at(-1)]).toEqual(['1', { a: '0', b: '9999', score: expect.closeTo(1) }]);
  expect(await find({ source, against: source, method: 'clusters' })).toMatchObject({ count: 1e8, dropped: 10_000 });
  const zeros = saved(randomMatrix(50, 8, { draw: () => 0 }));
  expect(await find({ source: zeros, method: 'clusters' })).toMatchObject({ count: 0, drop: [] });
});

test('with too many pairs to list, the groups and drop.txt are the same', async () => {
  const source = saved(randomMatrix(400, 3));
  const whole = await find({ source });
  lower({ atOnce: 1, listed: 100 });
  const short = await find({ source });
  expect(short).toMatchObject({ count: whole.count, groups: whole.groups, drop: whole.drop, listed: whole.dropped });
  expect(whole.all).toEqual(expect.arrayContaining(short.all));
  expect(short.all.filter(({ a, b }) => whole.drop.includes(a) || !whole.drop.includes(b))).toEqual([]);
});

test.for([
  ['cosine', 0.95],
  ['l2', 6],
])(
  'clusters find nearly all %s pairs, and a sample of everything reports just what they missed',
  async ([metric, threshold]) => {
    const matrix = planted(6000, 32, 0.35);
    const halves = [0, 1].map((half) =>
      ndarray('float32', [3000, 32], toFloat32(matrix).slice(half * 96_000, (half + 1) * 96_000)),
    );
    for (const sets of [{ source: saved(matrix) }, { source: saved(halves[1]), against: saved(halves[0]) }]) {
      const input = { ...sets, metric, threshold };
      const [exact, good] = [await find(input), await find({ ...input, method: 'clusters' })];
      expect(exact.count).toBeGreaterThan(200);
      expect(good.count).toBeGreaterThanOrEqual(0.99 * exact.count);
      expect(good.probes).toBeLessThan(good.clusters / 8);
      const poor = await find({ ...input, recall: 0.1, sample: 6000 });
      expect(poor.count).toBeLessThan(exact.count);
      expect(poor).toMatchObject({
        recall: poor.count / exact.count,
        sample: { pairs: exact.count, found: poor.count },
      });
      const known = new Set(exact.all.map((pair) => JSON.stringify(pair)));
      expect([...good.all, ...poor.all].filter((pair) => !known.has(JSON.stringify(pair)))).toEqual([]);
      expect((await find({ ...input, recall: 0.1, threads: 1 })).all).toEqual(poor.all);
    }
  },
);

test('a sample with few pairs, or none, claims no more than it shows', async () => {
  const values = toFloat32(randomMatrix(300, 32));
  const input = () => ({ source: saved(ndarray('float32', [300, 32], values)), method: 'clusters' });
  expect(await find(input())).toMatchObject({
    recall: null,
    facts: { Recall: 'unknown: a sample of 300 vectors has no pair to measure it by' },
  });
  values.copyWithin(32, 0, 31);
  values[63] = values[31] + 0.01;
  expect((await find(input())).facts.Recall).toMatch(/^100.0%: 1 of the 1 pair of a sample of 300 .* 20.6% or more/);
});

test('flags that clusters cannot obey are refused, and a cancel leaves nothing', async () => {
  const source = saved(planted(1000, 8, 0.1));
  const refusal = async (input) => (await failureOf(find({ source, ...input }))).message;
  expect(await refusal({ method: 'exact', recall: 0.9 })).toMatch(/apply only to --method clusters/);
  expect(await refusal({ method: 'clusters', device: 'gpu' })).toMatch(/searched on the CPU/);
  for (const stage of ['Making clusters', 'Trying a sample', 'Comparing', 'Measuring the recall']) {
    const [stop, out] = [new AbortController(), join(tempFolder(), 'out')];
    const context = { signal: stop.signal, warn() {}, progress: (now) => now.stage === stage && stop.abort() };
    const run = runOperation('retrieval duplicates', { source, method: 'clusters', out }, context);
    expect([(await failureOf(run)).code, existsSync(out)]).toEqual(['cancelled', false]);
  }
});

test('one very long vector changes no other pair', async () => {
  const values = toFloat32(randomMatrix(200, 2, { draw: (random) => random.below(30) }));
  const input = () => ({ source: saved(ndarray('float32', [200, 2], values)), metric: 'l2', threshold: 25 });
  values[0] = 1000;
  const usual = await find(input());
  values[0] = 2e18;
  expect(await find(input())).toMatchObject({ all: usual.all, drop: usual.drop });
});

test('a region in drop.txt never takes its image out of a DB', async () => {
  const folder = tempFolder();
  const { path, keys } = await makeImageDb(folder, { count: 3 });
  const store = join(folder, 'regions');
  await runOperation('index build', { sources: [path], pool: 'regions', out: store });
  const { out, drop, warnings } = await find({ source: store, threshold: -1 });
  expect([drop[0], warnings]).toEqual([`${keys[0]}#1`, [expect.stringMatching(/lists regions/)]]);
  const subset = (exclude, name) => runOperation('subset', { source: path, exclude, out: join(folder, name) });
  expect((await subset(join(out, 'drop.txt'), 'all')).count).toBe(3);
  expect((await subset(join((await find({ source: path, threshold: -1 })).out, 'drop.txt'), 'one')).count).toBe(1);
});

test('the kernel for other CPUs finds the same pairs', async () => {
  const source = saved(randomMatrix(100, 21, { draw: (random) => random.below(7) - 3 }));
  const flags = ['--metric', 'l2', '--threshold', '100'];
  const { pairs } = boxwoodJson(['retrieval', 'duplicates', source, ...flags], { env: { BOXWOOD_SIMD: 'plain' } });
  expect(pairs.length).toBeGreaterThan(50);
  expect(pairs).toEqual((await find({ source, metric: 'l2', threshold: 100 })).pairs);
});

test.for([0, 4, 9])('bytes beyond the limit move to a file, with %d expected', (expected) => {
  const held = new HeldBytes(expected, 5);
  for (const part of [[1, 2], [3, 4], [5, 6, 7], [8]]) held.append(Uint8Array.from(part));
  const all = held.all();
  held.close();
  expect([...all]).toEqual([1, 2, 3, 4, 5, 6, 7, 8]);
});
