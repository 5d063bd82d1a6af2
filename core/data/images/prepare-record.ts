// From a source's arrays to the record that is stored.
import { BoxwoodError } from '../../base/errors.ts';
import { formatArrayType } from '../../base/wording.ts';
import { findNonFinite, toNumbers } from '../../formats/arrays/array-values.ts';
import { byteLengthOf, elementCount, sliceRows, type NdArray } from '../../formats/arrays/ndarray.ts';
import { LARGEST_FLOAT16 } from '../../formats/arrays/rounding.ts';
import { kernels } from '../../native/kernels.ts';
import { boxCount } from './box-count.ts';
import { firstRows, mapFields, requireField, rowCount, type ImageRecord } from './record.ts';
import type { BoxRule } from './variants.ts';

const BOX_COLUMNS = 6;

export interface PreparedRecord {
  record: ImageRecord;
  nbb: number;
  /** The source's boxes were not in order of confidence. */
  reordered: boolean;
}

/** Like UNITER's converter, it counts boxes before narrowing float32 to float16, and leaves other types alone. */
export function prepareRecord(
  source: ImageRecord,
  rule: BoxRule,
  keepOrder: boolean,
  knownCount?: number,
): PreparedRecord {
  checkShapes(source);
  const narrowed = mapFields(source, narrow);
  const planned = knownCount ?? boxCount(source, rule);
  // A threshold's count may exceed the rows, as in UNITER's nbb files. A fixed count is stored nowhere.
  const nbb = rule.mode === 'fixed' ? Math.min(planned, rowCount(source)) : planned;
  const order = keepOrder ? undefined : orderByConfidence(source.get('conf'));
  const record = order
    ? mapFields(narrowed, (array) => takeRows(array, order.slice(0, nbb)))
    : firstRows(narrowed, nbb);
  return { record, nbb, reordered: order !== undefined };
}

export function checkShapes(record: ImageRecord): void {
  const features = requireField(record, 'features');
  const boxes = requireField(record, 'norm_bb');
  const misshapen = (field: string, expected: string): BoxwoodError =>
    new BoxwoodError('shape-mismatch', `it is ${formatArrayType(requireField(record, field))}, but ${expected}`, {
      field,
    });
  if (features.shape.length !== 2) throw misshapen('features', 'must have a row for each box');
  if (elementCount(features.shape) === 0) throw misshapen('features', 'an image needs at least one box');
  const [rows] = features.shape;
  for (const [name, { shape }] of record) {
    if (shape.length < 1 || shape.length > 2) throw misshapen(name, 'must have one or two dimensions');
    if (shape[0] !== rows) throw misshapen(name, `"features" has ${rows} rows; the arrays must be equally long`);
    if (name === 'conf' && elementCount(shape) !== rows) throw misshapen(name, 'must have one value for each box');
  }
  if (boxes.shape[1] !== BOX_COLUMNS) throw misshapen('norm_bb', `must have ${BOX_COLUMNS} columns`);
}

function narrow(array: NdArray, field: string): NdArray {
  const narrowed = array.dtype === 'float32' ? halve(array) : array;
  const index = findNonFinite(narrowed);
  if (index < 0) return narrowed;
  const columns = array.shape.at(1) ?? 1;
  const [row, column] = [Math.floor(index / columns), index % columns];
  const value = toNumbers(sliceRows(array, row, row + 1))[column];
  const problem = Number.isFinite(value) ? `${value}, which overflows float16 (at most ${LARGEST_FLOAT16})` : value;
  throw new BoxwoodError('non-finite', `column ${column} is ${problem}`, { field, row });
}

/** `toFloat16` into scratch memory. */
function halve({ shape, bytes }: NdArray): NdArray {
  const halves = Buffer.allocUnsafe(bytes.length / 2);
  kernels().floatsToHalves(bytes, halves);
  return { dtype: 'float16', shape, bytes: halves };
}

/** A stable descending order, or undefined if the rows are in it already. A cut keeps the first rows, whatever they are. */
function orderByConfidence(conf: NdArray | undefined): number[] | undefined {
  const values = conf ? toNumbers(conf) : [];
  if (values.every((value, row) => row === 0 || values[row - 1] >= value)) return undefined;
  return [...values.keys()].sort((a, b) => values[b] - values[a]);
}

function takeRows(array: NdArray, rows: number[]): NdArray {
  const shape = array.shape.with(0, rows.length);
  const rowBytes = byteLengthOf(array.dtype, shape.slice(1));
  const bytes = Buffer.allocUnsafe(rows.length * rowBytes);
  rows.forEach((row, to) => bytes.set(array.bytes.subarray(row * rowBytes, (row + 1) * rowBytes), to * rowBytes));
  return { dtype: array.dtype, shape, bytes };
}
