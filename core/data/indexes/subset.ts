// Search among some of an index's ids. A filter on an approximate search finds few hits when the subset is small, so
// the subset's vectors are taken out and searched exactly.
import { closing } from '../../base/closing.ts';
import { BoxwoodError, toBoxwoodError } from '../../base/errors.ts';
import { formatBytes } from '../../base/wording.ts';
import { openExactSearch } from '../../compute/search/exact-search.ts';
import { wrapSearch, type CallOptions, type DeviceChoice } from '../../compute/vectors/hits.ts';
import { ndarray } from '../../formats/arrays/ndarray.ts';
import { readIdsFile } from '../vectors/ids-file.ts';
import { labellingSearch, type LoadedIndex } from './loaded-index.ts';
import type { VectorIndex } from './vector-index.ts';

const MAX_BYTES = 4 * 2 ** 30;

/** As `index.use`. With `idsFile`, searches find only the ids in it. */
export function useSubset<T>(
  index: VectorIndex,
  idsFile: string | undefined,
  options: CallOptions & { device: DeviceChoice; encoding?: string },
  work: (loaded: LoadedIndex) => Promise<T>,
): Promise<T> {
  if (idsFile === undefined) return index.use(options, work);
  return index.use({ ...options, device: 'cpu' }, async (whole) => {
    const { dim, metric } = index.header;
    if (metric === 'other') throw new BoxwoodError('unsupported-format', '--within needs an inner-product or L2 index');
    const { labels, values } = await takeOut(index, whole, idsFile, options).catch((error) => {
      throw toBoxwoodError(error, { path: idsFile });
    });
    const exact = await openExactSearch(ndarray('float32', [labels.length, dim], values), metric, options.device);
    const search = labellingSearch(exact, (row) => labels[row]);
    return closing(wrapSearch(exact, { parameters: {}, reconstruct: whole.reconstruct, search }), work);
  });
}

async function takeOut(
  index: VectorIndex,
  whole: LoadedIndex,
  idsFile: string,
  work: CallOptions & { encoding?: string },
): Promise<{ labels: BigInt64Array; values: Float32Array }> {
  const ids = new Set(Array.from((await readIdsFile(idsFile, work.encoding)) as ArrayLike<string | bigint>, String));
  if (ids.size === 0) throw new BoxwoodError('empty-input', 'it holds no ids');
  if (ids.size * index.header.dim * 4 > MAX_BYTES) {
    throw new BoxwoodError('limit-exceeded', `the vectors of these ids take more than ${formatBytes(MAX_BYTES)}`);
  }
  const table = index.idTable;
  const found: bigint[] = [];
  // One pass over a table of text ids, since each look-up in it is a pass.
  for (let label = 0; table && label < table.count; label++)
    if (ids.delete(table.idAt(label))) found.push(BigInt(label));
  for (const id of ids) found.push(index.labelOf(id));
  const labels = BigInt64Array.from(found).sort();
  return { labels, values: await whole.reconstruct(labels, work) };
}
