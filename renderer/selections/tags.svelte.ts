import { SvelteMap } from 'svelte/reactivity';
import { counted } from '../../core/base/wording.ts';
import type { CatalogItem } from '../../core/workbench/model.ts';
import { attachmentsOf } from '../../core/workbench/owners.ts';
import { call, query } from '../state/bridge.ts';
import { scopeAt } from '../state/scope.svelte.ts';
import { changes } from '../state/undo.svelte.ts';
import { workbench } from '../state/workbench.svelte.ts';

const NONE: ReadonlySet<string> = new Set();

/** The page's copy of the catalog's tags: those of loose files, and those on part of a sample, such as one caption. */
class Tags {
  readonly #byItem = new SvelteMap<string, [tag: string, ids: ReadonlySet<string>][]>();

  /** Each tag of an item, with its records. */
  all(path: string): [tag: string, ids: ReadonlySet<string>][] {
    return this.#byItem.get(path) ?? [];
  }

  idsWith(path: string, tag: string): ReadonlySet<string> {
    return this.all(path).find(([name]) => name === tag)?.[1] ?? NONE;
  }

  of(path: string, id: string): string[] {
    return this.all(path).flatMap(([tag, ids]) => (ids.has(id) ? tag : []));
  }

  /** In a dataset it loads those of every attachment, and moves into the dataset each that stands for whole samples. */
  async load(path: string): Promise<void> {
    const item = workbench.item(path);
    const dataset = item && workbench.ownerOf(item);
    if (!dataset) return this.#read(path);
    await Promise.all(attachmentsOf(dataset, workbench.items).map((attached) => this.#carry(attached, dataset)));
  }

  /** Undoable. Returns how many records changed. */
  async set(path: string, tag: string, ids: readonly string[], tagged: boolean): Promise<number> {
    const before = this.idsWith(path, tag);
    const changed = ids.filter((id) => before.has(id) !== tagged);
    if (changed.length === 0) return 0;
    const apply = (to: boolean) => (): Promise<void> => this.#write(path, tag, changed, to);
    await apply(tagged)();
    const label = `${tagged ? 'tagging' : 'untagging'} ${counted(changed.length, 'record')}`;
    changes.add({ label, undo: apply(!tagged), redo: apply(tagged) });
    return changed.length;
  }

  async #read(path: string): Promise<void> {
    const stored = await call('tags.list', { path });
    this.#byItem.set(
      path,
      stored.map(({ tag, ids }) => [tag, new Set(ids)]),
    );
  }

  async #write(path: string, tag: string, ids: string[], tagged: boolean): Promise<void> {
    await call('tags.set', { path, tag, ids, tagged });
    await this.#read(path);
  }

  async #carry({ path, name }: CatalogItem, dataset: CatalogItem): Promise<void> {
    await this.#read(path);
    for (const [tag, ids] of this.all(path)) {
      // Where the dataset cannot be written, the tag goes on working from the catalog.
      const request = { path: dataset.path, of: path, tag, ids: [...ids] };
      const carried = await query('lookup carry tag', request).catch(() => []);
      if (carried.length === 0) continue;
      await this.#write(path, tag, carried, false);
      scopeAt(dataset.path).revision++;
      workbench.announce(`“${tag}” moved from ${counted(carried.length, 'record')} of ${name} to their samples`);
    }
  }
}

export const tags = new Tags();
