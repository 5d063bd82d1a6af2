import { byteLengthOf, parseDescr } from '../../../formats/arrays/ndarray.ts';
import { isNpy, readNpyHeader } from '../../../formats/arrays/npy.ts';
import { columnMajorStrides, StoredArray } from '../../../formats/arrays/stored-array.ts';
import type { ByteSource } from '../../../formats/bytes/byte-source.ts';
import { fileAt } from '../../../formats/bytes/file-source.ts';
import { Span } from '../../../formats/bytes/span.ts';
import { namedStoredArray, sourceOfArrays } from './named-arrays.ts';
import type { VectorFormat, VectorSource } from './source.ts';

/** A matrix with a vector in each row, or one vector. */
export const npyFormat: VectorFormat = {
  matches: (_: string, head: Buffer): boolean => isNpy(head),
  fileName: /\.npy$/i,
  open: (path: string): VectorSource => sourceOfMatrix(path, 'npy', storedNpy(fileAt(path))),
};

export function sourceOfMatrix(path: string, format: string, array: StoredArray): VectorSource {
  return sourceOfArrays(path, format, [namedStoredArray('', array)], {});
}

export function storedNpy(source: ByteSource): StoredArray {
  const { descr, fortranOrder, shape, dataOffset } = readNpyHeader(source);
  const size = byteLengthOf(parseDescr(descr).dtype, shape);
  const strides = fortranOrder ? columnMajorStrides(shape) : undefined;
  return new StoredArray({ data: new Span(source, dataOffset, size), descr, shape, strides });
}
