import { BoxwoodError } from '../../../base/errors.ts';
import { isZip } from '../../../formats/archives/zip.ts';
import type { StoredArray } from '../../../formats/arrays/stored-array.ts';
import { asArray, type BagList } from '../../../formats/bags/bag.ts';
import { npzBag } from '../../../formats/bags/numpy.ts';
import { fileAt } from '../../../formats/bytes/file-source.ts';
import { idsOfValue } from '../ids-file.ts';
import { namedStoredArray, sourceOfArrays, type NamedArray } from './named-arrays.ts';
import type { SourceOptions, VectorFormat, VectorSource } from './source.ts';

export const npzFormat: VectorFormat = {
  matches: (path: string, head: Buffer): boolean => isZip(head) && (head.includes('.npy') || /\.npz$/i.test(path)),
  fileName: /\.npz$/i,
  open(path: string, options: SourceOptions): VectorSource {
    const bag = npzBag(fileAt(path), path);
    const names = bag.names();
    if (names.includes('indptr') && names.includes('indices')) {
      throw new BoxwoodError('unsupported-format', 'it holds a sparse matrix; save `matrix.toarray()` instead');
    }
    const arrays = names.map((name) => member(name, bag.get(name)));
    return sourceOfArrays(path, 'npz', arrays, options);
  },
};

function member(name: string, value: unknown): NamedArray {
  const array = asArray(value);
  const { dtype, shape } = value as BagList;
  if (!array)
    return { name, dtype, shape, ids: () => idsOfValue(shape.length > 0 ? value : (value as BagList).items[0]) };
  const named = namedStoredArray(name, array as StoredArray);
  return array.stream && shape.length === 2 ? { ...named, pieces: array.stream } : named;
}
