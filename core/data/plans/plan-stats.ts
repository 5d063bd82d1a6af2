import { formatRange, histogramOf, type Histogram } from '../../base/histogram.ts';
import { formatCount, formatShare } from '../../base/wording.ts';
import { FACT } from '../kind.ts';
import { narrowed, type Batches, type Lengths } from './plan-buckets.ts';

export interface PlanStats {
  /** Of all ranks together. */
  batches: number;
  /** Items that are in a batch. */
  items: number;
  /** Texts that are in none: `tooLong` and `droppedLast` together. */
  dropped: number;
  tooLong: number;
  droppedLast: number;
  /** Text tokens and boxes, without padding. */
  tokens: number;
  /** With each batch padded to its longest item. */
  paddedTokens: number;
  /** The share of `paddedTokens` that is padding. */
  padding: number;
  /** `tokens` as a share of batches × budget. */
  budgetUse: number;
  /** Of all the items that were planned for. */
  lengths: Histogram;
  batchSizes: Histogram;
}

export function planStats(
  lengths: Uint32Array,
  { order, starts, ends }: Batches,
  maxTokens: number,
  tooLong = 0,
): PlanStats {
  const narrow = narrowed(lengths);
  let items = 0;
  let tokens = 0;
  let paddedTokens = 0;
  for (let batch = 0; batch < starts.length; batch++) {
    const [sum, longest] = sumAndLongest(narrow, order.subarray(starts[batch], ends[batch]));
    tokens += sum;
    items += ends[batch] - starts[batch];
    paddedTokens += longest * (ends[batch] - starts[batch]);
  }
  const droppedLast = lengths.length - items;
  return {
    batches: starts.length,
    items,
    dropped: tooLong + droppedLast,
    tooLong,
    droppedLast,
    tokens,
    paddedTokens,
    padding: paddedTokens > 0 ? 1 - tokens / paddedTokens : 0,
    budgetUse: tokens > 0 ? tokens / (starts.length * maxTokens) : 0,
    lengths: histogramOf(lengths),
    batchSizes: histogramOf(ends.map((end, batch) => end - starts[batch])),
  };
}

function sumAndLongest(lengths: Lengths, batch: Uint32Array): [number, number] {
  let sum = 0;
  let longest = 0;
  for (let i = 0; i < batch.length; i++) {
    const length = lengths[batch[i]];
    sum += length;
    if (length > longest) longest = length;
  }
  return [sum, longest];
}

export function epochFacts(batchesByEpoch: number[]): [string, string][] {
  if (batchesByEpoch.length < 2) return [];
  const total = formatCount(batchesByEpoch.reduce((sum, batches) => sum + batches));
  return [
    ['Epochs', `${formatCount(batchesByEpoch.length)}, with ${total} batches in all. The figures are the first's`],
  ];
}

export function statsFacts(stats: PlanStats): [string, string][] {
  const reasons = [
    stats.tooLong > 0 && `${formatCount(stats.tooLong)} over --max-txt-len`,
    stats.droppedLast > 0 && `${formatCount(stats.droppedLast)} by --drop-last`,
  ];
  return [
    ['Batches', formatCount(stats.batches)],
    ['Items', formatCount(stats.items)],
    ['Dropped', reasons.filter(Boolean).join(', ') || 'none'],
    [FACT.itemLength, formatRange(stats.lengths)],
    ['Batch size', formatRange(stats.batchSizes)],
    ['Padding', formatShare(stats.padding)],
    ['Budget used', formatShare(stats.budgetUse)],
  ];
}
