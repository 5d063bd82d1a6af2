// Files that hold arrays by name: which one is the vectors, and which their ids.
import { BoxwoodError, toBoxwoodError } from '../../../base/errors.ts';
import { counted, formatArrayType, someOf } from '../../../base/wording.ts';
import { elementCount, type Dtype, type NdArray } from '../../../formats/arrays/ndarray.ts';
import type { StoredArray } from '../../../formats/arrays/stored-array.ts';
import type { Ids } from '../../../storage/ids.ts';
import { idsOfValue } from '../ids-file.ts';
import { emptySource, rowsPerBlock, type SourceOptions, type VectorBlock, type VectorSource } from './source.ts';

/** In order of preference. */
export const VECTOR_NAMES = ['embeddings', 'embedding', 'vectors', 'vector', 'train', 'data', 'emb'];
export const ID_NAMES = ['ids', 'id', 'keys', 'key', 'image_filename'];

export interface NamedArray {
  name: string;
  dtype: string;
  shape: number[];
  /** Absent unless it holds numbers. The pieces have `rows` of its vectors each, in any shape. */
  pieces?(rows: number): Iterable<NdArray> | AsyncIterable<NdArray>;
  ids(): Ids | Promise<Ids>;
}

/** Models often leave an axis of length one: [N, 1, d]. A lone vector has no row axis, and so gives its first. */
function rowAxisOf(shape: number[]): number {
  return Math.max(
    0,
    shape.slice(0, -1).findIndex((length) => length !== 1),
  );
}

function isMatrix({ shape }: NamedArray): boolean {
  return shape.length > 0 && shape.slice(0, -1).filter((length) => length !== 1).length <= 1;
}

export function namedStoredArray(name: string, array: StoredArray): NamedArray {
  const { dtype, shape } = array;
  const named: NamedArray = { name, dtype, shape, pieces, ids: () => idsOfValue(array) };
  function* pieces(rows: number): Generator<NdArray> {
    const axis = isMatrix(named) ? rowAxisOf(shape) : 0;
    if (shape.length === 1) yield array;
    else for (let start = 0; start < shape[axis]; start += rows) yield array.rows(start, start + rows, axis);
  }
  return named;
}

class NoSingleMatrix extends BoxwoodError {
  arrays: NamedArray[] = [];
}

/** What a file holds, if `error` says that none of it is plainly the vectors. */
export function arraysToChooseFrom(error: unknown): NamedArray[] | undefined {
  if (error instanceof NoSingleMatrix) return error.arrays;
  return error instanceof Error ? arraysToChooseFrom(error.cause) : undefined;
}

function listing(arrays: NamedArray[]): string {
  return someOf(
    arrays.map((array) => `${array.name} ${formatArrayType(array)}`.trim()),
    8,
  );
}

function chooseVectors(
  arrays: NamedArray[],
  { column, asQueries }: SourceOptions,
): { chosen: NamedArray; notice?: string } {
  const numeric = arrays.filter((array) => array.pieces && array.shape.length > 0);
  if (numeric.length === 0) throw new BoxwoodError('unknown-format', 'it holds no array of numbers');
  // A checkpoint's tensors go by their names in the model, without "model_state_dict." in front.
  const asked = numeric.find(
    ({ name }) => name === column || (column && name.replace(/^\w*state_dict\./, '') === column),
  );
  if (asked) return { chosen: asked };
  const matrices = numeric.filter((array) => isMatrix(array) && (array.shape.length > 1 || numeric.length === 1));
  const floats = matrices.filter(({ dtype }) => dtype.startsWith('float'));
  const likely = floats.length > 0 ? floats : matrices;
  // A file with one unnamed array has no use for --column, which may be meant for another source.
  if (column !== undefined && numeric[0].name !== '') {
    throw new BoxwoodError('missing-field', `it has no array "${column}", only ${listing(arrays)}`);
  }
  if (likely.length === 1) return { chosen: likely[0] };
  const names = asQueries ? ['test', 'queries', ...VECTOR_NAMES] : VECTOR_NAMES;
  const chosen = names.map((name) => matrices.find((array) => array.name === name)).find(Boolean);
  if (chosen) return { chosen, notice: `"${chosen.name}" is read; --column picks another of ${listing(matrices)}` };
  const hint = numeric[0].name === '' ? undefined : 'Name one with --column.';
  const error =
    likely.length > 0
      ? new NoSingleMatrix('ambiguous', `any of these could be the vectors: ${listing(likely)}`, {}, { hint })
      : new NoSingleMatrix(
          'shape-mismatch',
          `vectors have the shape [count, dimension], but it holds ${listing(arrays)}`,
          {},
          { hint },
        );
  throw Object.assign(error, { arrays });
}

function chooseIds(arrays: NamedArray[], count: number, idColumn: string | undefined): NamedArray | undefined {
  if (idColumn === 'none') return undefined;
  const usable = idColumn ? arrays : arrays.filter(({ dtype }) => !dtype.startsWith('float'));
  const found = (idColumn ? [idColumn] : ID_NAMES)
    .map((name) => usable.find((array) => array.name === name))
    .find(Boolean);
  if (!found && idColumn)
    throw new BoxwoodError('missing-field', `it has no array "${idColumn}", only ${listing(arrays)}`);
  if (!found || elementCount(found.shape) === count) return found;
  const reason = `it has ${counted(elementCount(found.shape), 'id')} for ${counted(count, 'vector')}`;
  throw new BoxwoodError('shape-mismatch', reason, { field: found.name }, { hint: '--id-column none ignores them.' });
}

export function sourceOfMatrix(path: string, format: string, array: StoredArray): VectorSource {
  return sourceOfArrays(path, format, [namedStoredArray('', array)], {});
}

/** An array of more axes is read only when `--column` names it, with each row flattened. */
export function sourceOfArrays(
  path: string,
  format: string,
  arrays: NamedArray[],
  options: SourceOptions,
): VectorSource {
  const isEmptyList = ({ shape }: NamedArray): boolean => String(shape) === '0';
  if (arrays.length > 0 && arrays.every(isEmptyList)) return emptySource({ path, format });
  const { chosen, notice } = chooseVectors(arrays, options);
  const { shape } = chosen;
  const dtype = chosen.dtype as Dtype;
  const dim = isMatrix(chosen) ? shape[shape.length - 1] : elementCount(shape.slice(1));
  const count = isMatrix(chosen) ? elementCount(shape.slice(0, -1)) : shape[0];
  const idArray = chooseIds(arrays, count, options.asQueries ? 'none' : options.idColumn);

  async function* blocks(): AsyncGenerator<VectorBlock> {
    let ids: Ids | undefined;
    try {
      ids = await idArray?.ids();
    } catch (error) {
      throw toBoxwoodError(error, { field: idArray?.name });
    }
    let start = 0;
    for await (const { bytes, shape: pieceShape } of chosen.pieces?.(rowsPerBlock(dtype, dim)) ?? []) {
      const rows = elementCount(pieceShape) / dim;
      yield { vectors: { dtype, shape: [rows, dim], bytes }, ids: ids?.slice(start, start + rows) };
      start += rows;
    }
  }

  const unread = arrays.filter((array) => array !== chosen && array !== idArray).map(({ name }) => name);
  return { path, format, dim, dtype, count, hasIds: idArray !== undefined, unread, notice, blocks };
}
