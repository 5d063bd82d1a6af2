import type { AttachmentState } from '../../core/tools/browsing/attachment-state.ts';
import type { Within } from '../../core/tools/browsing/db-samples.ts';
import type { CatalogItem } from '../../core/workbench/model.ts';
import type { Chip } from '../shared/FilterChips.svelte';
import { Loader } from '../shared/loader.svelte.ts';
import { query } from '../state/bridge.ts';
import type { DatasetScope } from '../state/scope.svelte.ts';
import { workbench } from '../state/workbench.svelte.ts';

/** What the view of a DB shares with its dataset. For a loose DB, nothing. Create it while a component initialises. */
export class Attached {
  readonly item: CatalogItem;
  readonly scope: DatasetScope | undefined;
  readonly state: Loader<AttachmentState>;
  readonly #selected: ReadonlySet<string>;
  readonly #isLinked: boolean;

  constructor(item: () => CatalogItem) {
    this.item = $derived(item());
    this.scope = $derived(workbench.scopeOf(this.item));
    const path = $derived(this.item.path);
    this.state = new Loader((signal) => {
      void this.scope?.revision;
      return this.scope && query('lookup attachment', { path: this.scope.path, of: path }, signal);
    });
    this.#isLinked = $derived(this.state.value?.isLinked !== false && !this.state.error);
    // eslint-disable-next-line svelte/prefer-svelte-reactivity -- it is replaced, never changed
    this.#selected = $derived(new Set(this.scope?.selected));
  }

  /** The dataset's filter, unless the DB cannot be followed, which `AttachedNote` then says. Read it in a loader. */
  get within(): Within | undefined {
    const { scope } = this;
    if (scope?.where === undefined || !this.#isLinked) return undefined;
    void scope.revision;
    return { dataset: scope.path, where: scope.where };
  }

  /** For a list that the filter has emptied. */
  get chips(): Chip[] {
    const { scope, within } = this;
    return (within && scope?.chips) ?? [];
  }

  /** The selection that the user brought from another view, if there is one. */
  get selection(): Within | undefined {
    const { scope } = this;
    return scope?.selected.length && this.#isLinked ? { dataset: scope.path, ids: [...scope.selected] } : undefined;
  }

  isSelected(samples: readonly string[] | undefined): boolean {
    return samples?.some((id) => this.#selected.has(id)) ?? false;
  }
}
