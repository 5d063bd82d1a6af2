import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { sliceRows } from '../../../core/formats/arrays/ndarray.ts';
import { workspace } from '../../support/colour-dataset.ts';
import { failureOf } from '../../support/errors.ts';
import { bruteForce, clusteredMatrix, writeNpy } from '../../support/vectors.ts';

const COUNT = 3000;

/** Sample `s7` has the field n = 7, and the eighth vector. Vectors this wide are searched in several blocks. */
async function numbered({ dim = 16, named = true, ...build } = {}) {
  const { at, run } = workspace();
  const names = Array.from({ length: COUNT }, (_, n) => `s${n}`);
  writeFileSync(
    at('rows.jsonl'),
    names.map((id, n) => JSON.stringify({ id, text: id, image: `${id}.jpg`, n })).join('\n'),
  );
  await run('dataset create', { sources: [at('rows.jsonl')], out: at('set') });
  const matrix = clusteredMatrix(COUNT, dim, 1);
  writeFileSync(at('ids.txt'), names.join('\n'));
  const sources = [writeNpy(at('vectors.npy'), matrix)];
  const index = at('index');
  await run('index build', { sources, ids: named ? at('ids.txt') : undefined, out: index, metric: 'l2', ...build });
  const attach = () => run('dataset attach', { dataset: at('set'), paths: [index] });
  const search = async (input) =>
    (await run('index search', { index, ...input })).results.map((hits) => hits.map(({ sample }) => sample));
  const truth = (row, keeps, k = 10) =>
    bruteForce(matrix, sliceRows(matrix, row, row + 1), 'l2', COUNT)[0]
      .filter((hit) => keeps(hit.row))
      .slice(0, k)
      .map((hit) => `s${hit.row}`);
  return { at, run, index, matrix, attach, search, truth };
}

test.for([{}, { named: false }, { factory: 'IVF32,Flat', nprobe: 1 }, { factory: 'HNSW8', named: false }])(
  'a filter gives exactly the best hits among its samples: %o',
  async (build) => {
    const { at, run, index, matrix, attach, search, truth } = await numbered(build);
    await attach();
    const id = build.named === false ? '9' : 's9';
    const filters = { 'n % 2 = 0': (n) => n % 2 === 0, 'n % 100 = 3': (n) => n % 100 === 3, 'n < 4': (n) => n < 4 };
    for (const [where, keeps] of Object.entries(filters)) {
      expect(await search({ id, where })).toEqual([truth(9, keeps)]);
      const queries = writeNpy(at('queries.npy'), sliceRows(matrix, 20, 22));
      expect(await search({ queries, where })).toEqual([truth(20, keeps), truth(21, keeps)]);
      const shown = await run('lookup neighbours', { index, dataset: at('set'), sample: 's9', where, k: 10 });
      expect(shown.hits.map(({ sample }) => sample.id)).toEqual(truth(9, keeps));
      expect(await search(shown.repeatable)).toEqual([truth(9, keeps)]);
    }
    expect(await search({ id, top: 'n:1%', k: 5 })).toEqual([truth(9, (n) => n >= 2970, 5)]);
    expect(await search({ id, where: 'n < 20', skipOwn: true })).toEqual([truth(9, (n) => n < 20 && n !== 9)]);

    // What was remembered of the samples must not outlive a change of tags.
    for (const n of [5, 6]) {
      await run('dataset tag', { dataset: at('set'), where: `n = ${n}`, add: ['good'] });
      expect(await search({ id, where: "has_tag('good')" })).toEqual([truth(9, (row) => row >= 5 && row <= n)]);
    }
  },
);

test('the best hits of several blocks are merged, and a list of ids narrows a filter further', async () => {
  const { at, attach, search, truth } = await numbered({ dim: 4096, factory: 'IVF2,Flat', nprobe: 1 });
  await attach();
  expect(await search({ id: 's9', where: 'n > 9', k: 50 })).toEqual([truth(9, (n) => n > 9, 50)]);
  writeFileSync(at('some.txt'), 's1\ns20\ns2999\n');
  const within = at('some.txt');
  expect(await search({ id: 's9', where: 'n > 9', within })).toEqual([truth(9, (n) => n === 20 || n === 2999)]);
});

test('a filter is refused where it cannot be obeyed', async () => {
  const { at, attach, search } = await numbered();
  const reasonOf = async (input) => (await failureOf(search({ id: 's9', ...input }))).reason;
  expect(await reasonOf({ where: 'n > 1' })).toBe('--where applies only to an index of a dataset');
  expect(await reasonOf({ skipOwn: true })).toMatch(/^--skip-own applies only to/);
  expect(await reasonOf({ where: 'n > 1', dataset: at('set') })).toMatch(/is not attached/);
  await attach();
  expect(await reasonOf({ where: 'n < 0' })).toBe('the filter keeps no sample');
  expect(await reasonOf({ id: undefined, queries: at('vectors.npy'), skipOwn: true })).toBe('--skip-own needs --id');
});
