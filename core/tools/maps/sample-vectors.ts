import type { Context } from '../../base/context.ts';
import type { Random } from '../../base/random.ts';
import { isIndex } from '../../data/index-files/locate.ts';
import { Feed } from '../../data/indexes/feed.ts';
import { openUnchangedSources } from '../../data/indexes/sources.ts';
import { cachedIndex } from '../../data/indexes/vector-index.ts';
import type { SourceOptions, VectorSource } from '../../data/vectors/sources/source.ts';
import { toFloat32 } from '../../formats/arrays/array-values.ts';
import { sliceRows } from '../../formats/arrays/ndarray.ts';
import { withFile } from '../../formats/bytes/file-source.ts';
import type { Metric } from '../../formats/faiss/metric.ts';

export interface VectorSample {
  ids: string[];
  vectors: Float32Array;
  dim: number;
  /** How many the source has. */
  total: number;
  /** An index's own. */
  metric?: Metric;
  samples?: VectorSource['samples'];
}

/** At most `size` vectors, each as likely as any other. */
export async function sampleVectors(
  path: string,
  size: number,
  options: SourceOptions,
  random: Random,
  context: Context,
): Promise<VectorSample> {
  if (!isIndex(path))
    return sampleFeed(await Feed.open([{ ...options, sources: [path] }], { metric: 'other', context }), size, random);
  const index = cachedIndex(path);
  const { header, layout, provenance, idTable } = index;
  const metric = index.metric === 'other' ? undefined : index.metric;
  // An approximate index cannot list integer ids, but its sources can.
  if (!layout && !idTable && provenance) {
    const feed = await openUnchangedSources(
      provenance,
      { metric: index.metric, context },
      {
        consequence: 'it cannot stand for the index in a map',
        hint: 'Use "boxwood index rebuild" first, or map the vectors themselves.',
      },
    );
    return { ...(await sampleFeed(feed, size, random)), metric };
  }
  const rows = random
    .shuffle(new Uint32Array(header.count).map((_, row) => row))
    .subarray(0, size)
    .sort();
  const idsOffset = layout?.idsOffset;
  const labels = withFile(index.location.file, (file) =>
    BigInt64Array.from(rows, (row) =>
      idsOffset === undefined ? BigInt(row) : file.read(idsOffset + 8 * row, 8).readBigInt64LE(),
    ),
  );
  const work = { signal: context.signal };
  const vectors = await index.use({ ...work, device: 'cpu' }, (loaded) => loaded.reconstruct(labels, work));
  return {
    ids: Array.from(labels, (label) => index.idOf(label)),
    vectors,
    dim: header.dim,
    total: header.count,
    metric,
  };
}

/** Reservoir sampling, since not every source knows its count. */
async function sampleFeed(feed: Feed, size: number, random: Random): Promise<VectorSample> {
  const { dim, count, settings } = feed;
  const vectors = new Float32Array(Math.min(size, count ?? size) * dim);
  const ids: string[] = [];
  let total = 0;
  for await (const block of feed.blocks('float32', feed.newBadItems())) {
    for (let row = 0; row < block.ids.length; row++, total++) {
      const slot = total < size ? total : random.below(total + 1);
      if (slot >= size) continue;
      ids[slot] = String(block.ids[row]);
      vectors.set(toFloat32(sliceRows(block.vectors, row, row + 1)), slot * dim);
    }
    settings.context.progress({ stage: 'Sampling', done: total, total: count, unit: 'vectors' });
  }
  return { ids, vectors: vectors.subarray(0, ids.length * dim), dim, total, samples: feed.sources[0].samples };
}
