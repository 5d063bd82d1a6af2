// An array that is read in place, a block of rows at a time.
import { elementCount, type Dtype, type NdArray } from '../../../formats/arrays/ndarray.ts';
import { StoredArray } from '../../../formats/arrays/stored-array.ts';
import { piecesOf, type BagArray } from '../../../formats/bags/bag.ts';
import { rowsPerBlock, type AnnotatedBlock, type Origin, type Reading, type VectorSource } from './source.ts';

/** Called for each reading. Its result gives the ids and metadata of rows [start, end). */
export type Annotator = (reading: Reading) => (start: number, end: number) => Omit<AnnotatedBlock, 'vectors'>;

/** Models often leave an axis of length one: [N, 1, d]. A lone vector is one row. */
export function isMatrix({ shape }: { shape: number[] }): boolean {
  return shape.length > 0 && shape.slice(0, -1).filter((length) => length !== 1).length <= 1;
}

/** For rows that are made when they are asked for. */
export function lazyMatrix(
  dtype: Dtype,
  count: number,
  dim: number,
  read: (start: number, end: number) => Uint8Array,
): BagArray {
  function rows(start: number, wanted: number): NdArray {
    const end = Math.min(wanted, count);
    return { dtype, shape: [end - start, dim], bytes: read(start, end) };
  }
  return {
    dtype,
    shape: [count, dim],
    rows,
    get bytes(): Uint8Array {
      return read(0, count);
    },
  };
}

/** The rows of an array that is no matrix are flattened. */
export function sourceOfMatrix(
  origin: Origin,
  array: BagArray,
  annotator?: Annotator,
): VectorSource & { count: number } {
  const { dtype, shape } = array;
  const rowAxes = isMatrix(array) ? shape.slice(0, -1) : shape.slice(0, 1);
  const [count, dim] = [elementCount(rowAxes), elementCount(shape.slice(rowAxes.length))];

  async function* pieces(rows: number): AsyncGenerator<NdArray> {
    const axis = rowAxes.findIndex((length) => length !== 1);
    if (shape.length === 1) yield array;
    else if (axis <= 0 || !(array instanceof StoredArray)) yield* piecesOf(array, rows);
    else for (let start = 0; start < count; start += rows) yield array.rows(start, start + rows, axis);
  }

  async function* blocks(reading: Reading): AsyncGenerator<AnnotatedBlock> {
    const annotate = annotator?.(reading);
    let start = 0;
    for await (const piece of pieces(rowsPerBlock(dtype, dim))) {
      const rows = elementCount(piece.shape) / dim;
      yield { vectors: { dtype, shape: [rows, dim], bytes: piece.bytes }, ...annotate?.(start, start + rows) };
      start += rows;
    }
  }

  return { ...origin, dim, dtype, count, hasIds: false, blocks };
}
