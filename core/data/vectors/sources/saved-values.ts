// Finds the vectors in what a file holds, whatever its container: a matrix, a list, vectors by id, or named arrays.
import { at, BoxwoodError } from '../../../base/errors.ts';
import type { NdArray } from '../../../formats/arrays/ndarray.ts';
import { StoredArray } from '../../../formats/arrays/stored-array.ts';
import { asArray, asBag, asList, piecesOf, valuesIn, type Bag, type BagList } from '../../../formats/bags/bag.ts';
import { isObjectArray } from '../../../formats/python/pickle.ts';
import { idsOfValue } from '../ids-file.ts';
import { itemsById, type Items } from './by-id.ts';
import { sourceOfItems } from './items.ts';
import { namedStoredArray, sourceOfArrays, sourceOfMatrix, type NamedArray } from './named-arrays.ts';
import { RowBlocks, shapeOfVector } from './rows.ts';
import { emptySource, type Origin, type Sequence, type SourceOptions, type VectorSource } from './source.ts';

const LEVELS = 6;

/** `visit` yields the file's content once, and keeps the file open meanwhile. `separator` joins nested names. */
export async function sourceOfSaved(
  { separator = '.', ...origin }: Origin & { separator?: string },
  visit: () => Sequence<unknown>,
  options: SourceOptions,
): Promise<VectorSource> {
  const { path, format } = origin;
  for await (const content of visit()) {
    if (content instanceof StoredArray) return sourceOfMatrix(path, format, content);
    const list = rowsOfList(content);
    const pair = list && matrixAndIds(list);
    if (list && !pair) return sourceOfItems(origin, () => [{ values: list }], options);
    const byId = pair ? undefined : itemsById(content, options.column);
    if (byId) {
      // The first call samples the items while the file is still open. Listing an HDF5 file again would be slow.
      let calls = 0;
      async function* groups(): AsyncGenerator<Items> {
        for await (const again of calls++ === 0 ? [content] : visit())
          yield (again === content ? byId : itemsById(again, options.column)) as Items;
      }
      const source = await sourceOfItems(origin, groups, options);
      return { ...source, count: byId.values.length, unread: [...byId.unread, ...(source.unread ?? [])] };
    }
    const bag = asBag(pair ?? content);
    const names = bag?.names();
    if (!bag || !names) break;
    if (names.length === 0) return emptySource(origin);
    if (names.includes('indptr') && names.includes('indices')) {
      throw new BoxwoodError('unsupported-format', 'it holds a sparse matrix; save `matrix.toarray()` instead');
    }
    const values = [...valuesIn(bag, separator, LEVELS)];
    async function* reopened(name: string): AsyncGenerator<unknown> {
      for await (const again of visit()) {
        const found = again === content ? values : [...valuesIn(again as Bag, separator, LEVELS)];
        yield found.find(([other]) => other === name)?.[1];
      }
    }
    const hasMatrix = values.some(([, value]) => (asArray(value)?.shape.length ?? 0) > 1);
    const arrays = values.flatMap(([name, value]) => {
      const stacked = !hasMatrix || name === options.column ? stackedList(name, value) : undefined;
      return stacked ?? namedValue(name, value, () => reopened(name)) ?? [];
    });
    return sourceOfArrays(path, format, arrays, options);
  }
  throw new BoxwoodError('unknown-format', 'it holds no array of numbers');
}

/** NumPy makes a list of tuples an array of objects with two axes. */
function rowsOfList(content: unknown): unknown[] | undefined {
  const items = asList(content);
  const [count, width] = (content as Partial<BagList> | null)?.shape ?? [];
  if (!items || width === undefined) return items;
  const step = items.length / count;
  return Array.from({ length: count }, (_, row) => items.slice(row * step, (row + 1) * step));
}

/** Tevatron's `(matrix, ids)`, in either order. */
function matrixAndIds(list: unknown[]): Map<string, unknown> | undefined {
  const matrix = list.length === 2 ? list.findIndex((item) => asArray(item)?.shape.length === 2) : -1;
  const ids = list[1 - matrix];
  if (matrix < 0 || (asArray(ids)?.shape.length ?? 0) > 1) return undefined;
  return new Map(Object.entries({ vectors: list[matrix], ids }));
}

/** Undefined for a scalar. */
function namedValue(name: string, value: unknown, visit: () => AsyncGenerator<unknown>): NamedArray | undefined {
  const array = asArray(value);
  if (array instanceof StoredArray) {
    const stream = array.shape.length === 2 && asArray(array)?.stream;
    return { ...namedStoredArray(name, array), ...(stream && { pieces: stream }) };
  }
  if (!array && !Array.isArray(value) && !isObjectArray(value)) return undefined;
  const { dtype = 'list', shape = [(value as unknown[]).length] } = value as Partial<BagList>;
  async function* pieces(rows: number): AsyncGenerator<NdArray> {
    for await (const again of visit()) yield* piecesOf(again as NdArray, shape.length === 1 ? Infinity : rows);
  }
  const ids: NamedArray['ids'] = async () => {
    for await (const again of visit()) return idsOfValue(again);
    return [];
  };
  return { name, dtype, shape, ids, pieces: array && pieces };
}

/** A list of vectors as a matrix. */
function stackedList(name: string, value: unknown): NamedArray | undefined {
  const list: unknown[] = Array.isArray(value) ? value : [];
  const first = shapeOfVector(list[0]);
  if (!first) return undefined;
  const { dtype, dim } = first;
  function* pieces(): Generator<NdArray> {
    const collected = new RowBlocks(dtype, dim);
    for (const [row, vector] of list.entries()) {
      at({ field: name, row }, () => collected.add(vector));
      if (collected.isFull || row === list.length - 1) yield* collected.take().map(({ vectors }) => vectors);
    }
  }
  return { name, dtype, shape: [list.length, dim], pieces, ids: () => idsOfValue(value) };
}
