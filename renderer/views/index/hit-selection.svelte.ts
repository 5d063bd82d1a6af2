// Which hits are selected, in either of two columns, and what that is to the selection bar.
import { untrack } from 'svelte';
import type { Subject } from '../../../core/tools/browsing/subjects.ts';
import type { Records } from '../../selections/records.ts';
import { workbench } from '../../state/workbench.svelte.ts';
import type { Search } from './search.svelte.ts';

export interface Choice {
  search: Search;
  hit: Subject & { score?: number };
}

const isSame = (a: Choice, b: Choice): boolean => a.search === b.search && a.hit.id === b.hit.id;

/** Create it while a component initialises. */
export class HitSelection {
  readonly #searches: Search[];
  #picks = $state.raw<Choice[]>([]);
  #pointed = $state.raw<Choice>();

  constructor(...searches: Search[]) {
    this.#searches = searches;
    $effect(() => {
      void searches[0].asked;
      untrack(() => this.clear());
    });
  }

  /** The one that was last clicked or stepped to, while it is still a hit. */
  get current(): Choice | undefined {
    return this.#pointed && this.#all.find((pick) => isSame(pick, this.#pointed as Choice));
  }

  get records(): Records {
    const [main] = this.#searches;
    const hits = this.#all.filter(({ search }) => search === main && main.found);
    const some = this.#all.find(({ search }) => search === main);
    const path = some && main.recordOf(some.hit).path;
    const idsOf = (picks: Choice[]): string[] => {
      const own = picks.filter(({ search, hit }) => search.recordOf(hit).path === path);
      // eslint-disable-next-line svelte/prefer-svelte-reactivity -- it is not kept
      return [...new Set(own.flatMap(({ search, hit }) => hit.sample?.ids ?? search.recordOf(hit).id))];
    };
    const ids = idsOf(hits);
    return {
      of: workbench.item(path ?? ''),
      selected: idsOf(this.#own),
      filtered: ids.length > 0 ? { count: ids.length, ids: () => ids } : undefined,
      onlySelected: ids.length === 0,
      clear: () => this.clear(),
    };
  }

  get #all(): Choice[] {
    return this.#searches.flatMap((search) => search.shown?.map((hit) => ({ search, hit })) ?? []);
  }

  /** A hit that a filter has taken away is selected no longer. */
  get #own(): Choice[] {
    return this.#picks.filter(({ search, hit }) => search.shown?.some(({ id }) => id === hit.id));
  }

  placeIn(search: Search): number | undefined {
    const { current } = this;
    return current?.search === search ? search.shown?.indexOf(current.hit) : undefined;
  }

  /** Until a hit is clicked, those of the samples that another view selected. */
  has(search: Search, hit: Subject): boolean {
    const own = this.#own;
    if (own.length > 0) return own.some((pick) => isSame(pick, { search, hit }));
    return hit.sample?.ids.some((id) => search.scope?.selected.includes(id)) ?? false;
  }

  point(search: Search, place: number | undefined, isMarking = false): void {
    const hit = place === undefined ? undefined : search.shown?.[place];
    this.#pointed = hit && { search, hit };
    if (!isMarking) this.#picks = this.#pointed ? [this.#pointed] : [];
  }

  mark(search: Search, from: number, to: number, how: 'toggle' | 'extend'): void {
    const [first, last] = how === 'toggle' ? [to, to] : [Math.min(from, to), Math.max(from, to)];
    const marked = (search.shown ?? []).slice(first, last + 1).map((hit) => ({ search, hit }));
    const before = this.#all.filter((pick) => this.has(pick.search, pick.hit));
    const others = before.filter((pick) => !marked.some((each) => isSame(each, pick)));
    this.#picks = how === 'toggle' && others.length < before.length ? others : [...others, ...marked];
  }

  clear(): void {
    [this.#picks, this.#pointed] = [[], undefined];
  }
}
