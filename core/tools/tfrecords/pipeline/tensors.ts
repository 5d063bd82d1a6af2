// From a batch's table to the arrays of its npz file, through the preprocessors that change features.
import { readFileSync } from 'node:fs';
import { at, BoxwoodError } from '../../../base/errors.ts';
import { typeOfValues, type Column, type ColumnBatch } from '../../../data/tfrecords/column-batch.ts';
import { VARIABLE } from '../../../data/tfrecords/schema.ts';
import { toFloat16, toFloat32, toNumbers } from '../../../formats/arrays/array-values.ts';
import { DTYPES, ndarray, type NdArray } from '../../../formats/arrays/ndarray.ts';
import { decodeNpy } from '../../../formats/arrays/npy.ts';
import { requireColumn, scalars, WEIGHTS, weightsOf } from './labels.ts';
import type { Preprocess } from './settings.ts';

export type Tensors = Map<string, NdArray>;
type Downcast = NonNullable<Preprocess['downcast']>['features'][string];

/** Zeroes the low bits of each float32, in place. */
export function maskMantissa(table: ColumnBatch, name: string, bits: number): void {
  const { values } = requireColumn(table, name);
  if (!(values instanceof Float32Array))
    throw new BoxwoodError('bad-value', 'only floats have a mantissa to mask', { field: name });
  const words = new Int32Array(values.buffer, values.byteOffset, values.length);
  for (let index = 0; index < words.length; index++) words[index] &= -1 << bits;
}

/** A fixed feature is [rows, n]. One of variable length, or of bytes, is flat, with `.lengths` and `.sizes` to cut it. */
export function featureTensors(table: ColumnBatch, rows: number, labels: string[]): Tensors {
  const tensors: Tensors = new Map();
  for (const [name, column] of table) {
    if (name === WEIGHTS || labels.includes(name)) continue;
    const { length, values } = column;
    const shape = length === VARIABLE ? [values.length] : [rows, length];
    if (Array.isArray(values)) {
      const joined = Buffer.concat(values);
      tensors.set(name, ndarray('uint8', [joined.length], joined));
      tensors.set(
        `${name}.sizes`,
        ndarray(
          'int64',
          shape,
          BigInt64Array.from(values, (bytes) => BigInt(bytes.length)),
        ),
      );
    } else tensors.set(name, ndarray(values instanceof Float32Array ? 'float32' : 'int64', shape, values));
    if (length === VARIABLE) tensors.set(`${name}.lengths`, ndarray('int64', [rows], rowLengths(column)));
  }
  return tensors;
}

function rowLengths({ offsets }: Column): BigInt64Array {
  return BigInt64Array.from(offsets.subarray(1), (end, row) => BigInt(end - offsets[row]));
}

/** [rows, tasks] each. Labels keep their type, unless the tasks' types differ. */
export function labelTensors(table: ColumnBatch, rows: number, labels: string[]): Tensors {
  if (labels.length === 0) return new Map();
  const columns = labels.map((label) => scalars(table, label));
  const shape = [rows, labels.length];
  const stacked = Array.from(
    { length: rows * labels.length },
    (_, index) => columns[index % labels.length][Math.floor(index / labels.length)],
  );
  const areIntegers = columns.every((values) => typeOfValues(values) === 'int64');
  return new Map([
    [
      'labels',
      areIntegers
        ? ndarray('int64', shape, BigInt64Array.from(stacked, BigInt))
        : ndarray('float32', shape, Float32Array.from(stacked, Number)),
    ],
    ['weights', ndarray('float32', shape, weightsOf(table))],
  ]);
}

/** Reads the masks once, and returns what applies slicing, downcasting and extraction to a batch, in that order. */
export function featurePreprocessor({
  truncate_and_slice: slicing = {},
  downcast,
  extract_features,
}: Preprocess): (tensors: Tensors) => void {
  const cuts = (['continuous', 'binary'] as const).flatMap((name) => {
    const [width, maskPath] = [slicing[`${name}_feature_truncation`], slicing[`${name}_feature_mask_path`]];
    return width || maskPath
      ? [{ name, width: width ?? Infinity, maskPath, mask: maskPath ? readMask(maskPath) : undefined }]
      : [];
  });
  return (tensors) => {
    for (const { name, width, maskPath, mask } of cuts) {
      const available = Math.min(width, matrix(tensors, name).shape[1]);
      const columns = mask ?? Array.from({ length: available }, (_, column) => column);
      tensors.set(
        name,
        at({ path: maskPath, field: name }, () => takeColumns(matrix(tensors, name), columns, available)),
      );
    }
    for (const [field, type] of Object.entries(downcast?.features ?? {})) {
      tensors.set(
        field,
        at({ field }, () => cast(tensor(tensors, field), type)),
      );
    }
    for (const { name, source_tensor: field, index } of extract_features?.extract_feature_table ?? []) {
      const source = matrix(tensors, field);
      tensors.set(name, {
        ...at({ field }, () => takeColumns(source, [index], source.shape[1])),
        shape: [source.shape[0]],
      });
    }
  };
}

