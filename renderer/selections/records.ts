import type { CatalogItem } from '../../core/workbench/model.ts';

/**
 * What a view tells the selection bar, through `DatasetFrame`. In a dataset a view need tell nothing: the bar acts on
 * `scope.selected`, or else on all that the filter keeps. A view whose ids are a DB's, an index's or a map's gives them
 * as `selected`. In a dataset the bar then selects their samples, and for a loose file it acts on them as they are.
 */
export interface Records {
  /** Whose ids they are, where that is not the item shown. */
  of?: CatalogItem;
  /** What to call them, in the singular. */
  noun?: string;
  selected?: readonly string[];
  /** Give it while a search of the view's own narrows it. The ids are asked for only when they are needed. */
  filtered?: {
    count: number;
    ids(): readonly string[] | Promise<readonly string[]>;
    /** It is a selection that may be too large to hold as ids. */
    isSelection?: boolean;
  };
  /** The view shows no samples, so without a selection there is nothing to act on. */
  onlySelected?: boolean;
  clear?(): void;
}

/** What the bar acts on: samples of a dataset, or records of a loose file. */
export interface Chosen {
  count: number;
  noun: string;
  /** Each tag in use, and how many of these have it. */
  tags(signal?: AbortSignal): Promise<[tag: string, count: number][]>;
  /** Undoable. Returns how many changed. */
  tag(tag: string, tagged: boolean): Promise<number>;
  ids(): Promise<string[]>;
  /** The input of `subset`. Absent where there can be none. */
  subset?(): Promise<Record<string, unknown>>;
}
