import { expect, onTestFinished, test, vi } from 'vitest';
import { silentContext } from '../../../core/base/context.ts';
import { tuneIndex } from '../../../core/data/indexes/tune.ts';

test('a setting that load slowed down is timed again, and no other is', async () => {
  let clock = 0;
  const now = vi.spyOn(performance, 'now').mockImplementation(() => clock);
  onTestFinished(() => now.mockRestore());
  const truth = Array.from({ length: 10 }, (_, label) => BigInt(label));
  const searched = [];
  const index = {
    describe: () => ({ parameters: { nprobe: 1 }, lists: 8 }),
    configure: async () => {},
    async search(_queries, _k, { nprobe }) {
      clock += nprobe === 2 && !searched.includes(2) ? 100 : nprobe;
      searched.push(nprobe);
      return { labels: BigInt64Array.from(truth, (label) => (label < nprobe ? label : -1n)) };
    },
  };
  const trial = { queries: new Float32Array(1), truth: [truth] };
  const { curve } = await tuneIndex(index, trial, { target: 0.99, fixed: {} }, silentContext());
  expect(curve.map(({ msPerQuery }) => msPerQuery)).toEqual([1, 2, 4, 8]);
  expect(searched).toEqual([1, 2, 4, 8, 2]);
});
