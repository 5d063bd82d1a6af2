import { expect, test } from 'vitest';
import { BadItems } from '../../core/base/bad-items.ts';
import { silentContext } from '../../core/base/context.ts';
import { readVectors } from '../../core/data/vectors/read-vectors.ts';
import { openVectorSources } from '../../core/data/vectors/sources/formats.ts';
import { SeenIds } from '../../core/storage/seen-ids.ts';
import { workspace } from '../support/colour-dataset.ts';

test('a repeat is found on either side of the limit of the set', () => {
  const [seen, ids] = [new SeenIds(2), ['a', '7', '07', 'é', '']];
  expect([...ids, ...ids].map((id) => seen.add(id))).toEqual([...ids.map(() => true), ...ids.map(() => false)]);
  seen.close();
});

test('repeats past the limit are left out and counted, but not listed', async () => {
  const path = await workspace().store('store', { a: [1, 0], b: [0, 1], c: [1, 1] });
  const [[source], bad, warnings] = [await openVectorSources([path]), new BadItems(true), []];
  const context = { ...silentContext(), warn: (text) => warnings.push(text) };
  const reading = readVectors([source, source], { dtype: 'float16', bad, context, mostRepeatsListed: 1 });
  expect((await Array.fromAsync(reading)).flatMap(({ ids }) => ids)).toEqual(['a', 'b', 'c']);
  expect([bad.skipped, warnings]).toMatchObject([[{ item: 'a' }], [expect.stringMatching(/3 repeated ids/)]]);
});
