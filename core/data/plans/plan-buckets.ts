// UNITER's TokenBucketSampler, and a planner that wastes less. Pure, so that the window can preview a plan.
import { BoxwoodError } from '../../base/errors.ts';
import type { Random } from '../../base/random.ts';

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
  const { bucketSize, dropLast } = rule;
  const order = random.shuffle(positions(lengths.length));
  const sorter = new BucketSorter(lengths);
  const [starts, ends]: number[][] = [[], []];
  for (let first = 0; first < order.length; first += bucketSize) {
    const end = Math.min(order.length, first + bucketSize);
    sorter.sort(order.subarray(first, end));
    const size = batchSize(lengths[order[first]], rule);
    // The sampler drops a bucket's last batch even when it is full.
    for (let start = first; start + (dropLast ? size : 0) < end; start += size) {
      starts.push(start);
      ends.push(Math.min(end, start + size));
    }
  }
  return shuffledBatches(order, starts, ends, random);
};

/** Sizes each batch by its own longest item. What does not fill a batch joins the next bucket. */
const planTight: Planner = (lengths, rule, random) => {
  const order = random.shuffle(positions(lengths.length));
  const sorter = new BucketSorter(lengths);
  const [starts, ends]: number[][] = [[], []];
  for (let [start, end] = [0, 0]; end < order.length;) {
    end = Math.min(order.length, end + Math.max(rule.bucketSize, end - start));
    sorter.sort(order.subarray(start, end));
    const keepsShortBatch = end === order.length && !rule.dropLast;
    while (start < end) {
      const size = batchSize(lengths[order[start]], rule);
      if (start + size > end && !keepsShortBatch) break;
      starts.push(start);
      ends.push((start = Math.min(end, start + size)));
    }
  }
  return shuffledBatches(order, starts, ends, random);
};

export const PLANNERS = { uniter: planUniter, tight: planTight } satisfies Record<string, Planner>;
export type PlannerName = keyof typeof PLANNERS;

function batchSize(longest: number, { maxTokens, multiple }: PlanRule): number {
  const size = multiple * Math.floor(maxTokens / (multiple * Math.max(1, longest)));
  if (size > 0) return size;
  throw new BoxwoodError(
    'over-budget',
    `${multiple} items of length ${longest} pass the budget of ${maxTokens} tokens`,
  );
}

function shuffledBatches(
  order: Uint32Array,
  starts: number[],
  ends: number[],
  random: Pick<Random, 'shuffle'>,
): Batches {
  const shuffled = random.shuffle(positions(starts.length));
  return { order, starts: shuffled.map((batch) => starts[batch]), ends: shuffled.map((batch) => ends[batch]) };
}

export type Lengths = Uint8Array | Uint16Array | Uint32Array;

/** Lengths are looked up in random order, which is quicker the more of them fit the processor's cache. */
export function narrowed(lengths: Uint32Array): Lengths {
  let bits = 0;
  for (let item = 0; item < lengths.length; item++) bits |= lengths[item];
  return bits >>> 8 === 0 ? new Uint8Array(lengths) : bits >>> 16 === 0 ? new Uint16Array(lengths) : lengths;
}

function positions(count: number): Uint32Array {
  const all = new Uint32Array(count);
  for (let index = 0; index < count; index++) all[index] = index;
  return all;
}

/** A counting sort: longest first, and ties in their shuffled order. */
class BucketSorter {
  readonly #lengths: Lengths;
  #items = new Uint32Array(0);
  #itemLengths = new Uint32Array(0);

  constructor(lengths: Uint32Array) {
    this.#lengths = narrowed(lengths);
  }

  /** In place. */
  sort(bucket: Uint32Array): void {
    if (bucket.length > this.#items.length) {
      [this.#items, this.#itemLengths] = [new Uint32Array(bucket.length), new Uint32Array(bucket.length)];
    }
    const lengths = this.#lengths;
    const items = this.#items;
    const itemLengths = this.#itemLengths;
    items.set(bucket);
    let longest = 0;
    // A loop of nothing but fetches lets the processor wait for many at once.
    for (let i = 0; i < bucket.length; i++) itemLengths[i] = lengths[items[i]];
    for (let i = 0; i < bucket.length; i++) if (itemLengths[i] > longest) longest = itemLengths[i];
    const next = new Uint32Array(longest + 2);
    for (let i = 0; i < bucket.length; i++) next[longest - itemLengths[i] + 1]++;
    for (let rank = 1; rank <= longest; rank++) next[rank] += next[rank - 1];
    for (let i = 0; i < bucket.length; i++) bucket[next[longest - itemLengths[i]]++] = items[i];
  }
}
