// JSON Lines, cut into the same batches of unparsed items as the lists of a JSON document. Objects may also be spread
// over several lines each, as `jq` prints them.
import { BoxwoodError } from '../../base/errors.ts';
import type { PassedOverList } from '../../base/passed-over.ts';
import { countNewlines, readTextChunks } from '../text/text-input.ts';
import type { JsonBatch } from './json-outline.ts';
import { MAX_JSON_PART_BYTES, NEWLINE, SPACE } from './json-scanner.ts';

const BATCH_BYTES = 256 << 10;
/** The first line opens an object and a later one goes on with it. */
const SPREAD_OBJECT = /^\s*\{([^\n]*[,[{:])?[ \t\r]*\n\s*[^\s{]/;
/**
 * Inside one object, `}` is never followed by `{`, except in a string, and a string holds no line break. So this needs no
 * count of brackets, and a broken object spoils only itself.
 */
const SPREAD_END = /\}(?=[ \t\r]*\n\s*\{)|(?<=\n)\}(?=[ \t]+\{)/g;

/** Whether a file that starts like this has an object on each line, and more than one line. */
export function startsLikeJsonLines(head: string): boolean {
  const [, first] = /^\s*(\{[^\r\n]*)[\r\n]\s*\{/.exec(head) ?? [];
  return first !== undefined && !/[[,]$/.test(first.trimEnd());
}

/** Empty lines count towards the item below them. */
export async function* readJsonLineBatches(
  path: string,
  warn?: (message: string) => void,
  passedOver?: PassedOverList,
): AsyncGenerator<JsonBatch> {
  let pending: Buffer = Buffer.alloc(0);
  const waiting: Buffer[] = [];
  let line = 1;
  let endsInReturn: boolean | undefined;
  let isSpread: boolean | undefined;
  const endFrom = (bytes: Buffer, from: number): number =>
    isSpread ? spreadEnd(bytes, from) : bytes.indexOf(NEWLINE, from);
  function join(): void {
    pending = Buffer.concat([pending, ...waiting.splice(0)]);
    // A byte must stand between two items, and `json.dump` in a loop writes none.
    if (isSpread) pending = replaced(pending, '\n}{', '\n} {');
  }
  function* take(length: number): Generator<JsonBatch> {
    const bytes = Buffer.from(pending.subarray(0, length));
    const batch = { path, line, bytes, ends: isSpread ? spreadEnds(bytes) : lineEnds(bytes) };
    pending = pending.subarray(length);
    if (passedOver) {
      // A spread object's batch starts in the line on which the one before it ended.
      const from = isSpread && line > 1 ? 1 : 0;
      for (const blank of blankLines(bytes)) if (blank >= from) passedOver.add('blank', { path, line: line + blank });
    }
    line += countNewlines(bytes);
    if (batch.ends.length > 0) yield batch;
  }
  for await (const read of readTextChunks(path, warn)) {
    endsInReturn ??= !read.includes(NEWLINE) && /\}[ \t]*\r\s*\{/.test(read.toString());
    const chunk = endsInReturn ? replaced(read, '\r', '\n') : read;
    isSpread ??= SPREAD_OBJECT.test(chunk.toString('latin1'));
    // The chunks of a long item wait, since joining each would take quadratic time.
    waiting.push(chunk);
    if (chunk.includes(isSpread ? '}' : '\n')) {
      join();
      for (let cut; (cut = endFrom(pending, BATCH_BYTES)) >= 0;) yield* take(cut + 1);
    }
    if (waiting.reduce((bytes, { length }) => bytes + length, pending.length) > MAX_JSON_PART_BYTES) {
      const place = { path, line: line + countNewlines(pending.subarray(0, BATCH_BYTES)) };
      const reason = `the ${isSpread ? 'object' : 'line'} is longer than ${MAX_JSON_PART_BYTES >> 20} MiB`;
      throw new BoxwoodError('limit-exceeded', reason, place);
    }
  }
  join();
  yield* take(pending.length);
}

function replaced(bytes: Buffer, from: string, to: string): Buffer {
  return bytes.includes(from) ? Buffer.from(bytes.toString('latin1').replaceAll(from, to), 'latin1') : bytes;
}

/** Counted from 0. */
function* blankLines(bytes: Buffer): Generator<number> {
  for (let start = 0, line = 0; start < bytes.length; line++) {
    const found = bytes.indexOf(NEWLINE, start);
    const end = found < 0 ? bytes.length : found;
    while (start < end && bytes[start] <= SPACE) start++;
    if (start === end) yield line;
    start = end + 1;
  }
}

function lineEnds(bytes: Buffer): Uint32Array {
  const ends: number[] = [];
  for (let position = 0; position < bytes.length; position++) {
    if (bytes[position] <= SPACE) continue;
    const end = bytes.indexOf(NEWLINE, position);
    ends.push((position = end < 0 ? bytes.length : end));
  }
  return Uint32Array.from(ends);
}

/** The byte after the first object that ends at `from` or later, or -1. */
function spreadEnd(bytes: Buffer, from: number): number {
  const found = bytes.toString('latin1', from).search(SPREAD_END);
  return found < 0 ? -1 : from + found + 1;
}

function spreadEnds(bytes: Buffer): Uint32Array {
  const text = bytes.toString('latin1').trimEnd();
  const ends = Array.from(text.matchAll(SPREAD_END), ({ index }) => index + 1);
  return Uint32Array.from(text === '' ? [] : [...ends, text.length]);
}
