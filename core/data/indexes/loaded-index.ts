// A FAISS file made ready to search: mapped if it is exact, and otherwise read by the backend.
import { BoxwoodError } from '../../base/errors.ts';
import { usableMemory } from '../../base/memory.ts';
import { threadCount } from '../../base/threads/pool.ts';
import { requireBackend } from '../../compute/faiss/find-backend.ts';
import { DeviceSearch, fileJob } from '../../compute/search/device-search.ts';
import { openExactSearch, requireDevice } from '../../compute/search/exact-search.ts';
import {
  wrapSearch,
  type CallOptions,
  type DeviceChoice,
  type ExactSearch,
  type Hits,
  type SearchParameters,
} from '../../compute/vectors/hits.ts';
import { requireScoresInRange } from '../../compute/vectors/score-range.ts';
import { toFloat32 } from '../../formats/arrays/array-values.ts';
import { byteLengthOf, ndarray, sliceRows } from '../../formats/arrays/ndarray.ts';
import type { ExactLayout } from '../../formats/faiss/exact-file.ts';
import { runJob } from '../../native/job.ts';
import { scanAddon } from '../../native/scan.ts';
import { NO_HIT } from '../../storage/ids.ts';
import { mapFile } from '../../storage/map-file.ts';

/** Labels are FAISS ids. */
export interface LoadedIndex extends ExactSearch {
  /** Those that a search can set, with their saved values. */
  parameters: SearchParameters;
  search(queries: Float32Array, k: number, work: CallOptions & SearchParameters): Promise<Hits>;
  /** [labels, dim]. An absent label is an `unknown-key` error. */
  reconstruct(labels: BigInt64Array, work: CallOptions): Promise<Float32Array>;
  /** All that it holds, in no particular order. */
  labels(work: CallOptions): Promise<BigInt64Array>;
  /** Brings the vectors in from the disk, so that a search's time is its own. */
  preload?(work: CallOptions): Promise<void>;
}

export async function loadWithBackend(path: string, device: DeviceChoice, work: CallOptions): Promise<LoadedIndex> {
  await requireDevice(device);
  const index = await requireBackend().read(path, work);
  const untrained = (): Promise<never> =>
    Promise.reject(new BoxwoodError('empty-input', 'the index has not been trained, and holds no vectors'));
  const facts = index.describe();
  const { parameters, trained } = facts;
  const searcher = device === 'cpu' ? index : new DeviceSearch(fileJob(path, index.dim, facts), index, device);
  // The lists that a query probes may be empty. A graph always finds something.
  const isTooFew = (found: number): boolean =>
    found === 0 && facts.count > 0 && facts.parameters.efSearch !== undefined && !facts.lists;
  const search = async (queries: Float32Array, k: number, searching: CallOptions): Promise<Hits> =>
    requireScoresInRange(queries, k, await searcher.search(queries, k, searching), isTooFew);
  const reconstruct = index.reconstruct.bind(index);
  return wrapSearch(searcher, {
    parameters,
    search: trained ? search : untrained,
    reconstruct,
    labels: index.ids.bind(index),
  });
}

/** A search of a matrix whose hits are labels, and not rows. */
export function labellingSearch(exact: ExactSearch, labelAt: (row: number) => bigint): LoadedIndex['search'] {
  return async (queries, k, work) => {
    const { scores, labels: rows } = await exact.search(queries, k, work);
    return { scores, labels: rows.map((row) => (row === NO_HIT ? row : labelAt(Number(row)))) };
  };
}

export async function loadExact(path: string, layout: ExactLayout, device: DeviceChoice): Promise<LoadedIndex> {
  const { dtype, dim, count, rowsOffset, idsOffset } = layout;
  const file = mapFile(path);
  const vectors = ndarray(dtype, [count, dim], new Uint8Array(file, rowsOffset, byteLengthOf(dtype, [count, dim])));
  const ids = idsOffset === undefined ? undefined : new DataView(file, idsOffset, count * 8);
  const labelAt = (row: number): bigint => ids?.getBigInt64(row * 8, true) ?? BigInt(row);
  const exact = await openExactSearch(vectors, layout.metric, device);
  let isPreloaded = vectors.bytes.length > usableMemory() / 2; // So large a file would only push itself out again.

  /** One pass over the ids finds all the labels that are not simply their rows. */
  function rowsOf(labels: BigInt64Array): Map<bigint, number> {
    const rows = new Map<bigint, number>();
    const sought = new Set<bigint>();
    for (const label of labels) {
      if (label >= 0 && label < count && labelAt(Number(label)) === label) rows.set(label, Number(label));
      else sought.add(label);
    }
    for (let row = 0; ids && row < count && sought.size > 0; row++) {
      if (sought.delete(labelAt(row))) rows.set(labelAt(row), row);
    }
    const [absent] = sought;
    if (sought.size > 0) throw new BoxwoodError('unknown-key', 'the index has no such id', { key: String(absent) });
    return rows;
  }

  return wrapSearch(exact, {
    parameters: {},
    search: ids ? labellingSearch(exact, labelAt) : exact.search,
    labels: async () => new BigInt64Array(count).map((_, row) => labelAt(row)),

    async reconstruct(labels: BigInt64Array): Promise<Float32Array> {
      const rows = rowsOf(labels);
      const values = new Float32Array(labels.length * dim);
      labels.forEach((label, index) => {
        const row = rows.get(label) as number;
        values.set(toFloat32(sliceRows(vectors, row, row + 1)), index * dim);
      });
      return values;
    },

    async preload({ signal, threads }: CallOptions): Promise<void> {
      if (isPreloaded) return;
      await runJob(signal, (cancel) => scanAddon().preload(vectors.bytes, threadCount(threads), cancel));
      isPreloaded = true;
    },
  });
}
