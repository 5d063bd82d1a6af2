import type { Description } from '../../core/data/kind.ts';
import type { CatalogItem } from '../../core/workbench/model.ts';
import type { IdFilter } from '../state/navigation.svelte.ts';

/** What every dataset's view is given. */
export interface ViewProps<Described extends Description = Description> {
  item: CatalogItem;
  /** What `inspect` says about it now. */
  description: Described;
  /** A record to start at. */
  startKey?: string;
  /** Show only these records. The frame says so, and offers to show all. */
  only?: IdFilter;
}
