// The layouts that are a dict of arrays: ROSITA, mcan-vqa, bottom-up-attention.pytorch, Pythia and MMF.
import { BoxwoodError } from '../../../base/errors.ts';
import { toNumbers } from '../../../formats/arrays/array-values.ts';
import { elementCount, sliceRows, type NdArray } from '../../../formats/arrays/ndarray.ts';
import { bestClasses } from './regions.ts';
import type { Regions } from './source.ts';

/** What the extractors call each thing. */
export const SPELLINGS = {
  features: ['features', 'x', 'feat'],
  boxes: ['bbox', 'boxes'],
  width: ['image_w', 'image_width', 'img_w'],
  height: ['image_h', 'image_height', 'img_h'],
  count: ['num_boxes', 'num_bbox'],
  conf: ['conf', 'objects_conf', 'obj_conf'],
  probabilities: ['cls_prob'],
  objects: ['objects_id', 'objects', 'obj_id'],
  attributes: ['attrs_id', 'attr_id'],
  attributeConf: ['attrs_conf', 'attr_conf'],
  softLabels: ['soft_labels'],
};

/** The classes of Visual Genome. MMF's probabilities have a column for the background unless they are this wide. */
const OBJECT_CLASSES = 1600;

export function asDict(value: unknown): Map<unknown, unknown> {
  if (value instanceof Map) return value;
  throw new BoxwoodError('unknown-format', 'a pickled dict is expected here');
}

export function regionsOfFields(fields: Map<unknown, unknown>): Regions {
  const spellingOf = (thing: keyof typeof SPELLINGS): string | undefined =>
    SPELLINGS[thing].find((name) => (fields.get(name) ?? undefined) !== undefined);
  const find = (thing: keyof typeof SPELLINGS): unknown => fields.get(spellingOf(thing));
  const used = new Set<unknown>();
  const number = (thing: 'width' | 'height' | 'count'): number | undefined => {
    const value = find(thing);
    if (value === undefined) return undefined;
    used.add(spellingOf(thing));
    return isArray(value) ? (elementCount(value.shape) === 1 ? toNumbers(value)[0] : NaN) : Number(value);
  };
  const count = number('count');
  // MMF pads its arrays beyond the count.
  const array = (thing: keyof typeof SPELLINGS): NdArray | undefined => {
    const value = find(thing);
    if (!isArray(value) || value.shape.length === 0) return undefined;
    // Of the probabilities only the best is kept.
    if (thing !== 'probabilities') used.add(spellingOf(thing));
    if (count === undefined) return value;
    if (Number.isInteger(count) && count >= 0 && count <= value.shape[0]) return sliceRows(value, 0, count);
    throw new BoxwoodError('shape-mismatch', `the box count is ${count}, but the ${thing} have ${value.shape[0]} rows`);
  };
  const required = (thing: 'features' | 'boxes'): NdArray => {
    const found = array(thing);
    if (found) return found;
    const reason = `there are no ${thing} (${SPELLINGS[thing].join(' or ')}); it has ${[...fields.keys()].join(', ')}`;
    throw new BoxwoodError('missing-field', reason);
  };
  const [features, boxes] = [required('features'), required('boxes')];
  const [width, height, probabilities] = [number('width'), number('height'), array('probabilities')];
  const best = probabilities && bestClasses(probabilities, probabilities.shape[1] !== OBJECT_CLASSES);
  return {
    features,
    boxes,
    size: width === undefined || height === undefined ? undefined : { width, height },
    conf: array('conf') ?? best?.conf,
    labels: {
      objects_id: array('objects') ?? best?.ids,
      attrs_id: array('attributes'),
      attrs_conf: array('attributeConf'),
      soft_labels: array('softLabels'),
    },
    dropped: [...fields.keys()].filter((name) => !used.has(name) && fields.get(name) !== null).map(String),
  };
}

function isArray(value: unknown): value is NdArray {
  return typeof value === 'object' && value !== null && 'dtype' in value;
}
