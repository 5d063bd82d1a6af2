// The entries that a typed path stands for. A small folder is fetched once and filtered here; a large one is asked again.
import { toBoxwoodError } from '../../core/base/errors.ts';
import { matching, type FolderListing } from '../../core/workbench/folder-entries.ts';
import { call } from '../state/bridge.ts';
import { splitTyped } from './typed-path.ts';

const ASK_AGAIN_MS = 250;

interface Asked {
  path: string;
  filter: string;
  hidden: boolean;
}

export class FolderView {
  text = $state('');
  hidden = $state(false);
  #answer = $state.raw<{ asked: Asked; listing: FolderListing }>();
  #asking: { path: string; done: Promise<void> } | undefined;

  readonly filter = $derived(splitTyped(this.text).filter);
  readonly #wanted: Asked = $derived({
    path: splitTyped(this.text).place,
    filter: this.filter,
    hidden: this.hidden || this.filter.startsWith('.'),
  });
  /** Of the typed folder, though maybe for an earlier filter. */
  readonly listing = $derived(this.#answer?.asked.path === this.#wanted.path ? this.#answer.listing : undefined);
  readonly entries = $derived(matching(this.listing?.entries ?? [], this.filter, this.hidden));
  /** No entry was left out of the answer. */
  readonly isWhole = $derived(
    this.listing?.reading === 'done' && !this.listing.problem && this.listing.total === this.listing.entries.length,
  );
  readonly isCurrent = $derived.by(() => {
    if (!this.#answer || !this.listing) return false;
    const [{ asked }, { filter, hidden }] = [this.#answer, this.#wanted];
    if (!this.isWhole) return filter === asked.filter && hidden === asked.hidden;
    return filter.includes(asked.filter) && (asked.hidden || !hidden);
  });

  /** Create it while a component initialises. */
  constructor() {
    $effect(() => {
      void this.#wanted;
      if (!this.isCurrent) return void this.settled();
      if (this.listing?.reading !== 'going') return undefined;
      const timer = setTimeout(() => this.reload(), ASK_AGAIN_MS);
      return () => clearTimeout(timer);
    });
  }

  /** Resolves when the entries are those of the text. */
  async settled(): Promise<void> {
    while (!this.isCurrent) await this.reload();
  }

  /** One question about a folder is under way at a time. A disk that hangs does not hold up another folder. */
  reload(): Promise<void> {
    const asked = this.#wanted;
    if (this.#asking?.path === asked.path) return this.#asking.done;
    const done: Promise<void> = call('files.list', asked)
      .catch((thrown): FolderListing => {
        const problem = { reason: toBoxwoodError(thrown).reason, isMissing: false };
        return { folder: '/', entries: [], total: 0, reading: 'done', problem };
      })
      .then((listing) => {
        if (this.#asking?.done === done) [this.#answer, this.#asking] = [{ asked, listing }, undefined];
      });
    this.#asking = { path: asked.path, done };
    return done;
  }
}
