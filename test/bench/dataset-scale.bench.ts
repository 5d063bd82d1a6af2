// A dataset of CC12M's size. The "peer" is the larger run, so a ratio of 10 is linear growth.
// It needs about 30 GB in the temporary folder.
import { join } from 'node:path';
import { createCommand } from './datasets.bench.ts';
import { afresh } from './harness.ts';
import { writeWebShards } from './web-shards.ts';

export default async function* (scratch) {
  const out = join(scratch, 'dataset');
  const create = (count) => afresh(out, createCommand(writeWebShards(join(scratch, 'shards'), count, 'small'), out))();
  const ours = await create(1_200_000);
  yield { work: 'Dataset from shards, 12M beside 1.2M', peer: await create(12_000_000), ours };
}
