import { isHdf5, openHdf5, withHdf5, type Hdf5Dataset } from '../../../formats/arrays/hdf5.ts';
import type { NdArray } from '../../../formats/arrays/ndarray.ts';
import type { Ids } from '../../../storage/ids.ts';
import { idsOfValue } from '../ids-file.ts';
import { sourceOfArrays, type NamedArray } from './named-arrays.ts';
import type { SourceOptions, VectorFormat, VectorSource } from './source.ts';

export const hdf5Format: VectorFormat = {
  matches: (_: string, head: Buffer): boolean => isHdf5(head),
  fileName: /\.(h5|hdf5)$/i,
  async open(path: string, options: SourceOptions): Promise<VectorSource> {
    const arrays = await withHdf5(path, 'read', (file) =>
      file.names(true).flatMap((name) => {
        const dataset = file.dataset(name);
        return dataset ? [namedDataset(path, name, dataset)] : [];
      }),
    );
    return sourceOfArrays(path, 'hdf5', arrays, options);
  },
};

function namedDataset(path: string, name: string, { dtype, shape }: Hdf5Dataset): NamedArray {
  const isNumeric = dtype !== 'text' && dtype !== 'other';
  const ids = (): Promise<Ids> =>
    withHdf5(path, 'read', (file) => (isNumeric ? idsOfValue(file.read(name)) : file.readText(name)));

  async function* pieces(rows: number): AsyncGenerator<NdArray> {
    const step = shape.length === 1 ? Infinity : rows;
    const file = await openHdf5(path);
    try {
      for (let start = 0; start < shape[0]; start += step) yield file.read(name, start, start + step);
    } finally {
      file.close();
    }
  }

  return { name, dtype, shape, ids, pieces: isNumeric ? pieces : undefined };
}
