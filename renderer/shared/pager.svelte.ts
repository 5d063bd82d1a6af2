import { untrack } from 'svelte';
import { SvelteMap } from 'svelte/reactivity';
import { toBoxwoodError, type ErrorData } from '../../core/base/errors.ts';
import type { Page } from '../../core/browsing/page.ts';

const PAGE_SIZE = 48;
/** Pages this far from those in sight are dropped, so memory does not grow with scrolling. */
const PAGES_KEPT_AROUND = 8;

type FetchPage<Item> = (range: { offset: number; limit: number }, signal: AbortSignal) => Promise<Page<Item>>;

/** A long list that is fetched a page at a time. Create it while a component initialises. */
export class Pager<Item> {
  /** Undefined until the first page arrives. */
  total = $state<number>();
  error = $state.raw<ErrorData>();
  readonly #pages = new SvelteMap<number, Item[]>();
  // eslint-disable-next-line svelte/prefer-svelte-reactivity -- nothing is drawn from it
  readonly #requests = new Map<number, AbortController>();
  #fetch: FetchPage<Item> | undefined;
  #wanted = { first: 0, last: 0 };
  #attempt = $state(0);

  /** The list starts again whenever state that `source` reads changes, so read filters there, not in its result. */
  constructor(source: () => FetchPage<Item>) {
    $effect(() => {
      void this.#attempt;
      this.#fetch = source();
      untrack(() => this.#sync());
      return () => {
        this.error = undefined;
        for (const page of this.#requests.keys()) this.#drop(page);
      };
    });
  }

  /** Undefined while its page loads. */
  at(index: number): Item | undefined {
    return this.#pages.get(Math.floor(index / PAGE_SIZE))?.[index % PAGE_SIZE];
  }

  /** Says which items are in sight. */
  show(first: number, last: number): void {
    this.#wanted = { first: Math.floor(first / PAGE_SIZE), last: Math.floor(Math.max(first, last) / PAGE_SIZE) };
    untrack(() => this.#sync());
  }

  retry(): void {
    this.#attempt++;
  }

  #sync(): void {
    const { first, last } = this.#wanted;
    for (const page of this.#requests.keys()) {
      const margin = this.#pages.has(page) ? PAGES_KEPT_AROUND : 0;
      if (page < first - margin || page > last + margin) this.#drop(page);
    }
    for (let page = first; page <= last; page++) if (!this.#requests.has(page)) void this.#load(page);
  }

  async #load(page: number): Promise<void> {
    if (!this.#fetch) return;
    const request = new AbortController();
    this.#requests.set(page, request);
    try {
      const { total, items } = await this.#fetch({ offset: page * PAGE_SIZE, limit: PAGE_SIZE }, request.signal);
      if (request.signal.aborted) return;
      this.total = total;
      this.#pages.set(page, items);
    } catch (thrown) {
      if (!request.signal.aborted) this.error = toBoxwoodError(thrown).toData();
    }
  }

  #drop(page: number): void {
    this.#requests.get(page)?.abort();
    this.#requests.delete(page);
    this.#pages.delete(page);
  }
}
