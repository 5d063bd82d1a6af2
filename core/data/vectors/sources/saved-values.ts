// Finds the vectors in what a file holds, whatever its container: a matrix, a list, vectors by id, or named arrays.
import { at, BoxwoodError } from '../../../base/errors.ts';
import { asArray, asBag, asList, valuesIn, type BagArray, type BagList } from '../../../formats/bags/bag.ts';
import { isObjectArray } from '../../../formats/python/pickle.ts';
import { itemsById } from './by-id.ts';
import { sourceOfItems } from './items.ts';
import { lazyMatrix } from './matrix.ts';
import { sourceOfArray, sourceOfArrays, type NamedArray } from './named-arrays.ts';
import { bytesOfRow, shapeOfVector } from './rows.ts';
import { emptySource, type Origin, type SourceOptions, type VectorSource } from './source.ts';

const LEVELS = 6;

/** `separator` joins nested names. */
export async function sourceOfSaved(
  origin: Origin,
  content: unknown,
  options: SourceOptions,
  separator = '.',
): Promise<VectorSource> {
  const array = asArray(content);
  if (array) return sourceOfArray(origin, array);
  const list = rowsOfList(content);
  const pair = list && matrixAndIds(list);
  if (list && !pair) return sourceOfItems(origin, () => [{ values: list }], options);
  const byId = itemsById(content, options.column);
  if (byId) {
    const source = await sourceOfItems(origin, () => [byId], options);
    return { ...source, count: byId.values.length, unread: [...byId.unread, ...(source.unread ?? [])] };
  }
  const bag = asBag(pair ?? content);
  const names = bag?.names();
  if (names?.length === 0) return emptySource(origin);
  if (names?.includes('indptr') && names.includes('indices')) {
    throw new BoxwoodError('unsupported-format', 'it holds a sparse matrix; save `matrix.toarray()` instead');
  }
  return sourceOfArrays(origin, bag ? arraysAmong([...valuesIn(bag, separator, LEVELS)], options) : [], options);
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

/** Leaves out the scalars. Beside a real matrix, a list of vectors counts as one only if it is asked for. */
function arraysAmong(values: [name: string, value: unknown][], { column }: SourceOptions): NamedArray[] {
  const hasMatrix = values.some(([, value]) => (asArray(value)?.shape.length ?? 0) > 1);
  return values.flatMap(([name, saved]) => {
    const value = (!hasMatrix || name === column ? stacked(name, saved) : undefined) ?? saved;
    if (!asArray(value) && !Array.isArray(value) && !isObjectArray(value)) return [];
    const { dtype = 'list', shape = [(value as unknown[]).length] } = value as Partial<BagList>;
    return { name, dtype, shape, value };
  });
}

/** Undefined unless it is a list of vectors. */
function stacked(field: string, list: unknown): BagArray | undefined {
  if (!Array.isArray(list)) return undefined;
  const first = shapeOfVector(list[0]);
  if (!first) return undefined;
  const { dtype, dim } = first;
  return lazyMatrix(dtype, list.length, dim, (start, end) =>
    Buffer.concat(
      list
        .slice(start, end)
        .map((vector, row) => at({ field, row: start + row }, () => bytesOfRow(vector, dtype, dim))),
    ),
  );
}
