// The two things that the selection bar can act on.
import type { SampleSet } from '../../core/tools/browsing/sample-sets.ts';
import type { CatalogItem } from '../../core/workbench/model.ts';
import { call, query } from '../state/bridge.ts';
import type { DatasetScope } from '../state/scope.svelte.ts';
import type { Chosen } from './records.ts';
import { tags } from './tags.svelte.ts';

const DB_NOUNS: Record<string, string | undefined> = { 'image-db': 'image', 'text-db': 'text' };

export function nounOf({ kind }: CatalogItem): string {
  return DB_NOUNS[kind] ?? 'record';
}

/** A filter stays a filter: its ids are fetched only to be saved. */
export function chosenSamples(scope: DatasetScope, set: SampleSet, count: number): Chosen {
  const { path } = scope;
  const ids = (): Promise<string[]> => query('lookup sample ids', { path, ...set });
  return {
    count,
    noun: 'sample',
    ids,
    tags: async (signal) => (await query('lookup set tags', { path, ...set }, signal)).tags,
    tag: (tag, tagged) => scope.tag(tag, set, tagged),
    subset: async () =>
      set.ids
        ? { source: path, ids: await call('selections.keep', { ids: await ids() }) }
        : { source: path, where: set.where },
  };
}

export function chosenRecords(item: CatalogItem, ids: readonly string[], noun = nounOf(item)): Chosen {
  const { path, kind } = item;
  return {
    count: ids.length,
    noun,
    ids: async () => [...ids],
    tags: async () => tags.all(path).map(([tag, members]) => [tag, ids.filter((id) => members.has(id)).length]),
    tag: (tag, tagged) => tags.set(path, tag, ids, tagged),
    subset: DB_NOUNS[kind]
      ? async () => ({ source: path, ids: await call('selections.keep', { ids: [...ids] }) })
      : undefined,
  };
}
