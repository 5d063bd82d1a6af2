import type { BadItems } from '../../base/bad-items.ts';
import { checkpoint } from '../../base/context.ts';
import { BoxwoodError, toBoxwoodError, type ErrorCode, type Place } from '../../base/errors.ts';
import { formatBytes, formatCount } from '../../base/wording.ts';
import { recordsAddon, type ParsedColumn } from '../../native/records.ts';
import { inflateFile } from './inflate-file.ts';
import { RECORD_HEADER_BYTES } from './tfrecord.ts';

const MAX_RECORD_BYTES = 1 << 30;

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
  let [heldBytes, needed, offset, row] = [0, RECORD_HEADER_BYTES, 0, 0];
  const giveUp = (code: ErrorCode, cause: string): void => {
    reading.bad.report(new BoxwoodError(code, `${cause}; nothing from here on can be read`, { path, offset, row }));
    reading.onEnd?.(path, undefined);
  };

  try {
    for await (const { parts, fileBytes, error } of inflateFile(path)) {
      await checkpoint(reading);
      reading.onFileBytes?.(fileBytes);
      for (const part of parts) {
        held.push(part);
        heldBytes += part.length;
        if (heldBytes < needed) continue;
        const bytes = held.length === 1 ? part : Buffer.concat(held);
        const framed = recordsAddon().frame(bytes);
        if (framed.consumed > 0) yield parseChunk(bytes, framed, { path, offset, row }, reading.bad);
        [offset, row, needed] = [offset + framed.consumed, row + framed.spans.length / 2, framed.needed];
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
      if (error) return giveUp(error.code, error.reason);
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
