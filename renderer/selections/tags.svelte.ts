import { SvelteMap } from 'svelte/reactivity';
import { call } from '../state/bridge.ts';

const NONE: ReadonlySet<string> = new Set();

/** The page's copy of the catalog's tags, for the datasets that it has shown. */
class Tags {
  readonly #byDataset = new SvelteMap<string, [tag: string, ids: ReadonlySet<string>][]>();

  /** Each tag of a dataset, with its records. */
  all(path: string): [tag: string, ids: ReadonlySet<string>][] {
    return this.#byDataset.get(path) ?? [];
  }

  idsWith(path: string, tag: string): ReadonlySet<string> {
    return this.all(path).find(([name]) => name === tag)?.[1] ?? NONE;
  }

  of(path: string, id: string): string[] {
    return this.all(path).flatMap(([tag, ids]) => (ids.has(id) ? tag : []));
  }

  async load(path: string): Promise<void> {
    const stored = await call('tags.list', { path });
    this.#byDataset.set(
      path,
      stored.map(({ tag, ids }) => [tag, new Set(ids)]),
    );
  }

  async set(path: string, tag: string, ids: readonly string[], tagged: boolean): Promise<void> {
    await call('tags.set', { path, tag, ids: [...ids], tagged });
    await this.load(path);
  }
}

export const tags = new Tags();
