// One image's regions, by the names of its fields, from whatever container.
import { at, BoxwoodError } from '../../../base/errors.ts';
import { toNumbers } from '../../../formats/arrays/array-values.ts';
import { elementCount, transpose, type NdArray } from '../../../formats/arrays/ndarray.ts';
import { StoredArray } from '../../../formats/arrays/stored-array.ts';
import { asArray, asBag, Bag, rowsOf, textOf, unwrapped, type BagArray } from '../../../formats/bags/bag.ts';
import { bestClasses, endsInBoxes, splitOffBoxes } from './regions.ts';
import type { FloatType, Regions } from './source.ts';
import { isUntyped, untypedArray, type PerBox } from './untyped-arrays.ts';

/** What the extractors call each thing. The first that is present counts. */
export const SPELLINGS = {
  features: ['features', 'x', 'feat', 'feats', 'feature', 'image_features', 'img_feat', 'roi_features'],
  boxes: ['bbox', 'boxes', 'norm_bb', 'spatial_features', 'image_bb', 'bboxes'],
  width: ['image_w', 'image_width', 'img_w', 'width'],
  height: ['image_h', 'image_height', 'img_h', 'height'],
  count: ['num_boxes', 'num_bbox'],
  conf: ['conf', 'objects_conf', 'obj_conf'],
  probabilities: ['cls_prob'],
  objects: ['objects_id', 'objects', 'obj_id'],
  attributes: ['attrs_id', 'attr_id'],
  attributeConf: ['attrs_conf', 'attr_conf'],
  softLabels: ['soft_labels'],
};

type Thing = keyof typeof SPELLINGS;

/** The classes of Visual Genome. MMF's probabilities have a column for the background unless they are this wide. */
const OBJECT_CLASSES = 1600;
/** Enough to tell boxes from features. */
const ROWS_TRIED = 16;

export function spellingOf(names: string[], thing: Thing): string | undefined {
  return SPELLINGS[thing].find((name) => names.includes(name));
}

/** Whether these are the names of an image's arrays, and not of a set of vectors. */
export function namesRegions(names: string[]): boolean {
  return spellingOf(names, 'features') !== undefined && spellingOf(names, 'boxes') !== undefined;
}

export function isImage(value: unknown): boolean {
  const fields = fieldsOf(value);
  const name = spellingOf(fields.names(), 'features');
  return namesRegions(fields.names()) || (name !== undefined && holdsBoxes(asArray(fields.get(name))));
}

function holdsBoxes(features: BagArray | undefined): boolean {
  return features?.shape.length === 2 && endsInBoxes(rowsOf(features, 0, ROWS_TRIED));
}

/** Oscar saves an image as a bare matrix, and bottom-up-attention.pytorch keeps some fields in a pickled `info`. */
function fieldsOf(value: unknown): Bag {
  const bag = asBag(value) ?? (asBag(new Map(asArray(value) && [['features', value]])) as Bag);
  const info = bag.names().includes('info') ? asBag(bag.get('info')) : undefined;
  if (!info) return bag;
  const names = [...new Set([...bag.names(), ...info.names()])].filter((name) => name !== 'info');
  return new Bag(
    () => names,
    (name) => bag.get(name) ?? info.get(name),
  );
}

export function regionsOfFields(image: unknown, featureType?: FloatType): Regions {
  const fields = fieldsOf(image);
  const names = fields.names();
  const used = new Set<string>();
  const find = (thing: Thing): unknown => {
    const name = spellingOf(names, thing);
    return name && unwrapped(fields.get(name));
  };
  const number = (thing: 'width' | 'height' | 'count'): number | undefined => {
    const value = find(thing);
    if (value === undefined) return undefined;
    used.add(spellingOf(names, thing) as string);
    const array = asArray(value);
    return array ? (elementCount(array.shape) === 1 ? toNumbers(array)[0] : NaN) : Number(textOf(value));
  };
  const missing = (thing: Thing): BoxwoodError => {
    const field = spellingOf(names, thing);
    if (field)
      return new BoxwoodError('bad-value', `it must be a matrix of ${thing}, as an array or in base64`, { field });
    const has = names.length > 0 ? `it has ${names.join(', ')}` : 'it has no named arrays';
    return new BoxwoodError(
      'missing-field',
      `there are no ${thing} (${SPELLINGS[thing].slice(0, 3).join(' or ')}); ${has}`,
    );
  };

  const count = number('count');
  const givenFeatures = find('features');
  const givenBoxes = find('boxes');
  if (featureType && !isUntyped(givenFeatures)) {
    throw new BoxwoodError(
      'usage',
      '--feature-type is only for features in base64 or bare bytes; these state their type',
    );
  }
  // Beside proper arrays, text and lists are something else, such as the names of classes.
  const isPlain = !asArray(givenFeatures) || (givenBoxes !== undefined && !asArray(givenBoxes));
  const array = (thing: Thing, perBox: PerBox, rows?: number, value = find(thing)): NdArray | undefined => {
    const field = spellingOf(names, thing) as string;
    const type = thing === 'features' ? featureType : undefined;
    let found = asArray(value);
    if (!found && isPlain) found = at({ field }, () => untypedArray(value, perBox, count ?? rows, type));
    if (!found || found.shape.length === 0) return undefined;
    // mcan-vqa has a column for each box.
    if (field === 'x' && found.shape.length === 2 && found.shape[0] !== rows && found.shape[1] === rows) {
      found = found instanceof StoredArray ? found.transposed() : transpose(found);
    }
    // Of the probabilities only the best is kept.
    if (thing !== 'probabilities') used.add(field);
    // MMF pads its arrays beyond the count.
    if (count === undefined || (Number.isInteger(count) && count >= 0 && count <= found.shape[0])) {
      return rowsOf(found, 0, count ?? found.shape[0]);
    }
    throw new BoxwoodError('shape-mismatch', `the box count is ${count}, but the ${thing} have ${found.shape[0]} rows`);
  };

  const boxes = array('boxes', 'corners', asArray(givenFeatures)?.shape[0], givenBoxes);
  const rows = asArray(givenBoxes)?.shape[0] ?? boxes?.shape[0];
  const features = array('features', 'vector', rows, givenFeatures);
  if (!features) throw missing('features');
  if (!boxes && (givenBoxes !== undefined || !holdsBoxes(features))) throw missing('boxes');
  const width = number('width');
  const height = number('height');
  const probabilities = array('probabilities', 'vector', rows);
  const best = probabilities && bestClasses(probabilities, probabilities.shape[1] !== OBJECT_CLASSES);
  return {
    ...(boxes ? { features, boxes } : splitOffBoxes(features)),
    size: width === undefined || height === undefined ? undefined : { width, height },
    conf: array('conf', 'score', rows) ?? best?.conf,
    labels: {
      objects_id: array('objects', 'id', rows) ?? best?.ids,
      attrs_id: array('attributes', 'id', rows),
      attrs_conf: array('attributeConf', 'score', rows),
      soft_labels: array('softLabels', 'vector', rows),
    },
    dropped: names.filter((name) => !used.has(name)),
    isUntyped: isUntyped(givenFeatures),
  };
}
