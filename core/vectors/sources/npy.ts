import type { ByteSource } from '../../formats/byte-source.ts';
import { fileAt } from '../../formats/file-source.ts';
import { byteLengthOf, parseDescr } from '../../formats/ndarray.ts';
import { isNpy, readNpyHeader } from '../../formats/npy.ts';
import { Span } from '../../formats/span.ts';
import { columnMajorStrides, StoredArray } from '../../formats/stored-array.ts';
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
