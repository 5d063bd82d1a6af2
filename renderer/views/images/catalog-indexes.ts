// How the catalog's indexes and the datasets behind them belong together.
import type { ImageSource } from '../../../core/tools/browsing/image-cards.ts';
import type { CatalogItem } from '../../../core/workbench/model.ts';
import { workbench } from '../../state/workbench.svelte.ts';
import { catalogImages } from './image-source.ts';

/** An index's sources, with each vector store replaced by the store's own sources. */
export function originsOf({ sources }: CatalogItem): string[] {
  return sources.flatMap((path) => {
    const item = workbench.item(path);
    return item?.kind === 'vectors' ? item.sources : path;
  });
}

/** The newest index of a dataset. It prefers one of regions if `ofRegions`, and otherwise one of whole records. */
export function indexOf(path: string, ofRegions = false): CatalogItem | undefined {
  const indexes = workbench.itemsOf('index').filter((index) => originsOf(index).includes(path));
  const holdsRegions = ({ count }: CatalogItem): boolean => count > (workbench.item(path)?.count ?? 0);
  return indexes.findLast((index) => holdsRegions(index) === ofRegions) ?? indexes.at(-1);
}

/** The image DBs that an index was built from, or else all: texts and plain vectors may name any image. */
export function imagesFor({ sources }: CatalogItem): ImageSource[] {
  const all = catalogImages();
  const own = all.filter(({ path }) => sources.includes(path));
  return own.length > 0 ? own : all;
}
