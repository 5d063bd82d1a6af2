// Cuts rows into shards, and shards into batches.

export type ShardLimit = { samples: number } | { bytes: number };

const MOST_SAMPLES_IN_BATCH = 1000;
/** What a sample's fields and headers are taken to need. */
const BYTES_BESIDE_FILES = 1024;

/** As few shards as the limit allows, all of nearly one size. A limit in bytes is met on average. */
export function evenShards(rows: Uint32Array, sizes: Float64Array, limit?: ShardLimit): Uint32Array[] {
  if (!limit) return [rows];
  const weightOf = (row: number): number => ('bytes' in limit ? sizes[row] + BYTES_BESIDE_FILES : 1);
  const total = rows.reduce((sum, row) => sum + weightOf(row), 0);
  const count = Math.min(rows.length, Math.ceil(total / ('bytes' in limit ? limit.bytes : limit.samples)));
  let [end, filled] = [0, 0];
  return Array.from({ length: count }, (_, shard) => {
    const [start, laterShards] = [end, count - 1 - shard];
    const target = (total * (shard + 1)) / count;
    do filled += weightOf(rows[end++]);
    while (end < rows.length - laterShards && (laterShards === 0 || filled + weightOf(rows[end]) / 2 <= target));
    return rows.subarray(start, end);
  });
}

/** Each ends with the sample that takes it to `bytes`. */
export function* batchesIn(rows: Uint32Array, sizes: Float64Array, bytes: number): Generator<Uint32Array> {
  for (let end = 0; end < rows.length;) {
    const start = end;
    const last = Math.min(rows.length, start + MOST_SAMPLES_IN_BATCH);
    for (let filled = 0; end < last && filled < bytes;) filled += sizes[rows[end++]];
    yield rows.subarray(start, end);
  }
}
