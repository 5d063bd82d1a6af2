import { BadItems } from '../base/bad-items.ts';
import type { Context } from '../base/context.ts';
import { withDatasets, type DatasetChoice } from './datasets.ts';
import { measureItems, type LengthRule } from './item-lengths.ts';
import type { ItemSizes } from './preview.ts';

const NO_LIMITS = { maxTokens: Infinity, multiple: 1, bucketSize: 1, dropLast: false, maxTxtLen: -1 };

/** Reads what `previewPlan` needs. Texts whose image is missing are left out, and counted. */
export function readItemSizes(
  choice: DatasetChoice & Pick<LengthRule, 'pairs'>,
  context: Context,
): Promise<ItemSizes & { missingImages: number }> {
  return withDatasets(choice, context, async (datasets) => {
    const badItems = new BadItems(true);
    const { lengths, rows, datasetEnds } = await measureItems(datasets, { ...choice, ...NO_LIMITS }, badItems, context);
    const tokens = new Uint32Array(lengths.length);
    datasets.forEach(({ text }, position) => {
      const own = text.lengths;
      for (let item = datasetEnds[position - 1] ?? 0; item < datasetEnds[position]; item++)
        tokens[item] = own[rows[item]];
    });
    return { tokens, lengths, missingImages: badItems.skipped.length };
  });
}
