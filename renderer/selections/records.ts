import type { CatalogItem } from '../../core/workbench/model.ts';

/** What a view tells the selection bar. The bar acts on `selected` if there are any, and otherwise on `filtered`. */
export interface Records {
  /** The dataset that holds them, where that is not the one shown. */
  of?: CatalogItem;
  /** What to call them, where the view shows something else, such as their regions. */
  noun?: string;
  selected: readonly string[];
  /** Give it while a filter or a search narrows the view. The ids are asked for only when they are needed. */
  filtered?: { count: number; ids(): readonly string[] | Promise<readonly string[]> };
  clear?(): void;
}
