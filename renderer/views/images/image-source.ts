import type { ImageSource } from '../../../core/tools/browsing/image-cards.ts';
import { photosOf, type CatalogItem } from '../../../core/workbench/model.ts';
import { workbench } from '../../state/workbench.svelte.ts';

/** An image DB with its photos, and for its captions its dataset or else the catalog's text DBs. */
export function imageSourceOf(item: CatalogItem): ImageSource {
  const dataset = workbench.ownerOf(item)?.path;
  const texts = workbench.itemsOf('text-db').map(({ path }) => path);
  return { path: item.path, photos: photosOf(item), texts, dataset };
}

export function catalogImages(): ImageSource[] {
  return workbench.itemsOf('image-db').map(imageSourceOf);
}
