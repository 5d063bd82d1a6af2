// One image's arrays, and their two encodings in an LMDB.
import { BoxwoodError } from '../../base/errors.ts';
import { formatArrayType } from '../../base/wording.ts';
import { isZip } from '../../formats/archives/zip.ts';
import { decodeMsgpackArrays, encodeMsgpackArrays } from '../../formats/arrays/msgpack-numpy.ts';
import { elementCount, sliceRows, type NdArray } from '../../formats/arrays/ndarray.ts';
import { decodeNpz, encodeNpz } from '../../formats/arrays/npz.ts';
import { memorySource } from '../../formats/bytes/byte-source.ts';

/** `norm_bb`, `features`, `conf` and perhaps more, in stored order, each with a row for each box. */
export type ImageRecord = Map<string, NdArray>;

/** The entry that lists every record's key as JSON. It is not a record. */
export const KEYS_ENTRY = '__keys__';

const BOX_COLUMNS = 6;

export function encodeImageRecord(record: ImageRecord, compressed: boolean): Uint8Array {
  return compressed ? encodeNpz(record, true) : encodeMsgpackArrays(record);
}

/** `only` saves inflating the other arrays of a compressed record. */
export function decodeImageRecord(bytes: Uint8Array, only?: readonly string[]): ImageRecord {
  if (isZip(bytes)) return decodeNpz(memorySource(bytes), only);
  const record = decodeMsgpackArrays(bytes);
  return only ? new Map([...record].filter(([name]) => only.includes(name))) : record;
}

export function requireField(record: ImageRecord, name: string): NdArray {
  const array = record.get(name);
  if (array) return array;
  const present = record.size > 0 ? `; it has ${[...record.keys()].join(', ')}` : '';
  throw new BoxwoodError('missing-field', `there is no "${name}" array${present}`);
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

export function noConfidences(rows: number): BoxwoodError {
  const reason = `there are no confidences, which a threshold needs; --num-bb ${rows} or --keep-all works without them`;
  return new BoxwoodError('missing-field', reason);
}

export function rowCount(record: ImageRecord): number {
  return [...record.values()].find(({ shape }) => shape.length > 0)?.shape[0] ?? 0;
}

export function mapFields(record: ImageRecord, change: (array: NdArray, name: string) => NdArray): ImageRecord {
  return new Map(Array.from(record, ([name, array]) => [name, change(array, name)]));
}

export function firstRows(record: ImageRecord, rows: number): ImageRecord {
  return mapFields(record, (array) => (array.shape.length > 0 ? sliceRows(array, 0, rows) : array));
}
