import { expect, test } from 'vitest';
import { silentContext } from '../../../core/base/context.ts';
import { candidateTypes } from '../../../core/data/indexes/choose.ts';
import { tuneIndex } from '../../../core/data/indexes/tune.ts';
import { stopClocks } from '../../support/indexes.ts';

const truth = Array.from({ length: 10 }, (_, label) => BigInt(label));

/** An index that finds `found(parameters)` true neighbours in `cost(parameters)` ms, but far slower on a first try. */
async function tuneMock(parameters, found, cost, goal = {}, own = undefined) {
  const spend = stopClocks();
  const searched = [];
  const index = {
    describe: () => ({ parameters, lists: 8 }),
    configure: async () => {},
    async search(_queries, k, given) {
      const name = `${given.nprobe} ${Math.floor(k * given.kFactor)}`;
      spend(cost(given) + (searched.includes(name) ? 0 : 100));
      searched.push(name);
      return { labels: BigInt64Array.from(truth, (label) => (label < found(given) ? label : -1n)) };
    },
  };
  const trial = { queries: new Float32Array(1), truth: [truth], own };
  return { ...(await tuneIndex(index, trial, { target: 0.99, fixed: {}, ...goal }, silentContext())), searched };
}

test('every setting is timed again, and keeps its least time', async () => {
  const lists = ({ nprobe }) => nprobe;
  const { curve } = await tuneMock({ nprobe: 1 }, lists, lists);
  expect(curve.map(({ msPerQuery }) => msPerQuery)).toEqual([1, 2, 4, 8]);
});

const refined = { nprobe: 1, kFactor: 1 };
const product = ({ nprobe, kFactor }) => (nprobe * kFactor * 10) / 24;

test.for([
  [1, { nprobe: 4, kFactor: 6 }],
  [0.3, { nprobe: 8, kFactor: 3 }],
  [6, { nprobe: 2, kFactor: 12 }],
])('where a list costs %d candidates, lists and candidates are traded by time', async ([price, best]) => {
  const cost = ({ nprobe, kFactor }) => price * nprobe + kFactor;
  const { parameters, msPerQuery } = await tuneMock(refined, product, cost);
  expect(msPerQuery).toBeCloseTo(cost(best));
  expect(product(parameters)).toBeGreaterThanOrEqual(10);
});

test('an earlier refine factor is kept while it is enough', async () => {
  const after = async (earlierKFactor) =>
    (await tuneMock(refined, product, ({ kFactor }) => kFactor, { earlierKFactor })).parameters;
  expect(await after(32)).toEqual({ nprobe: 1, kFactor: 32 });
  expect(await after(2)).toEqual({ nprobe: 8, kFactor: 3 });
});

test('a query that is in the index gets no more candidates than a new one would', async () => {
  const { searched } = await tuneMock(refined, product, product, { fixed: { nprobe: 2, kFactor: 4 } }, [99n]);
  expect(new Set(searched)).toEqual(new Set(['2 41']));
});

test('PQ codes have sizes that a GPU takes, unless they are much larger', () => {
  const sizes = [300, 140, 110, 90, 60, 50].map(
    (bytes) => candidateTypes({ memory: bytes * 1e8 }, 1e8, 512, 'float32')[0].factory.match(/PQ(\d+)np/)[1],
  );
  expect(sizes).toEqual(['256', '128', '96', '64', '48', '32']);
});
