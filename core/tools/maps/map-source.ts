// The vectors that a map is drawn from, as often as it needs to read them.
import { existsSync } from 'node:fs';
import type { Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { findBackend } from '../../compute/faiss/find-backend.ts';
import { isIndex } from '../../data/index-files/locate.ts';
import type { StoredIndex } from '../../data/index-files/stored-index.ts';
import { Feed } from '../../data/indexes/feed.ts';
import { openUnchangedSources } from '../../data/indexes/sources.ts';
import { cachedIndex } from '../../data/indexes/vector-index.ts';
import { rowsPerBlock, type SourceOptions, type VectorSource } from '../../data/vectors/sources/source.ts';
import { toFloat32 } from '../../formats/arrays/array-values.ts';
import { withFile } from '../../formats/bytes/file-source.ts';
import type { Metric } from '../../formats/faiss/metric.ts';
import { numberedIds } from '../../storage/ids.ts';

export interface MapSource {
  dim: number;
  /** Absent where only reading everything would tell. */
  count?: number;
  /** An index's own. */
  metric?: Metric;
  samples?: VectorSource['samples'];
  /** They are what a lossy index has kept of them. */
  compressed?: boolean;
  blocks(): AsyncIterable<{ ids: ArrayLike<string | bigint>; values: Float32Array }>;
}

export const COMPRESSED_CAUTION =
  'This map was drawn from the compressed vectors of an index. Its clusters may come from the compression, and not from the data.';

/** IVF and HNSW indexes that hold their vectors whole. */
const WHOLE_TAGS = ['IwFl', 'IHNf'];

export function mayBeLossy({ layout, header }: Pick<StoredIndex, 'layout' | 'header'>): boolean {
  return !layout && !WHOLE_TAGS.includes(header.tag);
}

export async function openMapSource(path: string, options: SourceOptions, context: Context): Promise<MapSource> {
  if (!isIndex(path)) return ofFeed(await Feed.open([{ ...options, sources: [path] }], { metric: 'other', context }));
  const index = cachedIndex(path);
  const { layout, provenance, idTable } = index;
  const [metric, compressed] = [index.metric === 'other' ? undefined : index.metric, mayBeLossy(index)];
  let lack = 'The index does not say which vectors it was built from.';
  if (!layout && provenance) {
    const consequence = 'it cannot stand for the index in a map';
    const hint = 'Use "boxwood index rebuild" first, or map the vectors themselves.';
    try {
      const feed = await openUnchangedSources(provenance, { metric: index.metric, context }, { consequence, hint });
      return { ...ofFeed(feed), metric };
    } catch (error) {
      const gone = provenance.sources.find((source) => !existsSync(source));
      if (!(error instanceof BoxwoodError) || error.code === 'cancelled' || !(gone ?? idTable)) throw error;
      lack = `The index's original vectors ${gone ? `are gone from ${gone}` : 'have changed since it was built'}.`;
    }
  }
  if (compressed) context.warn(`${lack} ${COMPRESSED_CAUTION}`);
  return { ...(await ofIndex(path, context)), metric, compressed };
}

function ofFeed(feed: Feed): MapSource {
  return {
    dim: feed.dim,
    count: feed.count,
    samples: feed.sources[0].samples,
    async *blocks() {
      for await (const { ids, vectors } of feed.blocks('float32', feed.newBadItems())) {
        yield { ids, values: toFloat32(vectors) };
      }
    },
  };
}

async function ofIndex(path: string, { signal }: Context): Promise<MapSource> {
  const [index, work] = [cachedIndex(path), { signal, device: 'cpu' } as const];
  const { dim, count } = index.header;
  const idsOffset = index.layout?.idsOffset;
  let labels = numberedIds(0, count);
  if (idsOffset !== undefined) {
    new Uint8Array(labels.buffer).set(withFile(index.location.file, (file) => file.read(idsOffset, 8 * count)));
  } else if (!index.layout && findBackend()?.holdsIds) {
    labels = (await index.use(work, (loaded) => loaded.labels(work))).sort();
  }
  // Each call may take a pass over the index's ids, so the blocks are large.
  const step = 16 * rowsPerBlock('float32', dim);
  return {
    dim,
    count,
    async *blocks() {
      for (let start = 0; start < count; start += step) {
        const some = labels.slice(start, start + step);
        const values = await cachedIndex(path).use(work, (loaded) => loaded.reconstruct(some, work));
        yield { ids: Array.from(some, (label) => index.idOf(label)), values };
      }
    },
  };
}
