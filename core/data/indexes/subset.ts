// Search among some of an index's ids. A filter on an approximate search finds few hits when the subset is small, so
// the subset's vectors are taken out and searched exactly.
import { closing } from '../../base/closing.ts';
import { checkpoint } from '../../base/context.ts';
import { BoxwoodError, toBoxwoodError } from '../../base/errors.ts';
import { usableMemory } from '../../base/memory.ts';
import { openExactSearch, requireDevice } from '../../compute/search/exact-search.ts';
import {
  unfilledHits,
  type CallOptions,
  type DeviceChoice,
  type ExactSearch,
  type Hits,
} from '../../compute/vectors/hits.ts';
import { ndarray } from '../../formats/arrays/ndarray.ts';
import type { BackendMetric } from '../../formats/faiss/metric.ts';
import { NO_HIT, numberedIds } from '../../storage/ids.ts';
import { readIdsFile } from '../vectors/ids-file.ts';
import { labellingSearch, type LoadedIndex } from './loaded-index.ts';
import { searchPassing, type Passes } from './pass-over.ts';
import type { VectorIndex } from './vector-index.ts';

/** Many queries are best served by one block that is taken out once, and a single query by little memory. */
const BLOCK_BYTES = { manyQueries: 4 * 2 ** 30, oneQuery: 16 << 20 };
/** Up to this many of an exact index's best hits are tried against a filter, before its vectors are taken out. */
const MOST_CANDIDATES = 1 << 16;

/** The vectors of the samples that a filter keeps. */
export interface KeptVectors {
  /** Of the dataset's samples. */
  share: number;
  passes: Passes;
  /** In rising order. The first call for an index follows every id. */
  labels(whole: LoadedIndex): Promise<BigInt64Array>;
}

export type Belongs = (id: string, label: number) => boolean | Promise<boolean>;

/** A file of ids, or with `belongs` a DB. */
interface Within {
  path: string;
  belongs?: Belongs;
}

export interface Subset {
  within?: Within;
  kept?: KeptVectors;
}

type SubsetOptions = CallOptions & { device: DeviceChoice; encoding?: string; isOneQuery: boolean };

/** As `index.use`, but searches find only what is in the subset. */
export function useSubset<T>(
  index: VectorIndex,
  { within, kept }: Subset,
  options: SubsetOptions,
  work: (loaded: LoadedIndex) => Promise<T>,
): Promise<T> {
  if (!within && !kept) return index.use(options, work);
  return index.use({ ...options, device: 'cpu' }, async (whole) => {
    const { dim, metric, count } = index.header;
    if (metric === 'other') {
      throw new BoxwoodError(
        'unsupported-format',
        `${kept ? '--where' : '--within'} needs an inner-product or L2 index`,
      );
    }
    await requireDevice(options.device);
    const listed = within && (await (within.belongs ? belongingLabels : listedLabels)(index, whole, within, options));
    const findLabels = async (): Promise<BigInt64Array> => {
      const [ofSamples, inFile] = [await kept?.labels(whole), kept && listed && new Set(listed)];
      return ofSamples?.filter((label) => inFile?.has(label) ?? true) ?? (listed as BigInt64Array);
    };
    const blocks = blockSearch(whole, findLabels, { dim, metric }, options);
    if (!kept || listed || !index.layout || !options.isOneQuery || options.device === 'gpu') {
      return closing(blocks, work);
    }
    // The best hits of an exact search that pass the filter are the best of the subset.
    const search: LoadedIndex['search'] = async (query, k, searching) => {
      const first = Math.min(count, Math.ceil((2 * k) / kept.share));
      const limits = { first, most: MOST_CANDIDATES, count };
      return (
        (await searchPassing(whole, query, k, kept.passes, limits, searching)) ?? blocks.search(query, k, searching)
      );
    };
    return closing({ ...blocks, search }, work);
  });
}

