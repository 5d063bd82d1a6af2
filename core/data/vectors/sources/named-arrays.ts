// Files that hold arrays by name: which one is the vectors, and which their ids.
import { at, BoxwoodError } from '../../../base/errors.ts';
import { counted, formatArrayType, someOf } from '../../../base/wording.ts';
import { elementCount } from '../../../formats/arrays/ndarray.ts';
import { asArray, type BagArray } from '../../../formats/bags/bag.ts';
import { idsOfValue } from '../ids-file.ts';
import { isMatrix, sourceOfMatrix } from './matrix.ts';
import { emptySource, type Origin, type SourceOptions, type VectorSource } from './source.ts';

/** In order of preference. */
export const VECTOR_NAMES = ['embeddings', 'embedding', 'vectors', 'vector', 'train', 'data', 'emb'];
export const ID_NAMES = ['ids', 'id', 'keys', 'key', 'image_filename'];

export interface NamedArray {
  name: string;
  dtype: string;
  shape: number[];
  /** An array or a list, as a bag gives it. */
  value: unknown;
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
  const numeric = arrays.filter((array) => asArray(array.value) && array.shape.length > 0);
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

/** A file's only array, which has no name. */
export function sourceOfArray(origin: Origin, value: BagArray): VectorSource {
  return sourceOfArrays(origin, [{ name: '', dtype: value.dtype, shape: value.shape, value }], {});
}

/** An array of more axes is read only when `--column` names it. */
export function sourceOfArrays(origin: Origin, arrays: NamedArray[], options: SourceOptions): VectorSource {
  if (arrays.length > 0 && arrays.every(({ shape }) => String(shape) === '0')) return emptySource(origin);
  const { chosen, notice } = chooseVectors(arrays, options);
  const source = sourceOfMatrix(origin, chosen.value as BagArray, () => {
    const ids = idArray && at({ field: idArray.name }, () => idsOfValue(idArray.value));
    return (start, end) => ({ ids: ids?.slice(start, end) });
  });
  const idArray: NamedArray | undefined = chooseIds(
    arrays,
    source.count,
    options.asQueries ? 'none' : options.idColumn,
  );
  const unread = arrays.filter((array) => array !== chosen && array !== idArray).map(({ name }) => name);
  return { ...source, hasIds: idArray !== undefined, unread, notice };
}
