import { untrack } from 'svelte';
import { SvelteMap } from 'svelte/reactivity';
import { BoxwoodError, toBoxwoodError, type ErrorData } from '../../core/base/errors.ts';
import type { Page } from '../../core/tools/browsing/page.ts';

const PAGE_SIZE = 48;
/** Pages this far from those in sight are dropped, so memory does not grow with scrolling. */
const PAGES_KEPT_AROUND = 8;
const LARGEST_PAGE = 1000;

type FetchPage<Item> = (range: { offset: number; limit: number }, signal: AbortSignal) => Promise<Page<Item>>;

/** A long list that is fetched a page at a time. Create it while a component initialises. */
export class Pager<Item> {
  /** Undefined until the first page arrives. */
  total = $state<number>();
  /** As the latest page reports them. */
  searched = $state<number>();
  tally = $state.raw<Page<Item>['tally']>();
  /** Whether the items are still those of the previous list. */
  updating = $state(false);
  error = $state.raw<ErrorData>();
  readonly #pages = new SvelteMap<number, Item[]>();
  // eslint-disable-next-line svelte/prefer-svelte-reactivity -- nothing is drawn from it
  readonly #requests = new Map<number, AbortController>();
  #fetch: FetchPage<Item> | undefined;
  #following: AbortController | undefined;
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
        this.updating = true;
        for (const request of [this.#following, ...this.#requests.values()]) request?.abort();
        this.#requests.clear();
        this.#following = undefined;
      };
    });
  }

  /** Undefined while its page loads. */
  at(index: number): Item | undefined {
    return this.#pages.get(Math.floor(index / PAGE_SIZE))?.[index % PAGE_SIZE];
  }

  /** An item whose page may not be here, and may never come, since the view can scroll on. */
  async fetchAt(index: number): Promise<Item> {
    const item = this.at(index) ?? (await this.slice(index, index)).at(0);
    if (item === undefined) throw new BoxwoodError('not-found', 'That record is no longer in the list');
    return item;
  }

  /** Says which items are in sight. */
  show(first: number, last: number): void {
    this.#wanted = { first: Math.floor(first / PAGE_SIZE), last: Math.floor(Math.max(first, last) / PAGE_SIZE) };
    untrack(() => this.#sync());
  }

  /** The items from `first` to `last`, if all their pages are here. */
  held(first: number, last: number): Item[] | undefined {
    const items: Item[] = [];
    for (let index = first; index <= last; index++) {
      const item = this.at(index);
      if (item === undefined) return undefined;
      items.push(item);
    }
    return items;
  }

  /** The items from `first` to `last`, in sight or not. */
  async slice(first: number, last: number): Promise<Item[]> {
    const items: Item[] = [];
    for (let offset = first; this.#fetch && offset <= last; offset += LARGEST_PAGE) {
      const limit = Math.min(LARGEST_PAGE, last + 1 - offset);
      items.push(...(await this.#fetch({ offset, limit }, new AbortController().signal)).items);
    }
    return items;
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
    const request = new AbortController();
    this.#requests.set(page, request);
    let reply: Page<Item> | undefined;
    do {
      reply = await this.#ask(page * PAGE_SIZE, PAGE_SIZE, request.signal);
      if (!reply) return;
      this.#pages.set(page, reply.items);
    } while (reply.searched !== undefined && reply.items.length < PAGE_SIZE);
    if (reply.searched !== undefined && !this.#following) void this.#follow();
  }

  /** The engine searches one slice for each request, so this keeps asking until the total is final. */
  async #follow(): Promise<void> {
    const { signal } = (this.#following = new AbortController());
    while ((await this.#ask(0, 1, signal))?.searched !== undefined);
  }

  async #ask(offset: number, limit: number, signal: AbortSignal): Promise<Page<Item> | undefined> {
    try {
      const reply = await this.#fetch?.({ offset, limit }, signal);
      if (!reply || signal.aborted) return undefined;
      if (this.updating) this.#pages.clear();
      Object.assign(this, { total: reply.total, searched: reply.searched, tally: reply.tally, updating: false });
      return reply;
    } catch (thrown) {
      if (!signal.aborted) this.error = toBoxwoodError(thrown).toData();
      return undefined;
    }
  }

  #drop(page: number): void {
    this.#requests.get(page)?.abort();
    this.#requests.delete(page);
    this.#pages.delete(page);
  }
}