function blockSearch(
  whole: LoadedIndex,
  findLabels: () => Promise<BigInt64Array>,
  { dim, metric }: { dim: number; metric: BackendMetric },
  { device, isOneQuery }: SubsetOptions,
): LoadedIndex {
  const blockBytes = isOneQuery ? BLOCK_BYTES.oneQuery : Math.min(BLOCK_BYTES.manyQueries, usableMemory() / 4);
  const size = Math.ceil(blockBytes / (dim * 4));
  let all: BigInt64Array | undefined;
  let open: { start: number; exact: ExactSearch } | undefined;
  return {
    get device(): string {
      return open?.exact.device ?? 'cpu';
    },
    parameters: {},
    reconstruct: whole.reconstruct,
    labels: whole.labels,
    async search(queries, k, work): Promise<Hits> {
      all ??= await findLabels();
      let best = unfilledHits(queries.length / dim, k, metric);
      for (let start = 0; start < all.length; start += size) {
        const labels = all.subarray(start, start + size);
        if (open?.start !== start) {
          open?.exact.close();
          const vectors = ndarray('float32', [labels.length, dim], await whole.reconstruct(labels, work));
          open = { start, exact: await openExactSearch(vectors, metric, device) };
        }
        best = merged(best, await labellingSearch(open.exact, (row) => labels[row])(queries, k, work), k, metric);
      }
      return best;
    },
    close: () => open?.exact.close(),
  };
}

/** Of equal scores, the earlier block's comes first. */
function merged(earlier: Hits, later: Hits, k: number, metric: BackendMetric): Hits {
  const [both, sign] = [unfilledHits(earlier.labels.length / k, k, metric), metric === 'l2' ? -1 : 1];
  for (let start = 0; start < both.labels.length; start += k) {
    for (let slot = start, a = start, b = start; slot < start + k; slot++) {
      const isLater =
        earlier.labels[a] === NO_HIT ||
        (later.labels[b] !== NO_HIT && sign * later.scores[b] > sign * earlier.scores[a]);
      const [from, place] = isLater ? [later, b++] : [earlier, a++];
      both.scores[slot] = from.scores[place];
      both.labels[slot] = from.labels[place];
    }
  }
  return both;
}

async function belongingLabels(
  index: VectorIndex,
  whole: LoadedIndex,
  { path, belongs }: Within,
  work: CallOptions,
): Promise<BigInt64Array> {
  const labels = index.idTable ? numberedIds(0, index.header.count) : (await whole.labels(work)).sort();
  let count = 0;
  for (let place = 0; place < labels.length; place++) {
    if (await belongs?.(index.idOf(labels[place]), Number(labels[place]))) labels[count++] = labels[place];
    if (place % 1024 === 0 && work.signal) await checkpoint({ signal: work.signal });
  }
  if (count > 0) return labels.subarray(0, count);
  const like = labels.length > 0 ? `, whose ids are like ${JSON.stringify(index.idOf(labels[0]))}` : '';
  throw new BoxwoodError('empty-input', `it has nothing of the index${like}`, { path });
}

async function listedLabels(
  index: VectorIndex,
  whole: LoadedIndex,
  { path: idsFile }: Within,
  work: CallOptions & { encoding?: string },
): Promise<BigInt64Array> {
  try {
    const ids = new Set(Array.from((await readIdsFile(idsFile, work.encoding)) as ArrayLike<string | bigint>, String));
    if (ids.size === 0) throw new BoxwoodError('empty-input', 'it holds no ids');
    const table = index.idTable;
    const found: bigint[] = [];
    // One pass over a table of text ids, since each look-up in it is a pass.
    for (let label = 0; table && label < table.count; label++)
      if (ids.delete(table.idAt(label))) found.push(BigInt(label));
    for (const id of ids) found.push(index.labelOf(id));
    const labels = BigInt64Array.from(found).sort();
    if (table) return labels;
    const unseen = new Set(labels);
    for (const label of await whole.labels(work)) unseen.delete(label);
    const [absent] = unseen;
    if (unseen.size === 0) return labels;
    throw new BoxwoodError('unknown-key', 'the index has no such id', { key: String(absent) });
  } catch (error) {
    throw toBoxwoodError(error, { path: idsFile });
  }
}
