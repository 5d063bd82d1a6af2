// From a source's name for an image to its key and, where the annotations know it, its size.
import type { Context } from '../../../base/context.ts';
import { BoxwoodError } from '../../../base/errors.ts';
import { someOf } from '../../../base/wording.ts';
import { outlineJson, pickMembers, readJsonBatches } from '../../../formats/json/json-outline.ts';
import { imageIdOf, imageStem, isBareId, parseImageName, usualKey } from '../image-names.ts';
import { NameIndex, setOfStem } from '../name-index.ts';
import { recordOfRegions } from './regions.ts';
import type { FloatType, ImageSize, PendingImage, ReadyRecord } from './source.ts';

interface AnnotatedImage extends ImageSize {
  fileName: string;
}

export interface Naming {
  prefix?: string;
  /** By image id. Several files may use one id for different images. */
  annotated?: Map<string, AnnotatedImage[]>;
  /** Of a TSV's features, which the file does not state. */
  featureType?: FloatType;
}

export interface NamedImage extends ReadyRecord {
  key: string;
  /** Where the image has a fuller name than its place gives. */
  name?: string;
  /** The source's arrays and columns that the record lacks. */
  dropped?: string[];
  /** Whether the annotations know it. Undefined for a ready record, which takes nothing from them. */
  isAnnotated?: boolean;
}

export function decodeImage(pending: PendingImage, { prefix, annotated }: Naming): NamedImage {
  const decoded = pending.decode();
  const { name, fullName } = pending;
  if ('record' in decoded) return { ...decoded, key: readyKey(name, { prefix }), name: fullName };
  const known = annotated?.size ? annotationOf(pending, annotated) : undefined;
  const record = recordOfRegions(known ? { ...decoded, size: known } : decoded);
  const fileName = known && !prefix && isBareId(name) ? known.fileName : undefined;
  const isAnnotated = annotated?.size ? known !== undefined : undefined;
  return {
    record,
    key: regionsKey(fileName ?? name, { prefix }),
    name: fileName,
    dropped: decoded.dropped,
    isAnnotated,
  };
}

/** The key of an image in UNITER's own layout. */
export function readyKey(name: string, { prefix }: Naming): string {
  return prefix ? regionsKey(name, { prefix }) : name;
}

/** The key of an image in any other layout. */
export function regionsKey(name: string, { prefix }: Naming): string {
  if (imageStem(name) === '') throw new BoxwoodError('bad-key', 'the image has no name');
  return usualKey(name, prefix);
}

type Annotated = NonNullable<Naming['annotated']>;
const byFileName = new WeakMap<Annotated, { images: Map<string, AnnotatedImage>; index: NameIndex }>();

/** By id for a bare id or a COCO name, and otherwise by file name: `dog_2` is not image 2. */
function annotationOf({ name, place }: PendingImage, annotated: Annotated): AnnotatedImage | undefined {
  const isId = isBareId(name) || setOfStem(parseImageName(name).stem) === 'coco';
  let found = (isId && annotated.get(imageIdOf(name) ?? '')) || [];
  if (found.length === 0 || (found.length > 1 && !isBareId(name))) {
    let known = byFileName.get(annotated);
    if (!known) {
      const images = new Map([...annotated.values()].flat().map((image) => [image.fileName, image]));
      known = { images, index: new NameIndex(images.keys().map((fileName) => [fileName, fileName])) };
      byFileName.set(annotated, known);
    }
    const { images, index } = known;
    const matches = index.match({ name: place.key ?? place.path ?? name }).filter(({ way }) => way !== 'id');
    if (matches.length > 0) found = matches.map(({ key }) => images.get(key) as AnnotatedImage);
  }
  if (found.length < 2) return found[0];
  throw new BoxwoodError('ambiguous', `in the annotations it could be ${someOf(found.map((one) => one.fileName))}`);
}

/** The `images` of files in COCO's layout. */
export async function readNaming(
  { prefix, annotations = [], featureType }: Omit<Naming, 'annotated'> & { annotations?: string[] },
  context: Context,
): Promise<Naming> {
  const annotated: Annotated = new Map();
  for (const path of annotations) {
    const list = (await outlineJson(path, context))?.lists.get('images');
    let count = 0;
    for await (const batch of list ? readJsonBatches(list) : []) {
      const [ids, names, widths, heights] = pickMembers(batch, ['id', 'file_name', 'width', 'height']);
      ids.forEach((id, index) => {
        const fileName = String(names[index] ?? id);
        const width = widths[index];
        const height = heights[index];
        if (typeof width !== 'number' || typeof height !== 'number') return;
        const others = annotated.get(String(id))?.filter((image) => image.fileName !== fileName) ?? [];
        annotated.set(String(id), [...others, { fileName, width, height }]);
        count++;
      });
    }
    if (count === 0)
      throw new BoxwoodError('missing-field', 'it has no "images" with "id", "width" and "height"', { path });
  }
  return { prefix, annotated, featureType };
}
