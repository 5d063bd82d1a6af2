// The first pass of a build: it finds bad rows before any long work, gathers the ids, and draws a sample.
import type { SkippedItem } from '../../base/bad-items.ts';
import { Random } from '../../base/random.ts';
import type { Ids } from '../../storage/ids.ts';
import type { Feed } from './feed.ts';

export interface Sample {
  values: Float32Array;
  /** Each one's place among the feed's rows. */
  rows: number[];
}

export interface Survey {
  count: number;
  ids: Ids[];
  skipped: SkippedItem[];
  /** Drawn evenly from all rows, and in random order. */
  sample: Sample;
}

export async function surveyFeed(
  feed: Feed,
  { size = 0, seed = 0 }: { size?: number; seed?: number } = {},
): Promise<Survey> {
  const { dim, settings } = feed;
  const bad = feed.newBadItems();
  const random = new Random(seed);
  const values = new Float32Array(size * dim);
  const rows: number[] = [];
  const ids: Ids[] = [];
  let count = 0;
  for await (const block of feed.blocks('float32', bad)) {
    const blockValues = size > 0 ? feed.valuesOf(block) : undefined;
    for (let row = 0; blockValues && row < block.ids.length; row++) {
      const position = count + row;
      const slot = random.below(position + 1);
      if (slot >= size) continue;
      // Until the sample is full, the row in the chosen slot moves to the end, which shuffles the sample.
      if (position < size) {
        values.copyWithin(position * dim, slot * dim, (slot + 1) * dim);
        rows[position] = rows[slot] ?? position;
      }
      values.set(blockValues.subarray(row * dim, (row + 1) * dim), slot * dim);
      rows[slot] = position;
    }
    ids.push(block.ids);
    count += block.ids.length;
    settings.context.progress({ stage: 'Checking vectors', done: count, total: feed.count, unit: 'vectors' });
  }
  bad.requireSome(count, 'vector', { path: feed.parts[0].sources[0] });
  return { count, ids, skipped: bad.skipped, sample: { values: values.subarray(0, rows.length * dim), rows } };
}

/** It reads everything only if a source does not know its own count. */
export async function countOf(feed: Feed): Promise<number> {
  return feed.count ?? (await surveyFeed(feed)).count;
}
