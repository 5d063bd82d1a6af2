export interface PageRange {
  offset: number;
  limit: number;
}

export interface Page<Item> {
  total: number;
  items: Item[];
  /** While a filter is still at work: the share of the records that it has seen. Asking again takes it further. */
  searched?: number;
  /** Under a filter: each value that the view's histogram counts, and how many matches have it. */
  tally?: [value: number, count: number][];
}

/** The part of a list of `total` items that a range covers. */
export function pageOf<Item>(total: number, { offset, limit }: PageRange, itemAt: (index: number) => Item): Page<Item> {
  const length = Math.max(0, Math.min(limit, total - offset));
  return { total, items: Array.from({ length }, (_, step) => itemAt(offset + step)) };
}
