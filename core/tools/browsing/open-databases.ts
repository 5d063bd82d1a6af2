// What the long-lived engine keeps open between one page and the next.
import { statSync } from 'node:fs';
import { isDataset } from '../../data/datasets/dataset-file.ts';
import { ImageDb } from '../../data/images/image-db.ts';
import { PhotoFolder } from '../../data/images/photo-folder.ts';
import { TextDb } from '../../data/text/text-db.ts';
import { OpenCache } from '../../storage/open-cache.ts';
import { packedNames } from './packed-photos.ts';

export const imageDbs = new OpenCache((path) => new ImageDb(path));
export const textDbs = new OpenCache((path) => new TextDb(path), 32);

/** Not an `OpenCache`, which would look at each of 100,000 photos for every page. */
const photoFolders = new Map<string, { changedAt: number; photos: PhotoFolder }>();

/** Of a folder, a zip or a dataset. Undefined if it has gone: boxes are then drawn on a neutral frame. */
export function photosIn(folder: string | undefined): PhotoFolder | undefined {
  const stats = folder ? statSync(folder, { throwIfNoEntry: false }) : undefined;
  if (!folder || !stats) return undefined;
  if (photoFolders.get(folder)?.changedAt !== stats.mtimeMs) {
    const isPacked = !stats.isDirectory() || isDataset(folder);
    const photos = new PhotoFolder(folder, isPacked ? packedNames(folder) : undefined);
    photoFolders.set(folder, { changedAt: stats.mtimeMs, photos });
  }
  return photoFolders.get(folder)?.photos;
}
