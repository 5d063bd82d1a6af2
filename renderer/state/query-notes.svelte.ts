import { untrack } from 'svelte';
import { SvelteMap } from 'svelte/reactivity';
import type { QueryStatus } from '../../core/workbench/model.ts';

/** A bar for work that ends sooner than this would only flicker. */
export const SHOW_PROGRESS_AFTER_MS = 400;

/**
 * The progress and warnings of the page's queries. A warning is about a result, so it stays until the query's signal
 * says that the result is no longer wanted.
 */
class QueryNotes {
  // eslint-disable-next-line svelte/prefer-svelte-reactivity -- nothing is drawn from it
  readonly #running = new Map<string, { startedAt: number; timer?: ReturnType<typeof setTimeout> }>();
  readonly #progress = new SvelteMap<string, QueryStatus['progress']>();
  readonly #warnings = new SvelteMap<string, string[]>();

  /** Of the query that has been showing its progress longest. */
  readonly progress = $derived([...this.#progress.values()].at(0));
  readonly warnings = $derived(
    [...this.#warnings.values()].flat().filter((each, index, all) => all.indexOf(each) === index),
  );

  begin(ticket: string): void {
    this.#running.set(ticket, { startedAt: performance.now() });
  }

  update({ ticket, progress, warnings }: QueryStatus): void {
    const query = this.#running.get(ticket);
    if (!query) return;
    if (warnings.length > 0) this.#warnings.set(ticket, warnings);
    if (!progress) return;
    clearTimeout(query.timer);
    const wait = query.startedAt + SHOW_PROGRESS_AFTER_MS - performance.now();
    query.timer = setTimeout(() => this.#progress.set(ticket, progress), wait);
  }

  /** Its warnings stay, and later news of it is ignored. */
  end(ticket: string): void {
    clearTimeout(this.#running.get(ticket)?.timer);
    this.#running.delete(ticket);
    this.#progress.delete(ticket);
  }

  /** This may run in an effect's clean-up. */
  forget(ticket: string): void {
    untrack(() => {
      this.end(ticket);
      this.#warnings.delete(ticket);
    });
  }

  dismiss(): void {
    this.#warnings.clear();
  }
}

export const queryNotes = new QueryNotes();
