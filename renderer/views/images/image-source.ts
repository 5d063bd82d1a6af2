import type { ImageSource } from '../../../core/tools/browsing/image-cards.ts';
import { photosOf, type CatalogItem } from '../../../core/workbench/model.ts';
import { workbench } from '../../state/workbench.svelte.ts';

/** An image DB with its photos, and the catalog's text DBs for its captions. */
export function imageSourceOf(item: CatalogItem): ImageSource {
  return { path: item.path, photos: photosOf(item), texts: workbench.itemsOf('text-db').map(({ path }) => path) };
}

export function catalogImages(): ImageSource[] {
  return workbench.itemsOf('image-db').map(imageSourceOf);
}
