// The texts and other metadata of hits, from the stores that were indexed.
import type { Context } from '../../base/context.ts';
import { atOnce } from '../../base/steps.ts';
import type { IdTable } from '../../storage/id-table.ts';
import type { Links } from '../../storage/links.ts';
import { OpenCache } from '../../storage/open-cache.ts';
import { resolveProvenance } from '../../storage/provenance.ts';
import type { Metadata } from '../vectors/sources/source.ts';
import { isStore, VectorStore } from '../vectors/store/vector-store.ts';
import { stillHolds, type IndexedRows } from './indexed-rows.ts';
import { MetadataPages } from './metadata-pages.ts';
import { recordedParts, removedIdsOf, type IndexProvenance } from './sources.ts';

const stores = new OpenCache((path) => ({
  store: new VectorStore(path),
  /** By digest. The window asks one query after another. */
  holds: new Map<string, boolean>(),
}));

export interface HitMetadata {
  /** Undefined where no store can vouch for the id. Its `label` in the index's table spares reading a store's ids. */
  of(id: string, label?: number): Metadata | undefined;
}

/** A store that has changed or is gone gets a warning, and its metadata is withheld. */
export function hitMetadata(provenance: IndexProvenance | undefined, context: Context, table?: IdTable): HitMetadata {
  if (!provenance) return { of: () => undefined };
  const { options, links, sources } = provenance;
  const [parts, removed] = [recordedParts(provenance), removedIdsOf(provenance)];
  const hasRepeats = new Set(sources).size > 1 && parts.some(({ skipBad }) => skipBad);
  const warned = new Set<string>();
  const withhold = (path: string, isGone = false): undefined => {
    const [what, remedy] = isGone
      ? ['is gone', '']
      : ['has changed', '; "boxwood index rebuild" indexes it as it is now'];
    if (!warned.has(path))
      context.warn(`${path} ${what} since it was indexed, so its hits come without their texts${remedy}`);
    warned.add(path);
    return undefined;
  };
  const usable: Holder[] = [];
  // A store's own ids are not the index's if others were given. A dataset's samples have their own texts.
  const own = parts.filter(({ ids, samples }) => (ids ?? samples) === undefined);
  let firstLabel = 0;
  for (const path of new Set(own.flatMap((part) => part.sources))) {
    const rows = options.stores?.find((indexed) => indexed.path === path);
    const place = { table, firstLabel };
    firstLabel += rows?.count ?? 0;
    if (rows ? rows.metadataBytes === 0 : !isStore(path)) continue;
    const { state } = links.follow(path);
    const indexed =
      state !== 'missing' && isStore(path) ? indexedStore(path, rows, place, () => withhold(path)) : undefined;
    if (
      !indexed ||
      (state === 'changed' && !(rows && (rows.pages && !hasRepeats ? indexed.seemsGrown() : hasOnlyGrown(rows))))
    ) {
      withhold(path, state === 'missing');
      // A later store may hold the same ids, in rows that were skipped as repeats.
      if (hasRepeats) break;
      continue;
    }
    // Row numbers ran on from the sources before it.
    if (stores.get(path).store.facts.numbered && path !== sources[0]) continue;
    const readers = own.filter((part) => part.sources.includes(path));
    const firstPart = parts.indexOf(readers[0]);
    usable.push({
      ...indexed,
      firstPart,
      partOf: (row) => rows?.grewAt?.findLast(([first]) => first <= row)?.[1] ?? firstPart,
      isRemoved: (id) => readers.every((part) => removed?.has(id, part.removed)),
    });
  }
  return {
    of(id: string, label?: number): Metadata | undefined {
      const holders = usable.filter((store) => !store.isRemoved(id));
      for (const findRow of [(store: IndexedStore) => store.rowAt(label), (store: IndexedStore) => store.rowOf(id)]) {
        for (const store of holders) {
          const row = findRow(store);
          if (row !== undefined) return firstToJoin(store, row, id, holders);
        }
      }
      return undefined;
    },
  };
}

interface Holder extends IndexedStore {
  /** Places among the index's parts. */
  firstPart: number;
  partOf(row: number): number;
  isRemoved(id: string): boolean;
}

/** A store may have grown by an id that the index had taken from another by then. That row was skipped. */
function firstToJoin(store: Holder, row: number, id: string, holders: Holder[]): Metadata | undefined {
  const part = store.partOf(row);
  for (const other of part > store.firstPart ? holders : []) {
    const otherRow = other !== store && other.firstPart < part ? other.rowOf(id) : undefined;
    if (otherRow !== undefined && other.partOf(otherRow) < part) return firstToJoin(other, otherRow, id, holders);
  }
  return store.at(row);
}

/** The rows of a store that went into an index. */
interface IndexedStore {
  /** Where the index has the store's ids in their order. */
  rowAt(label: number | undefined): number | undefined;
  rowOf(id: string): number | undefined;
  at(row: number): Metadata | undefined;
  /** By its first and last page. Any other is checked when it is read. */
  seemsGrown(): boolean;
}

function indexedStore(
  path: string,
  rows: IndexedRows | undefined,
  { table, firstLabel }: { table?: IdTable; firstLabel: number },
  changed: () => undefined,
): IndexedStore {
  const [{ store }, links] = [stores.get(path), resolveProvenance(path)?.links];
  const { count } = rows ?? store;
  const pages = rows?.pages && new MetadataPages(path, count, rows.pages);
  const isAsStored = pages?.idCheck((start, end) => store.idLines(start, Math.min(end, store.count)));
  const isInOrder =
    table && pages?.idCheck((start, end) => table.lines(firstLabel + start, Math.min(firstLabel + end, table.count)));
  return {
    rowAt(label) {
      const row = (label ?? NaN) - firstLabel;
      return row >= 0 && row < count && isInOrder?.(row) ? row : undefined;
    },
    rowOf(id) {
      const row = store.findRow(id) ?? count;
      return row >= count ? undefined : isAsStored?.(row) === false ? changed() : row;
    },
    at: (row) => (pages ? (inPlace(pages.at(row), links) ?? changed()) : metadataAt(store, row, links)),
    seemsGrown: () => store.count > count && [0, count - 1].every((row) => pages?.at(row)),
  };
}

/** Of a store's own ids. */
export function storedMetadata(path: string): HitMetadata {
  const [{ store }, links] = [stores.get(path), resolveProvenance(path)?.links];
  return {
    of(id: string): Metadata | undefined {
      const row = store.metadata && store.findRow(id);
      return row === undefined ? undefined : metadataAt(store, row, links);
    },
  };
}

function metadataAt(store: VectorStore, row: number, links?: Links): Metadata | undefined {
  return inPlace(store.metadata?.slice(row, row + 1)[0], links);
}

/** An embedded photo has moved with its folder. */
export function inPlace(metadata: Metadata | undefined, links?: Links): Metadata | undefined {
  return links && typeof metadata?.path === 'string'
    ? { ...metadata, path: links.placeInside(metadata.path) }
    : metadata;
}

function hasOnlyGrown(rows: IndexedRows): boolean {
  const { holds } = stores.get(rows.path);
  if (!holds.has(rows.digest)) holds.set(rows.digest, atOnce(stillHolds(rows)));
  return holds.get(rows.digest) === true;
}
