// UNITER's TokenBucketSampler. Pure, so that the window can preview a plan.
import { BoxwoodError } from '../base/errors.ts';
import type { Random } from '../base/random.ts';

export interface PlanRule {
  maxTokens: number;
  /** Batch sizes are multiples of this, but for each bucket's last. */
  multiple: number;
  bucketSize: number;
  dropLast: boolean;
}

/** Batch `b` holds the items `order[starts[b]]` up to, not including, `order[ends[b]]`. */
export interface Batches {
  order: Uint32Array;
  starts: Uint32Array;
  ends: Uint32Array;
}

export type Planner = (lengths: Uint32Array, rule: PlanRule, random: Pick<Random, 'shuffle'>) => Batches;

/** The sampler takes items `multiple` at a time, and fails if one such group passes the budget. */
export function longestThatFits({ maxTokens, multiple }: Pick<PlanRule, 'maxTokens' | 'multiple'>): number {
  return Math.floor(maxTokens / multiple);
}

/** Shuffles, cuts into buckets, sorts each, and sizes all its batches by its longest item. */
export const planUniter: Planner = (lengths, rule, random) => {
  const { maxTokens, multiple, bucketSize, dropLast } = rule;
  const order = random.shuffle(positions(lengths.length));
  const sorter = new BucketSorter(lengths, Math.min(bucketSize, lengths.length));
  const [starts, ends]: number[][] = [[], []];
  for (let first = 0; first < order.length; first += bucketSize) {
    const end = Math.min(order.length, first + bucketSize);
    const longest = sorter.sort(order.subarray(first, end));
    const size = multiple * Math.floor(maxTokens / (multiple * Math.max(1, longest)));
    if (size === 0) {
      throw new BoxwoodError(
        'over-budget',
        `${multiple} items of length ${longest} pass the budget of ${maxTokens} tokens`,
      );
    }
    // The sampler drops a bucket's last batch even when it is full.
    for (let start = first; start + (dropLast ? size : 0) < end; start += size) {
      starts.push(start);
      ends.push(Math.min(end, start + size));
    }
  }
  const shuffled = random.shuffle(positions(starts.length));
  return { order, starts: shuffled.map((batch) => starts[batch]), ends: shuffled.map((batch) => ends[batch]) };
};

export const PLANNERS = { uniter: planUniter } satisfies Record<string, Planner>;
export type PlannerName = keyof typeof PLANNERS;

function positions(count: number): Uint32Array {
  const all = new Uint32Array(count);
  for (let index = 0; index < count; index++) all[index] = index;
  return all;
}

/** A counting sort: longest first, and ties in their shuffled order. */
class BucketSorter {
  readonly #lengths: Uint32Array;
  readonly #items: Uint32Array;
  readonly #itemLengths: Uint32Array;

  constructor(lengths: Uint32Array, capacity: number) {
    this.#lengths = lengths;
    this.#items = new Uint32Array(capacity);
    this.#itemLengths = new Uint32Array(capacity);
  }

  /** In place. Returns the greatest length. */
  sort(bucket: Uint32Array): number {
    const [lengths, items, itemLengths] = [this.#lengths, this.#items, this.#itemLengths];
    items.set(bucket);
    let longest = 0;
    for (let i = 0; i < bucket.length; i++) longest = Math.max(longest, (itemLengths[i] = lengths[items[i]]));
    const next = new Uint32Array(longest + 2);
    for (let i = 0; i < bucket.length; i++) next[longest - itemLengths[i] + 1]++;
    for (let rank = 1; rank <= longest; rank++) next[rank] += next[rank - 1];
    for (let i = 0; i < bucket.length; i++) bucket[next[longest - itemLengths[i]]++] = items[i];
    return longest;
  }
}
