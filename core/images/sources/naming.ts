// From a source's name for an image to its key and, where the annotations know it, its size.
import type { Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { outlineJson, pickMembers, readJsonBatches } from '../../formats/json-outline.ts';
import { imageIdOf, imageKey, imageStem } from '../image-names.ts';
import { recordOfRegions } from './regions.ts';
import type { ImageSize, PendingImage, ReadyRecord } from './source.ts';

const NLVR2_NAME = /^(train|dev|test\d?)-\d+-\d+-img[01]$/;

export interface Naming {
  prefix?: string;
  /** By image id. */
  annotated?: Map<string, ImageSize & { fileName: string }>;
}

export interface NamedImage extends ReadyRecord {
  key: string;
}

export function decodeImage(pending: PendingImage, { prefix, annotated }: Naming): NamedImage {
  const decoded = pending.decode();
  const { name } = pending;
  if ('record' in decoded) return { ...decoded, key: readyKey(name, { prefix }) };
  const known = annotated?.get(imageIdOf(name) ?? '');
  const record = recordOfRegions(known ? { ...decoded, size: known } : decoded);
  return {
    record,
    key: regionsKey(known && !prefix && isBareId(name) ? known.fileName : name, { prefix }),
  };
}

/** The key of an image in UNITER's own layout. */
export function readyKey(name: string, { prefix }: Naming): string {
  return prefix ? prefixedKey(prefix, name) : name;
}

/** The key of an image in any other layout. */
export function regionsKey(name: string, { prefix }: Naming): string {
  return prefix ? prefixedKey(prefix, name) : usualKey(name);
}

export function isBareId(name: string): boolean {
  return /^\d+$/.test(imageStem(name));
}

export function usualKey(name: string): string {
  const stem = imageStem(name);
  if (stem === '') throw new BoxwoodError('bad-key', 'the image has no name');
  return `${NLVR2_NAME.test(stem) ? `nlvr2_${stem}` : stem.startsWith('COCO_') ? stem.toLowerCase() : stem}.npz`;
}

function prefixedKey(prefix: string, name: string): string {
  const stem = imageStem(name).replace(/^nlvr2_/, '');
  if (NLVR2_NAME.test(stem)) return `${prefix.replace(/_$/, '')}_${stem}.npz`;
  const id = imageIdOf(name);
  if (id === undefined) throw new BoxwoodError('bad-key', '--prefix needs a name that ends in a number', { key: name });
  return imageKey(prefix, id);
}

/** The `images` of files in COCO's layout. */
export async function readNaming(
  { prefix, annotations = [] }: { prefix?: string; annotations?: string[] },
  context: Context,
): Promise<Naming> {
  const annotated: Naming['annotated'] = new Map();
  for (const path of annotations) {
    const list = (await outlineJson(path, context))?.lists.get('images');
    for await (const batch of list ? readJsonBatches(list) : []) {
      const [ids, names, widths, heights] = pickMembers(batch, ['id', 'file_name', 'width', 'height']);
      ids.forEach((id, index) => {
        const [fileName, width, height] = [String(names[index] ?? id), widths[index], heights[index]];
        if (typeof width === 'number' && typeof height === 'number')
          annotated.set(String(id), { fileName, width, height });
      });
    }
    if (annotated.size === 0)
      throw new BoxwoodError('missing-field', 'it has no "images" with "id", "width" and "height"', { path });
  }
  return { prefix, annotated };
}
