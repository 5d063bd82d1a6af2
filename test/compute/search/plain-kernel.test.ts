import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runOperation } from '../../../core/operations/run.ts';
import { boxwoodJson } from '../../support/cli.ts';
import { indexBench } from '../../support/indexes.ts';

test('nearest centroids found with plain instructions make as good an index', async () => {
  const { folder, source, queries, build } = indexBench(2001, 18);
  const factory = 'IVF19,PQ6x6np';
  const out = join(folder, 'plain');
  boxwoodJson(['index', 'build', source, '--out', out, '--factory', factory, '--metric', 'l2'], {
    env: { BOXWOOD_SIMD: 'plain' },
  });
  const recall = async (index) => (await runOperation('index eval', { index, queries, nprobe: 2 })).recall;
  const usual = await recall((await build({ factory })).path);
  expect(usual).toBeGreaterThan(0.2);
  expect(Math.abs((await recall(out)) - usual)).toBeLessThan(0.03);
});
