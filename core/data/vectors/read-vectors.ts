// Turns sources into blocks that are fit to index: one type, finite values, and a distinct id for each row.
import { checkpoint } from '../../base/context.ts';
import { BoxwoodError, toBoxwoodError, type ErrorCode, type Place } from '../../base/errors.ts';
import { formatPassedOver, PassedOverList } from '../../base/passed-over.ts';
import { counted, formatCount } from '../../base/wording.ts';
import { nonFiniteRows } from '../../compute/vectors/maths.ts';
import { toNumbers } from '../../formats/arrays/array-values.ts';
import { ndarray, sliceRows, type FloatType, type NdArray } from '../../formats/arrays/ndarray.ts';
import { numberedIds, type Ids } from '../../storage/ids.ts';
import { SeenIds } from '../../storage/seen-ids.ts';
import { warnOfEach } from './dropped.ts';
import { readIdsFile } from './ids-file.ts';
import { totalCount } from './sources/formats.ts';
import type { AnnotatedBlock, Reading, VectorSource } from './sources/source.ts';
import { asType, underflowedRows } from './underflow.ts';

export interface ReadOptions extends Reading {
  dtype: FloatType;
  /** A file with an id for each vector, in place of the sources' own. */
  idsFile?: string;
  /** For queries, whose ids mean nothing. */
  allowDuplicates?: boolean;
  /** For vectors that join others: the ids that are taken, and the next row number. */
  after?: { seen: Pick<SeenIds, 'add'>; count: number };
  /** Catching up with a store passes over every id that it had before, and a list of millions fills the memory. */
  mostRepeatsListed?: number;
  /** Told at the end how many rows there were, skipped ones included. */
  onEnd?: (rows: number) => void;
}

export type CheckedBlock = AnnotatedBlock & { ids: Ids };

/**
 * Vectors without ids are numbered from 0 across all sources. A skipped row keeps its number, so an id is always the
 * row's place in the input. No block is empty.
 */
export async function* readVectors(
  sources: readonly VectorSource[],
  options: ReadOptions,
): AsyncGenerator<CheckedBlock> {
  const { dtype, idsFile, after, bad, context, mostRepeatsListed = 100_000 } = options;
  const given = idsFile === undefined ? undefined : await readIdsFile(idsFile, context.encoding);
  const requireIdsFor = (count: number | undefined): void => {
    if (!given || count === undefined || given.length === count) return;
    const reason = `it has ${counted(given.length, 'id')} for ${counted(count, 'vector')}`;
    throw new BoxwoodError('shape-mismatch', reason, { path: idsFile });
  };
  requireIdsFor(totalCount(sources));
  const mayRepeat = given !== undefined || after !== undefined || sources.some(({ hasIds }) => hasIds);
  const own = new SeenIds();
  const seen = mayRepeat && !options.allowDuplicates ? (after?.seen ?? own) : undefined;
  const firstNumber = after?.count ?? 0;
  let [position, repeats] = [0, 0];
  const passedOver = options.passedOver ?? new PassedOverList();
  warnOfEach(sources, ({ notice }) => notice, context);

  for (const source of sources) {
    const sourceStart = position;
    try {
      for await (const block of source.blocks({ ...options, passedOver })) {
        await checkpoint(context);
        const first = position;
        position += block.vectors.shape[0];
        if (given && position > given.length) continue; // Only counting now, for the error below.
        const ids = given?.slice(first, position) ?? block.ids ?? numberedIds(firstNumber + first, position - first);
        const vectors = asType(block.vectors, dtype);
        const dropped = new Set(block.gaps);
        const drop = (row: number, code: ErrorCode, reason: string, place?: Place): void => {
          const key = given || block.ids ? String(ids[row]) : undefined;
          bad.report(
            new BoxwoodError(code, reason, { path: source.path, key, row: first - sourceStart + row, ...place }),
          );
          dropped.add(row);
        };
        for (const { row, column } of nonFiniteRows(vectors)) {
          drop(row, 'non-finite', whyNotFinite(block.vectors, row, column, dtype));
        }
        for (const { row, reason } of underflowedRows(block.vectors, vectors)) drop(row, 'bad-value', reason);
        for (let row = 0; seen && row < ids.length; row++) {
          if (dropped.has(row) || seen.add(String(ids[row]))) continue;
          if (++repeats > mostRepeatsListed) dropped.add(row);
          else drop(row, 'duplicate-key', 'this id occurs twice', given && { path: idsFile, row: first + row });
        }
        const checked = { ...block, vectors, ids };
        if (dropped.size < ids.length) yield dropped.size > 0 ? without(dropped, checked) : checked;
      }
    } catch (error) {
      throw toBoxwoodError(error, { path: source.path });
    }
  }
  own.close();
  requireIdsFor(position);
  if (repeats > mostRepeatsListed)
    context.warn(
      `Left out ${counted(repeats, 'repeated id')}; only the first ${formatCount(mostRepeatsListed)} are listed`,
    );
  options.onEnd?.(position);
  // A caller without a summary of its own still tells of lines that may have been rows.
  const unusual = formatPassedOver(passedOver.entries.filter(({ cause }) => cause !== 'header'));
  if (unusual && !options.passedOver) context.warn(`Passed over ${unusual}`);
}

function whyNotFinite(original: NdArray, row: number, column: number, dtype: FloatType): string {
  const value = toNumbers(sliceRows(original, row, row + 1))[column];
  return `column ${column} is ${value}${Number.isFinite(value) ? `, which overflows ${dtype}` : ''}`;
}

export function without(dropped: Pick<Set<number>, 'has'>, { vectors, ids, metadata }: CheckedBlock): CheckedBlock {
  const kept = Array.from(ids.keys()).filter((row) => !dropped.has(row));
  const bytes = Buffer.concat(kept.map((row) => sliceRows(vectors, row, row + 1).bytes));
  return {
    vectors: ndarray(vectors.dtype, [kept.length, vectors.shape[1]], bytes),
    ids: Array.isArray(ids) ? kept.map((row) => ids[row]) : BigInt64Array.from(kept, (row) => ids[row]),
    metadata: metadata && kept.map((row) => metadata[row]),
  };
}
