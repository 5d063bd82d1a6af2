// An exact FAISS index is a few headers, the rows as they are, and the ids. So Boxwood streams one out and maps one in,
// where libfaiss would hold it all in memory. The bytes are those that libfaiss writes:
//
//   [IxM2 or IxMp header]  IxFI or IxF2 header, u64 values            rows  [u64 count, int64 ids]
//                          IxSQ header, quantiser, u64 bytes
import { closeSync, openSync, writeFileSync, writeSync } from 'node:fs';
import { BoxwoodError } from '../../base/errors.ts';
import { byteLengthOf, type FloatType } from '../arrays/ndarray.ts';
import { asBuffer, requireRange, type ByteSource } from '../bytes/byte-source.ts';
import { encodeFaissHeader, HEADER_BYTES, readFaissHeader } from './faiss-file.ts';
import type { BackendMetric } from './metric.ts';

const ID_MAPS: Record<string, string | undefined> = { IxMp: 'IDMap', IxM2: 'IDMap2' };
const FLAT_TAGS = { ip: 'IxFI', l2: 'IxF2' };
const QUANTISER_FP16 = 4;

export interface ExactShape {
  dtype: FloatType;
  dim: number;
  metric: BackendMetric;
}

export interface ExactLayout extends ExactShape {
  factory: string;
  count: number;
  rowsOffset: number;
  /** Absent where rows are their own ids. */
  idsOffset?: number;
}

export function exactFactory(dtype: FloatType, idMap?: string): string {
  return (idMap ? `${idMap},` : '') + (dtype === 'float16' ? 'SQfp16' : 'Flat');
}

function uint64s(...values: number[]): Buffer {
  return asBuffer(BigUint64Array.from(values, BigInt));
}

/** What lies between the inner header and the rows. */
function rowsPreamble({ dtype, dim }: ExactShape, count: number): Buffer {
  if (dtype === 'float32') return uint64s(count * dim);
  // Type, range statistic and its argument; then dimension, code size, no trained values, and the length of the codes.
  return Buffer.concat([asBuffer(Int32Array.of(QUANTISER_FP16, 0, 0)), uint64s(dim, dim * 2, 0, count * dim * 2)]);
}

/** Undefined for an index of any other type. Every size is checked against the file. */
export function readExactLayout(file: ByteSource): ExactLayout | undefined {
  const outer = readFaissHeader(file);
  if (outer.metric === 'other') return undefined;
  const idMap = ID_MAPS[outer.tag];
  const { tag, dim, count, metric } = idMap ? readFaissHeader(file, HEADER_BYTES) : outer;
  const offset = (idMap ? 2 : 1) * HEADER_BYTES;
  const isHalves = tag === 'IxSQ' && file.read(offset, 4).readInt32LE() === QUANTISER_FP16;
  if (metric === 'other' || (!isHalves && !Object.values(FLAT_TAGS).includes(tag))) return undefined;

  const shape: ExactShape = { dtype: isHalves ? 'float16' : 'float32', dim, metric };
  const preamble = rowsPreamble(shape, count);
  const rowsOffset = offset + preamble.length;
  const rowsEnd = rowsOffset + byteLengthOf(shape.dtype, [count, dim]);
  const holds = (at: number, expected: Buffer): boolean => file.read(at, expected.length).equals(expected);
  const sizes = preamble.subarray(isHalves ? 12 : 0);
  const agrees = outer.dim === dim && outer.count === count && holds(rowsOffset - sizes.length, sizes);
  if (agrees) requireRange(file.size, rowsEnd, idMap ? 8 + count * 8 : 0);
  if (!agrees || (idMap && !holds(rowsEnd, uint64s(count)))) {
    throw new BoxwoodError('corrupt', 'the index is damaged: its headers disagree about its size');
  }
  const idsOffset = idMap ? rowsEnd + 8 : undefined;
  return { ...shape, factory: exactFactory(shape.dtype, idMap), count, rowsOffset, idsOffset };
}

/** Writes an `IDMap2` index row by row. Call `finish`, and `close` in any case. */
export class ExactWriter {
  readonly #descriptor: number;
  readonly #shape: ExactShape;
  #started = false;

  constructor(path: string, shape: ExactShape) {
    this.#shape = shape;
    this.#descriptor = openSync(path, 'w');
  }

  /** Rows of the shape's type. */
  append(rows: NodeJS.ArrayBufferView): void {
    // The headers hold the count, so these only keep their place.
    if (!this.#started) writeFileSync(this.#descriptor, this.#headers(0));
    this.#started = true;
    writeFileSync(this.#descriptor, rows);
  }

  /** An id for each row, in as many pieces as suits the caller. */
  finish(count: number, ids: Iterable<BigInt64Array>): void {
    this.append(uint64s(count));
    for (const piece of ids) this.append(piece);
    const headers = this.#headers(count);
    writeSync(this.#descriptor, headers, 0, headers.length, 0);
  }

  close(): void {
    closeSync(this.#descriptor);
  }

  #headers(count: number): Buffer {
    const { dtype, dim, metric } = this.#shape;
    const tags = ['IxM2', dtype === 'float16' ? 'IxSQ' : FLAT_TAGS[metric]];
    const headers = tags.map((tag) => encodeFaissHeader(tag, dim, count, metric));
    return Buffer.concat([...headers, rowsPreamble(this.#shape, count)]);
  }
}
