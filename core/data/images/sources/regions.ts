// From a detector's output to UNITER's arrays.
import { BoxwoodError } from '../../../base/errors.ts';
import { formatArrayType } from '../../../base/wording.ts';
import { toFloat32 } from '../../../formats/arrays/array-values.ts';
import { elementCount, ndarray, type NdArray } from '../../../formats/arrays/ndarray.ts';
import type { ImageRecord } from '../record.ts';
import type { ImageSize, Regions } from './source.ts';

export function recordOfRegions({ features, boxes, size, conf, labels = {} }: Regions): ImageRecord {
  const record: ImageRecord = new Map([
    ['norm_bb', boxes.shape[1] === 6 ? asSingle(boxes) : normalizeBoxes(boxes, size)],
    ['features', asSingle(features)],
  ]);
  if (conf) record.set('conf', { ...asSingle(conf), shape: [elementCount(conf.shape), 1] });
  for (const [name, array] of Object.entries(labels))
    if (array) record.set(name, array.dtype === 'float64' ? asSingle(array) : array);
  return record;
}

/** float32 is narrowed later, like UNITER's own. */
function asSingle(array: NdArray): NdArray {
  const { dtype, shape } = array;
  return dtype === 'float16' || dtype === 'float32' ? array : ndarray('float32', shape, toFloat32(array));
}

/** In float32 like UNITER's extractor, whose right edge is x1/W + w/W and not x2/W. Nothing is clipped. */
function normalizeBoxes(boxes: NdArray, size: ImageSize | undefined): NdArray {
  if (boxes.shape.length !== 2 || boxes.shape[1] !== 4) {
    throw new BoxwoodError('shape-mismatch', `the boxes are ${formatArrayType(boxes)}, but must have 4 columns`);
  }
  if (!size) {
    const reason = "the boxes are in pixels, and the image's size is not given; --annotations FILE supplies sizes";
    throw new BoxwoodError('missing-field', reason);
  }
  const extents = [size.width, size.height];
  if (!extents.every((extent) => extent > 0 && Number.isFinite(extent))) {
    throw new BoxwoodError('bad-value', `the image's size is ${extents.join(' × ')}`);
  }
  const pixels = toFloat32(boxes);
  const [rows] = boxes.shape;
  const normalized = new Float32Array(rows * 6);
  for (let row = 0; row < rows; row++) {
    for (let axis = 0; axis < 2; axis++) {
      const from = row * 4 + axis;
      const to = row * 6 + axis;
      normalized[to] = pixels[from] / extents[axis];
      normalized[to + 4] = Math.fround(pixels[from + 2] - pixels[from]) / extents[axis];
      normalized[to + 2] = normalized[to] + normalized[to + 4];
    }
  }
  return ndarray('float32', [rows, 6], normalized);
}

/** Each box's best class other than the background, counted from 0, and its probability. */
export function bestClasses(probabilities: NdArray, hasBackground: boolean): { conf: NdArray; ids: NdArray } {
  const [rows, columns] = probabilities.shape;
  const first = Number(hasBackground);
  if (probabilities.shape.length !== 2 || columns <= first) {
    const reason = `it is ${formatArrayType(probabilities)}, but must have a column for each class`;
    throw new BoxwoodError('shape-mismatch', reason, { field: 'cls_prob' });
  }
  const values = toFloat32(probabilities);
  const conf = new Float32Array(rows);
  const ids = new BigInt64Array(rows);
  for (let row = 0; row < rows; row++) {
    const start = row * columns + first;
    let best = start;
    for (let index = start + 1; index < (row + 1) * columns; index++) if (values[index] > values[best]) best = index;
    [conf[row], ids[row]] = [values[best], BigInt(best - start)];
  }
  return { conf: ndarray('float32', [rows], conf), ids: ndarray('int64', [rows], ids) };
}

/** Rounding in the sources makes a width differ from its edges by a pixel or two. */
const WIDTH_TOLERANCE = 0.05;

/** Stricter than `splitOffBoxes`, since here nothing else says that the matrix has boxes. */
export function endsInBoxes(matrix: NdArray): boolean {
  const boxes = lastSix(matrix);
  const isInFrame = (value: number): boolean => value > -WIDTH_TOLERANCE && value < 1 + WIDTH_TOLERANCE;
  return (
    boxes.every((box) => fitsEdges(box) && box.every(isInFrame) && box[2] >= box[0] && box[3] >= box[1]) &&
    boxes.some(([, , , , width, height]) => Math.min(width, height) > WIDTH_TOLERANCE)
  );
}

/** Of each row. None where they would leave no features. */
function lastSix(matrix: NdArray): Float32Array[] {
  const values = toFloat32(matrix);
  const [rows, columns] = matrix.shape;
  const length = columns > 6 ? rows : 0;
  return Array.from({ length }, (_, row) => values.subarray((row + 1) * columns - 6, (row + 1) * columns));
}

function fitsEdges([x1, y1, x2, y2, width, height]: Float32Array): boolean {
  return !(Math.max(Math.abs(x2 - x1 - width), Math.abs(y2 - y1 - height)) > WIDTH_TOLERANCE);
}

/** Oscar and VinVL append the six columns of `norm_bb` to each feature vector. */
export function splitOffBoxes(matrix: NdArray): Pick<Regions, 'features' | 'boxes'> {
  const [rows, columns] = matrix.shape;
  const values = toFloat32(matrix);
  const boxes = lastSix(ndarray('float32', matrix.shape, values));
  const misfit = boxes.findIndex((box) => !fitsEdges(box));
  if (misfit >= 0 || boxes.every((box) => box.every((value) => value === 0))) {
    const reason = `with ${rows} boxes a row has ${columns} values, whose last six are not x1, y1, x2, y2, width and height`;
    throw new BoxwoodError('shape-mismatch', reason, { row: misfit < 0 ? undefined : misfit });
  }
  const part = (start: number, end: number): NdArray => {
    const copy = new Float32Array(rows * (end - start));
    for (let row = 0; row < rows; row++)
      copy.set(values.subarray(row * columns + start, row * columns + end), row * (end - start));
    return ndarray('float32', [rows, end - start], copy);
  };
  return { features: part(0, columns - 6), boxes: part(columns - 6, columns) };
}
