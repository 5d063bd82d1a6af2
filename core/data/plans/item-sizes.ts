// What the window needs to replan a saved plan's datasets, and to collate one batch of a plan that is not saved.
import { BadItems } from '../../base/bad-items.ts';
import type { Context } from '../../base/context.ts';
import { toNumbers } from '../../formats/arrays/array-values.ts';
import { elementCount, ndarray, byteLengthOf, type NdArray } from '../../formats/arrays/ndarray.ts';
import { collate } from './collate.ts';
import { withPlanDatasets } from './datasets.ts';
import type { GatherName } from './gather-index.ts';
import { measureItems } from './item-lengths.ts';
import { rowsOf } from './make-batch.ts';
import { readPlan } from './plan-file.ts';
import type { ItemSizes } from './preview.ts';

const NO_LIMITS = { maxTokens: Infinity, multiple: 1, bucketSize: 1, dropLast: false, maxTxtLen: -1 };
const ROWS_SHOWN = 4;
const VALUES_SHOWN = 128;

export interface PlanItems extends ItemSizes {
  /** Each item's position in its text DB, and where each dataset's items end. */
  rows: Uint32Array;
  datasetEnds: number[];
}

/** Texts whose image is missing are left out. */
export function readItemSizes(path: string, context: Context): Promise<PlanItems> {
  const plan = readPlan(path);
  return withPlanDatasets(plan, context, async (datasets) => {
    const rule = { ...plan.options, ...NO_LIMITS };
    const { lengths, claimed, rows, datasetEnds } = await measureItems(datasets, rule, new BadItems(true), context);
    const tokens = new Uint32Array(lengths.length);
    datasets.forEach(({ text }, position) => {
      const own = text.lengths;
      for (let item = datasetEnds[position - 1] ?? 0; item < datasetEnds[position]; item++)
        tokens[item] = own[rows[item]];
    });
    return { tokens, lengths, claimed, rows, datasetEnds };
  });
}

export interface TensorGlimpse {
  name: string;
  dtype: string;
  shape: number[];
  /** The start of each of the first rows. */
  rows: number[][];
}

export function glimpseBatch(
  request: { plan: string; items: { dataset: number; row: number }[]; gather: GatherName },
  context: Context,
): Promise<{ ids: string[]; tensors: TensorGlimpse[] }> {
  const plan = readPlan(request.plan);
  return withPlanDatasets(plan, context, (datasets) => {
    const ids = request.items.map(({ dataset, row }) => datasets[dataset].text.listing.nameAt(row));
    const rows = request.items.flatMap(({ dataset }, index) => rowsOf(datasets[dataset], ids[index], plan.options));
    const tensors = Array.from(collate(rows, request.gather), ([name, array]) => ({
      name,
      dtype: array.dtype,
      shape: array.shape,
      rows: firstValues(array),
    }));
    return { ids, tensors };
  });
}

function firstValues({ dtype, shape: [rows, ...rest], bytes }: NdArray): number[][] {
  const length = Math.min(VALUES_SHOWN, elementCount(rest));
  return Array.from({ length: Math.min(rows, ROWS_SHOWN) }, (_, row) => {
    const start = row * byteLengthOf(dtype, rest);
    return toNumbers(ndarray(dtype, [length], bytes.subarray(start, start + byteLengthOf(dtype, [length]))));
  });
}
