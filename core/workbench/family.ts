// What belongs together in a package or a check. The window imports this.
import type { CatalogItem } from './model.ts';
import { attachmentsOf, ownerOf } from './owners.ts';

/** Two items that were made from one raw source, such as a file of features, need not belong together. */
const JOINING_KINDS = ['image-db', 'text-db', 'plan', 'index', 'vectors'];

/**
 * A dataset with its attachments, or loose items that use each other. A subset or another variant of a DB stands apart
 * from the DB that it was cut from. In the catalog's order.
 */
export function familyOf(item: CatalogItem, items: readonly CatalogItem[]): CatalogItem[] {
  const dataset = ownerOf(item, items);
  if (dataset) return [dataset, ...attachmentsOf(dataset, items)];
  const uses = (user: CatalogItem, used: CatalogItem): boolean =>
    user.kind !== used.kind && [...user.sources, ...(user.uses ?? [])].includes(used.path) && user.kind !== 'image-db';
  const loose = items.filter((other) => JOINING_KINDS.includes(other.kind) && !ownerOf(other, items));
  const family = new Set([item]);
  const isCut = (a: CatalogItem, b: CatalogItem): boolean => a.kind === b.kind && a.sources.includes(b.path);
  const isRival = (other: CatalogItem): boolean => [...family].some((one) => isCut(one, other) || isCut(other, one));
  const usesRival = (other: CatalogItem): boolean => loose.some((used) => uses(other, used) && isRival(used));
  for (const member of family) {
    for (const other of loose)
      if ((uses(member, other) || uses(other, member)) && !isRival(other) && !usesRival(other)) family.add(other);
  }
  return items.filter((other) => family.has(other));
}
