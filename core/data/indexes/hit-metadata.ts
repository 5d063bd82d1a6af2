// The texts and other metadata of hits, from the stores that were indexed.
import type { Context } from '../../base/context.ts';
import type { Links } from '../../storage/links.ts';
import { OpenCache } from '../../storage/open-cache.ts';
import { resolveProvenance } from '../../storage/provenance.ts';
import type { Metadata } from '../vectors/sources/source.ts';
import { isStore, VectorStore } from '../vectors/store/vector-store.ts';
import { stillHolds, type IndexedRows } from './indexed-rows.ts';
import { recordedParts, type IndexProvenance } from './sources.ts';

const stores = new OpenCache((path) => ({
  store: new VectorStore(path),
  /** By digest. The window asks one query after another. */
  holds: new Map<string, boolean>(),
}));

export interface HitMetadata {
  /** Undefined where no store can vouch for the id. */
  of(id: string): Metadata | undefined;
}

/** A store that has changed or is gone gets a warning, and its metadata is withheld. */
export function hitMetadata(provenance: IndexProvenance | undefined, context: Context): HitMetadata {
  const usable: { store: VectorStore; count: number; links?: Links }[] = [];
  const parts = provenance ? recordedParts(provenance) : [];
  // A store's own ids are not the index's if others were given. A dataset's samples have their own texts.
  for (const path of new Set(
    parts.flatMap(({ sources, ids, samples }) => ((ids ?? samples) === undefined ? sources : [])),
  )) {
    const { options, links, sources } = provenance as IndexProvenance;
    const rows = options.stores?.find((indexed) => indexed.path === path);
    if (rows ? rows.metadataBytes === 0 : !isStore(path)) continue;
    const { state } = links.follow(path);
    if (state === 'missing' || (state === 'changed' && !(rows && hasOnlyGrown(rows)))) {
      const [what, remedy] =
        state === 'missing' ? ['is gone', ''] : ['has changed', '; "boxwood index rebuild" indexes it as it is now'];
      context.warn(`${path} ${what} since it was indexed, so its hits come without their texts${remedy}`);
      // A later store may hold the same ids, in rows that were skipped as repeats.
      if (parts.some(({ skipBad }) => skipBad)) break;
      continue;
    }
    const { store } = stores.get(path);
    // Row numbers ran on from the sources before it.
    if (store.facts.numbered && path !== sources[0]) continue;
    usable.push({ store, count: rows?.count ?? store.count, links: resolveProvenance(path)?.links });
  }
  return {
    of(id: string): Metadata | undefined {
      for (const { store, count, links } of usable) {
        const row = store.findRow(id);
        if (row === undefined || row >= count) continue;
        return metadataAt(store, row, links);
      }
      return undefined;
    },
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

/** An embedded photo has moved with its folder. */
function metadataAt(store: VectorStore, row: number, links?: Links): Metadata | undefined {
  const metadata = store.metadata?.slice(row, row + 1)[0];
  return links && typeof metadata?.path === 'string'
    ? { ...metadata, path: links.placeInside(metadata.path) }
    : metadata;
}

function hasOnlyGrown(rows: IndexedRows): boolean {
  if (!isStore(rows.path)) return false;
  const { holds } = stores.get(rows.path);
  if (!holds.has(rows.digest)) holds.set(rows.digest, stillHolds(rows));
  return holds.get(rows.digest) === true;
}
