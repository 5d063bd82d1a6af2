import { Column, eachRow } from '../../base/columns.ts';
import { checkpoint, type Context } from '../../base/context.ts';
import { counted, someOf } from '../../base/wording.ts';
import { rowsBehind } from '../../data/datasets/attached-ids.ts';
import { withDataset } from '../../data/datasets/dataset.ts';
import { chosenRows, type SampleChoice } from '../../data/datasets/selection.ts';
import { keyTableOf, withDatabases } from '../selection/collection.ts';
import { ROWS_PER_STEP } from '../selection/row-images.ts';

const STRAYS_NAMED = 5;

/** The records of a dataset's DB whose samples a filter leaves out. An image that a kept sample shares stays. */
export function recordsOutside(
  { dataset: folder, path, ...choice }: SampleChoice & { dataset: string; path: string },
  context: Context,
): Promise<string[]> {
  return withDatabases({}, async (open) => {
    const keys = await keyTableOf(open(path), context);
    function* ids(): Generator<string> {
      for (let row = 0; row < keys.count; row++) yield keys.at(row);
    }
    return withDataset(folder, 'read', async (dataset) => {
      const [chosen, isKept] = [chosenRows(dataset, choice), new Column()];
      await eachRow(chosen.length, context, (place) => isKept.set(chosen[place], 1));
      const [outside, strays]: string[][] = [[], []];
      let [row, strayCount] = [0, 0];
      for (const samples of rowsBehind(dataset, path, ids(), context)) {
        if (samples.length === 0) {
          if (++strayCount <= STRAYS_NAMED) strays.push(keys.at(row));
        } else if (!samples.some((sample) => isKept.get(sample))) outside.push(keys.at(row));
        if (++row % ROWS_PER_STEP === 0) await checkpoint(context);
      }
      if (strayCount > 0) {
        const some = someOf(strays, STRAYS_NAMED, strayCount);
        context.warn(
          `${path} has ${counted(strayCount, 'record')} of no one sample, which no filter leaves out: ${some}`,
        );
      }
      return outside;
    });
  });
}
