// JSON Lines, cut into the same batches of unparsed items as the lists of a JSON document.
import { BoxwoodError } from '../base/errors.ts';
import type { JsonBatch } from './json-outline.ts';
import { MAX_JSON_PART_BYTES, NEWLINE, SPACE } from './json-scanner.ts';
import { countNewlines, readTextChunks } from './text-input.ts';

const BATCH_BYTES = 256 << 10;

/** Whether a file that starts like this has an object on each line, and more than one line. */
export function startsLikeJsonLines(head: string): boolean {
  const [first = '', second = ''] = head.trimStart().split(/\s*[\r\n]\s*/, 2);
  return first.startsWith('{') && second.startsWith('{') && !/[[,]$/.test(first);
}

/** Empty lines count towards the item below them. */
export async function* readJsonLineBatches(path: string, warn?: (message: string) => void): AsyncGenerator<JsonBatch> {
  let pending: Buffer = Buffer.alloc(0);
  let line = 1;
  let endsInReturn: boolean | undefined;
  function* take(length: number): Generator<JsonBatch> {
    const bytes = Buffer.from(pending.subarray(0, length));
    const batch = { path, line, bytes, ends: itemEnds(bytes) };
    pending = pending.subarray(length);
    line += countNewlines(bytes);
    if (batch.ends.length > 0) yield batch;
  }
  for await (const chunk of readTextChunks(path, warn)) {
    endsInReturn ??= !chunk.includes(NEWLINE) && /\}\s*\r\s*\{/.test(chunk.toString());
    pending = Buffer.concat([pending, endsInReturn ? Buffer.from(chunk.toString().replaceAll('\r', '\n')) : chunk]);
    for (let cut; (cut = pending.indexOf(NEWLINE, BATCH_BYTES)) >= 0;) yield* take(cut + 1);
    if (pending.length > MAX_JSON_PART_BYTES) {
      const place = { path, line: line + countNewlines(pending) };
      throw new BoxwoodError('limit-exceeded', `the line is longer than ${MAX_JSON_PART_BYTES >> 20} MiB`, place);
    }
  }
  yield* take(pending.length);
}

function itemEnds(bytes: Buffer): Uint32Array {
  const ends: number[] = [];
  for (let position = 0; position < bytes.length; position++) {
    if (bytes[position] <= SPACE) continue;
    const end = bytes.indexOf(NEWLINE, position);
    ends.push((position = end < 0 ? bytes.length : end));
  }
  return Uint32Array.from(ends);
}
