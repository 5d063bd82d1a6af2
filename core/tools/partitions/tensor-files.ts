// The two kinds of file in a partition: one saved tensor of indexes, and tensors pickled end to end.
import { appendFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { BoxwoodError } from '../../base/errors.ts';
import { makeFolders } from '../../base/files.ts';
import { valuesOf } from '../../formats/arrays/array-values.ts';
import { ndarray, type NdArray } from '../../formats/arrays/ndarray.ts';
import { StoredArray } from '../../formats/arrays/stored-array.ts';
import { withFile } from '../../formats/bytes/file-source.ts';
import { decodePickles } from '../../formats/python/pickle.ts';
import { encodePickledTensors, encodeTorch } from '../../formats/python/torch-writer.ts';
import { decodeTorch, TORCH_CONSTRUCTORS } from '../../formats/python/torch.ts';

export function asInt64(values: Uint32Array | Int32Array): NdArray {
  const words = new Int32Array(values.length * 2);
  values.forEach((value, index) => {
    words[2 * index] = value;
    words[2 * index + 1] = value < 0 ? -1 : 0;
  });
  return ndarray('int64', [values.length], words);
}

export function saveIndexes(path: string, values: Uint32Array | Int32Array): void {
  makeFolders(dirname(path));
  writeFileSync(path, encodeTorch(asInt64(values)));
}

/** Each value is checked to be below `limit`. */
export function loadIndexes(path: string, limit = 2 ** 32): Uint32Array {
  return withFile(path, (source) => {
    const tensor = decodeTorch(source);
    if (!(tensor instanceof StoredArray) || tensor.shape.length !== 1 || !tensor.dtype.includes('int')) {
      throw new BoxwoodError('corrupt', 'it must hold one tensor of integers, with one dimension');
    }
    const values = valuesOf(tensor);
    return new Uint32Array(values.length).map((_, row) => {
      const value = Number(values[row]);
      if (value >= 0 && value < limit) return value;
      throw new BoxwoodError('corrupt', `${value} is not from 0 to ${limit - 1}`, { row });
    });
  });
}

export function appendTensor(path: string, tensor: NdArray): void {
  makeFolders(dirname(path));
  appendFileSync(path, encodePickledTensors(tensor));
}

/** The rows of all the tensors in a file, without reading their values. */
export function appendedRowCount(path: string): number {
  return withFile(path, (source) =>
    decodePickles(source, { lazy: true, constructors: TORCH_CONSTRUCTORS }).reduce((rows: number, tensor) => {
      if (tensor instanceof StoredArray && tensor.shape.length > 0) return rows + tensor.shape[0];
      throw new BoxwoodError('corrupt', 'it holds something other than tensors');
    }, 0),
  );
}
