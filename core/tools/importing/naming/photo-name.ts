// How a source refers to a photo that it does not hold.
import { posix } from 'node:path';
import type { Member } from '../../../data/datasets/sample.ts';
import { isPhotoName } from '../../../data/images/image-names.ts';
import type { ImageReference } from '../../../data/text/image-resolver.ts';
import { URL_START } from '../../../formats/tables/row-likeness.ts';

export interface PhotoName extends ImageReference {
  /** Where it was to be downloaded from, if the id is only the key or number of its row. */
  url?: string;
}

export function photoNamed(name: string): PhotoName {
  const fileName = name.replaceAll('\\', '/');
  return { id: fileName, fileName, prefix: '' };
}

export function isNamed(photo: Member | PhotoName): photo is PhotoName {
  return 'prefix' in photo;
}

export function addressOf({ url, fileName = '' }: PhotoName): string | undefined {
  return url ?? (URL_START.test(fileName) || /^(s3|gs|hf|ftp):\/\//.test(fileName) ? fileName : undefined);
}

/** The path that it has below its folder, unless it has been renamed. */
export function usualPath({ id, fileName, prefix, isLiteral }: PhotoName): string {
  if (fileName !== undefined) return posix.normalize(fileName.replace(/^file:\/\//, ''));
  if (isLiteral) return `${id}.png`;
  const [, split, year] = /^coco_([a-z]+(20\d\d))$/.exec(prefix) ?? [];
  if (!split) return id;
  return `${year === '2017' ? '' : `COCO_${split}_`}${id.padStart(12, '0')}.jpg`;
}

/** To tell whether a folder has the photo without listing it. */
export function likelyPaths(photo: PhotoName): string[] {
  const path = usualPath(photo);
  if (isPhotoName(path)) return [path];
  const padded = /^\d+$/.test(path) ? [`${path.padStart(12, '0')}.jpg`] : [];
  return [path, ...['jpg', 'png', 'jpeg', 'webp'].map((extension) => `${path}.${extension}`), ...padded];
}
