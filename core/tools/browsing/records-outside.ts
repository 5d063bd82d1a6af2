import type { Context } from '../../base/context.ts';
import { counted, someOf } from '../../base/wording.ts';
import { rowsBehind } from '../../data/datasets/attached-ids.ts';
import { withDataset } from '../../data/datasets/dataset.ts';
import { chosenRows, type SampleChoice } from '../../data/datasets/selection.ts';
import { keysOf, withDatabases } from '../selection/collection.ts';

/** The records of a dataset's DB whose samples a filter leaves out. An image that a kept sample shares stays. */
export async function recordsOutside(
  { dataset: folder, path, ...choice }: SampleChoice & { dataset: string; path: string },
  context: Context,
): Promise<string[]> {
  const ids = await withDatabases({}, async (open) => keysOf(open(path)));
  return withDataset(folder, 'read', (dataset) => {
    const kept = new Set(chosenRows(dataset, choice));
    const behind = [...rowsBehind(dataset, path, ids, context)];
    const strays = ids.filter((_, place) => behind[place].length === 0);
    if (strays.length > 0) {
      context.warn(
        `${path} has ${counted(strays.length, 'record')} of no one sample, which no filter leaves out: ${someOf(strays)}`,
      );
    }
    return ids.filter((_, place) => behind[place].length > 0 && !behind[place].some((row) => kept.has(row)));
  });
}
