// Which dataset a catalog item belongs to. The window imports this.
import type { CatalogItem } from './model.ts';

/** A plan of a text DB of a dataset is three steps from it. */
const MOST_STEPS = 4;
/** A subset of a dataset is a dataset of its own, and so is what an export wrote. */
const OWN_KINDS = ['dataset', 'samples'];

/** The item itself if it is a dataset. Undefined for a loose file, and for one whose dataset is not in the catalog. */
export function ownerOf(item: CatalogItem, items: readonly CatalogItem[], steps = MOST_STEPS): CatalogItem | undefined {
  if (OWN_KINDS.includes(item.kind)) return item.kind === 'dataset' ? item : undefined;
  const itemAt = (path?: string): CatalogItem | undefined => items.find((other) => other.path === path);
  // A dataset lists its attachments even if it has moved, or if a drop made it and so wrote nothing beside them.
  const lister = (): CatalogItem | undefined => items.findLast(({ attachments }) => attachments?.includes(item.path));
  if (item.owner !== undefined) return itemAt(item.owner) ?? lister();
  if (lister()) return lister();
  const sources = steps > 0 ? item.sources.flatMap((path) => itemAt(path) ?? []) : [];
  const owners = new Set(sources.flatMap((source) => ownerOf(source, items, steps - 1) ?? []));
  return owners.size === 1 ? [...owners][0] : undefined;
}

/** Oldest first. */
export function attachmentsOf(dataset: CatalogItem, items: readonly CatalogItem[]): CatalogItem[] {
  return items.filter((item) => item.path !== dataset.path && ownerOf(item, items)?.path === dataset.path);
}
