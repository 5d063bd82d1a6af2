import { untrack } from 'svelte';
import { SvelteMap, SvelteSet } from 'svelte/reactivity';
import type { QueryStatus, ShownProgress } from '../../core/workbench/model.ts';

/** From a query's first report. A bar for work that ends sooner than this would only flicker. */
export const SHOW_PROGRESS_AFTER_MS = 400;

/**
 * The progress and warnings of the page's queries, by ticket. A warning is about a result, so it stays until the
 * query's signal says that the result is no longer wanted.
 */
class QueryNotes {
  readonly #running = new Map<string, { timer?: ReturnType<typeof setTimeout> }>();
  readonly #slow = new SvelteSet<string>();
  readonly #progress = new SvelteMap<string, ShownProgress>();
  readonly #warnings = new SvelteMap<string, string[]>();

  /** Of the slow query that began to report first. */
  readonly progress = $derived([...this.#slow].map((ticket) => this.#progress.get(ticket)).at(0));
  readonly warnings = $derived(
    [...this.#warnings.values()].flat().filter((each, index, all) => all.indexOf(each) === index),
  );

  begin(ticket: string): void {
    this.#running.set(ticket, {});
  }

  update({ ticket, progress, warnings }: QueryStatus): void {
    const query = this.#running.get(ticket);
    if (!query) return;
    if (warnings.length > 0) this.#warnings.set(ticket, warnings);
    if (!progress) return;
    this.#progress.set(ticket, progress);
    query.timer ??= setTimeout(() => this.#slow.add(ticket), SHOW_PROGRESS_AFTER_MS);
  }

  /** Its warnings stay, and later reports from it are ignored. */
  end(ticket: string): void {
    clearTimeout(this.#running.get(ticket)?.timer);
    this.#running.delete(ticket);
    this.#slow.delete(ticket);
    this.#progress.delete(ticket);
  }

  /** Untracked, because an effect's clean-up may call it. */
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
