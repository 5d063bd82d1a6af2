// A page may see the pictures of catalog items, and no other file.
import { extname, resolve } from 'node:path';
import { BoxwoodError } from '../base/errors.ts';
import { isWithin } from '../base/files.ts';
import { packedPhoto, PHOTO_EXTENSIONS } from '../data/images/photo-folder.ts';
import { photosOf, type CatalogItem } from './model.ts';

/** A file in an item's folder of photos, or a `name` in a dataset or zip. Links are followed, as such folders are often made of them. */
export function findPhoto(items: CatalogItem[], address: string): { path: string; name?: string } {
  const holders = items.flatMap((item) => (item.kind === 'dataset' ? item.path : (photosOf(item) ?? [])));
  const holder = holders.find((each) => address.startsWith(packedPhoto(each, '')));
  if (holder !== undefined) return { path: holder, name: address.slice(packedPhoto(holder, '').length) };
  const path = resolve(address);
  const isListed = items.map(photosOf).some((folder) => folder && isWithin(folder, path));
  if (isListed && PHOTO_EXTENSIONS.includes(extname(path).toLowerCase())) return { path };
  throw new BoxwoodError('permission-denied', 'this is no photo of anything in the catalog', { path });
}
