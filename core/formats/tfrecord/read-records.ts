import { createReadStream } from 'node:fs';
import type { BadItems } from '../../base/bad-items.ts';
import { checkpoint } from '../../base/context.ts';
import { BoxwoodError, toBoxwoodError, type ErrorCode, type Place } from '../../base/errors.ts';
import { formatBytes, formatCount } from '../../base/wording.ts';
import { recordsAddon, type ParsedColumn } from '../../native/records.ts';
import { readHead } from '../bytes/file-source.ts';
import { CHUNK_BYTES, gunzipped } from '../bytes/gzip.ts';
import { compressionOf, RECORD_HEADER_BYTES } from './tfrecord.ts';

const MAX_RECORD_BYTES = 1 << 30;
/** Damage costs the records of its piece, so these are small. */
const COMPRESSED_PIECE_BYTES = 128 << 10;

/** Some consecutive records of one file, parsed. */
export interface Chunk {
  /** The columns' `spans` point into this. */
  bytes: Buffer;
  columns: ParsedColumn[];
  count: number;
  /** The rows that are sound. The others have been reported, and are in no column. */
  goodRows: number[];
  /** The columns of only these rows. */
  columnsOf(rows: number[]): ParsedColumn[];
  /** `row` counts the file's records from 0, and `offset` is in the inflated stream. */
  placeOf(row: number): Required<Pick<Place, 'path' | 'row' | 'offset'>>;
}

export interface TfRecordReading {
  bad: Pick<BadItems, 'report'>;
  signal: AbortSignal;
  /** Told of each stretch of the file that has been read. */
  onFileBytes?: (bytes: number) => void;
  /** Told how many records a file had, bad ones included; undefined if its end cannot be read. */
  onEnd?: (path: string, count: number | undefined) => void;
}

/** Streams one file with every checksum verified. A bad payload costs one record; a bad length, the rest of the file. */
export async function* readTfRecords(path: string, reading: TfRecordReading): AsyncGenerator<Chunk> {
  let held: Buffer[] = [];
  let heldBytes = 0;
  let needed = RECORD_HEADER_BYTES;
  let offset = 0;
  let row = 0;
  const giveUp = (code: ErrorCode, cause: string): void => {
    reading.bad.report(new BoxwoodError(code, `${cause}; nothing from here on can be read`, { path, offset, row }));
    reading.onEnd?.(path, undefined);
  };

  try {
    for await (const part of contentOf(path, reading)) {
      await checkpoint(reading);
      if (part instanceof BoxwoodError) return giveUp(part.code, part.reason);
      held.push(part);
      heldBytes += part.length;
      if (heldBytes < needed) continue;
      const bytes = held.length === 1 ? part : Buffer.concat(held);
      const framed = recordsAddon().frame(bytes);
      if (framed.consumed > 0) yield parseChunk(bytes, framed, { path, offset, row }, reading.bad);
      offset += framed.consumed;
      row += framed.spans.length / 2;
      needed = framed.needed;
      heldBytes = bytes.length - framed.consumed;
      held = heldBytes > 0 ? [bytes.subarray(framed.consumed)] : [];
      if (needed < 0) {
        return giveUp(
          'corrupt',
          `${offset === 0 ? 'not a TFRecord file, or ' : ''}a record's length fails its checksum`,
        );
      }
      if (needed > MAX_RECORD_BYTES) {
        return giveUp(
          'limit-exceeded',
          `a record claims ${formatBytes(needed)}; the limit is ${formatBytes(MAX_RECORD_BYTES)}`,
        );
      }
    }
  } catch (error) {
    throw toBoxwoodError(error, { path });
  }
  if (heldBytes > 0) {
    giveUp(
      'truncated',
      `truncated: the last record has ${formatCount(heldBytes)} of at least ${formatCount(needed)} bytes`,
    );
  } else reading.onEnd?.(path, row);
}

/** Inflated if need be. Where the compressed stream breaks, the last item says why. */
async function* contentOf(path: string, { onFileBytes }: TfRecordReading): AsyncGenerator<Buffer | BoxwoodError> {
  async function* pieces(start: number, highWaterMark: number): AsyncGenerator<Buffer> {
    for await (const piece of createReadStream(path, { start, highWaterMark }) as AsyncIterable<Buffer>) {
      if (start === 0) onFileBytes?.(piece.length);
      yield piece;
    }
  }
  const compression = compressionOf(readHead(path));
  if (compression === 'none') return yield* pieces(0, CHUNK_BYTES);
  try {
    const end = yield* gunzipped(pieces(0, COMPRESSED_PIECE_BYTES), compression);
    for await (const rest of pieces(end, CHUNK_BYTES)) {
      if (rest.some(Boolean)) throw new BoxwoodError('corrupt', `other data follows the ${compression} stream`);
    }
  } catch (error) {
    if (!(error instanceof BoxwoodError)) throw error;
    yield error;
  }
}

function parseChunk(
  bytes: Buffer,
  { spans, damaged }: { spans: Uint32Array; damaged: Uint32Array },
  first: ReturnType<Chunk['placeOf']>,
  bad: TfRecordReading['bad'],
): Chunk {
  const placeOf: Chunk['placeOf'] = (row) => ({
    path: first.path,
    row: first.row + row,
    offset: first.offset + spans[2 * row] - RECORD_HEADER_BYTES,
  });
  const problems = new Map(Array.from(damaged, (row) => [row, 'the record fails its checksum']));
  for (const row of damaged) spans[2 * row + 1] = spans[2 * row];
  const { columns, malformed } = recordsAddon().parse(bytes, spans);
  for (const { row, reason } of malformed) problems.set(row, `the record is no Example or SequenceExample: ${reason}`);
  const count = spans.length / 2;
  const goodRows: number[] = [];
  for (let row = 0; row < count; row++) {
    const problem = problems.get(row);
    if (problem) bad.report(new BoxwoodError('corrupt', problem, placeOf(row)));
    else goodRows.push(row);
  }
  const columnsOf = (rows: number[]): ParsedColumn[] =>
    recordsAddon().parse(bytes, Uint32Array.from(rows.flatMap((row) => [spans[2 * row], spans[2 * row + 1]]))).columns;
  return { bytes, columns, count, goodRows, columnsOf, placeOf };
}
