import { isNpy, storedNpy } from '../../../formats/arrays/npy.ts';
import type { StoredArray } from '../../../formats/arrays/stored-array.ts';
import { fileAt } from '../../../formats/bytes/file-source.ts';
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
