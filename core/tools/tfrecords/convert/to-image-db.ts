import type { BadItems } from '../../../base/bad-items.ts';
import type { Context } from '../../../base/context.ts';
import { BoxwoodError } from '../../../base/errors.ts';
import { cutRecord } from '../../../data/images/cut-record.ts';
import { requireField } from '../../../data/images/record.ts';
import { decodeImage } from '../../../data/images/sources/naming.ts';
import type { Regions } from '../../../data/images/sources/source.ts';
import { ruleOf } from '../../../data/images/variants.ts';
import { writeVariant } from '../../../data/images/write-variant.ts';
import { featureOf, type PlacedExample } from '../../../data/tfrecords/checked-examples.ts';
import type { VariantChoice } from '../../../data/variant-choice.ts';
import { toFloat32, toNumbers } from '../../../formats/arrays/array-values.ts';
import { ndarray, transpose, type NdArray } from '../../../formats/arrays/ndarray.ts';
import type { Example } from '../../../formats/tfrecord/tf-example.ts';
import type { OutputChoice } from '../../../storage/atomic-output.ts';
import type { ByteFeatures } from './byte-features.ts';
import { chooseField, idIn, inRows, missingField, numbersIn, USUAL_IDS } from './fields.ts';

const CORNERS = ['xmin', 'ymin', 'xmax', 'ymax'].map((corner) => `image/object/bbox/${corner}`);
/** Per-box arrays that are kept, by the name that they get. */
const LABELS = {
  soft_labels: ['soft_labels'],
  objects_id: ['objects_id', 'image/object/class/label'],
  attrs_id: ['attrs_id'],
  attrs_conf: ['attrs_conf'],
};
/** Normalised boxes may overshoot a little. */
const LARGEST_NORMALIZED = 1.5;

export interface ImageMapping extends VariantChoice, OutputChoice {
  idField?: string;
  featuresField?: string;
  boxesField?: string;
  confField?: string;
  prefix?: string;
}

export async function toImageDb(
  examples: AsyncIterable<PlacedExample[]>,
  sources: string[],
  mapping: ImageMapping & { bytes: ByteFeatures },
  bad: BadItems,
  context: Context,
): Promise<{ path: string; count: number }> {
  const { out, force, prefix, idField, featuresField, boxesField, confField } = mapping;
  const variant = { rule: ruleOf(mapping), compressed: mapping.compress ?? false };
  const output = { out, variant, force, sources, options: { prefix, idField, featuresField, boxesField, confField } };
  let count = 0;
  let firstDim = 0;
  const { path } = await writeVariant(output, context, async (writer) => {
    const add = (example: PlacedExample): void => {
      const nameField = chooseField(example, idField, USUAL_IDS);
      if (!nameField) throw missingField(example, "the image's name", '--id-field');
      const pending = {
        name: idIn(example, nameField),
        place: example.place,
        decode: () => regionsOf(example, mapping, mapping.bytes),
      };
      const { key, record: source } = decodeImage(pending, { prefix });
      mapping.bytes.requireTypeUsed();
      const { bytes, nbb } = cutRecord(source, variant, false);
      const [, dim] = requireField(source, 'features').shape;
      if (count > 0 && dim !== firstDim) {
        throw new BoxwoodError(
          'dimension-mismatch',
          `it has ${dim} values for each box, but the first image has ${firstDim}`,
          { key },
        );
      }
      writer.add(key, bytes, nbb);
      [count, firstDim] = [count + 1, dim];
    };
    for await (const chunk of examples) for (const example of chunk) bad.attempt(example.place, () => add(example));
    bad.requireSome(count, 'image', { path: sources[0] });
  });
  return { path, count };
}

function regionsOf(
  example: Example,
  { featuresField, boxesField, confField }: ImageMapping,
  bytes: ByteFeatures,
): Regions {
  const boxes = boxesOf(example, boxesField, bytes);
  const perBox = (field: string): NdArray => inRows(numbersIn(example, field, bytes), boxes.shape[0], field);
  const features = chooseField(example, featuresField, ['features', 'image/object/features', 'feature', 'x']);
  if (!features) throw missingField(example, 'the region features', '--features-field');
  const conf = chooseField(example, confField, ['conf', 'scores', 'objects_conf', 'image/object/score']);
  const labels = Object.entries(LABELS).flatMap(([name, usual]): [string, NdArray][] => {
    const field = chooseField(example, undefined, usual);
    const array = field === undefined ? undefined : perBox(field);
    return array ? [[name, array.shape[1] === 1 ? { ...array, shape: [array.shape[0]] } : array]] : [];
  });
  const size = boxes.shape[1] === 4 ? sizeOf(example, boxes, bytes) : undefined;
  return {
    features: perBox(features),
    boxes,
    size,
    conf: conf ? perBox(conf) : undefined,
    labels: Object.fromEntries(labels),
  };
}

function boxesOf(example: Example, given: string | undefined, bytes: ByteFeatures): NdArray {
  const field = chooseField(example, given, ['norm_bb', 'boxes', 'bbox']);
  if (field) {
    const flat = numbersIn(example, field, bytes);
    return inRows(flat, Math.ceil(flat.shape[0] / (field === 'norm_bb' ? 6 : 4)), field);
  }
  if (featureOf(example, CORNERS[0]) === null) throw missingField(example, 'the boxes', '--boxes-field');
  const corners = CORNERS.map((name) => [...toFloat32(numbersIn(example, name, bytes))]);
  return transpose(ndarray('float32', [4, corners[0].length], Float32Array.from(corners.flat())));
}

/** 1 × 1 for boxes that are fractions of the image already. */
function sizeOf(example: Example, boxes: NdArray, bytes: ByteFeatures): Regions['size'] {
  if (toNumbers(boxes).every((value) => value <= LARGEST_NORMALIZED)) return { width: 1, height: 1 };
  const [width, height] = ['width', 'height'].map((side) =>
    chooseField(example, undefined, [`image/${side}`, side, `image_${side[0]}`]),
  );
  if (!width || !height)
    throw new BoxwoodError(
      'missing-field',
      'the boxes are in pixels, and the record has no image/width and image/height',
    );
  return {
    width: toNumbers(numbersIn(example, width, bytes))[0],
    height: toNumbers(numbersIn(example, height, bytes))[0],
  };
}