function readMask(path: string): number[] {
  return at({ path }, () => {
    const mask = decodeNpy(readFileSync(path));
    if (mask.shape.length !== 1) throw new BoxwoodError('shape-mismatch', 'a mask must have one dimension');
    return toNumbers(mask).flatMap((value, column) => (value === 0 ? [] : [column]));
  });
}

function tensor(tensors: Tensors, field: string): NdArray {
  const found = tensors.get(field);
  if (found && !tensors.has(`${field}.sizes`)) return found;
  throw new BoxwoodError('missing-field', 'a preprocessor names this, but it is no numeric feature of the batch', {
    field,
  });
}

function matrix(tensors: Tensors, field: string): NdArray {
  if (tensor(tensors, field).shape.length === 2) return tensor(tensors, field);
  throw new BoxwoodError('shape-mismatch', 'a preprocessor takes columns of this, but its length varies', { field });
}

function takeColumns({ dtype, shape: [rows, width], bytes }: NdArray, columns: number[], available: number): NdArray {
  const beyond = columns.find((column) => column >= available);
  if (beyond !== undefined)
    throw new BoxwoodError('shape-mismatch', `column ${beyond} is asked for, but there are ${available}`);
  const { size } = DTYPES[dtype];
  const taken = new Uint8Array(rows * columns.length * size);
  for (let row = 0, to = 0; row < rows; row++) {
    for (const column of columns) {
      for (let from = (row * width + column) * size, end = from + size; from < end; from++) taken[to++] = bytes[from];
    }
  }
  return ndarray(dtype, [rows, columns.length], taken);
}

function cast(array: NdArray, type: Downcast): NdArray {
  if (type === 'float16') return toFloat16(array);
  const floats = toFloat32(array);
  if (type === 'float32') return ndarray('float32', array.shape, floats);
  if (type === 'bool')
    return ndarray(
      'bool',
      array.shape,
      new Uint8Array(floats.length).map((_, index) => Number(floats[index] !== 0)),
    );
  if (type === 'uint8') {
    const outside = floats.find((value) => !(value >= 0 && value < 256));
    if (outside !== undefined) throw new BoxwoodError('bad-value', `${outside} does not fit uint8`);
    return ndarray('uint8', array.shape, new Uint8Array(floats));
  }
  // NumPy has no bfloat16, so it stays float32: the top 16 bits, rounded to nearest with ties to even.
  const words = new Uint32Array(floats.buffer, floats.byteOffset, floats.length);
  const rounded = words.map((word, index) =>
    Number.isNaN(floats[index]) ? 0x7fc00000 : (word + 0x7fff + ((word >>> 16) & 1)) & 0xffff0000,
  );
  return ndarray('float32', array.shape, rounded);
}

const DENSE_GROUPS = ['continuous', 'binary', 'discrete'];
export const ID_OF_EMBEDDING = {
  user_embedding: 'meta__user_id',
  user_eng_embedding: 'meta__user_eng_id',
  author_embedding: 'meta__author_id',
};

export function isRecapLayout(names: string[]): boolean {
  return DENSE_GROUPS.every((name) => names.includes(name));
}

/** The field names of a recap model's batch. `sparse` are the integer features that are joined into one jagged list. */
export function toRecapLayout(tensors: Tensors, table: ColumnBatch, rows: number, sparse: string[]): void {
  for (const name of DENSE_GROUPS) {
    tensors.set(`${name}_features`, tensor(tensors, name));
    tensors.delete(name);
  }
  for (const name of Object.keys(ID_OF_EMBEDDING)) {
    if (!tensors.has(name)) tensors.set(name, ndarray('float32', [0, 0], new Float32Array()));
  }
  const columns = sparse.map((name) => requireColumn(table, name));
  const join = (parts: BigInt64Array[]): Buffer =>
    Buffer.concat(parts.map((part) => new Uint8Array(part.buffer, part.byteOffset, part.byteLength)));
  const values = join(columns.map((column) => column.values as BigInt64Array));
  tensors.set('sparse_features.values', ndarray('int64', [values.length / 8], values));
  tensors.set('sparse_features.lengths', ndarray('int64', [sparse.length, rows], join(columns.map(rowLengths))));
  for (const name of sparse) for (const part of [name, `${name}.lengths`]) tensors.delete(part);
}
