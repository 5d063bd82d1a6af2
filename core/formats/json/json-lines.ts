// JSON Lines, cut into the same batches of unparsed items as the lists of a JSON document. Objects may also be spread
// over several lines each, as `jq` prints them.
import { BoxwoodError, toBoxwoodError } from '../../base/errors.ts';
import type { PassedOverList } from '../../base/passed-over.ts';
import { countNewlines, NEWLINE } from '../bytes/lines.ts';
import { readLineBlocks, type TextReading } from '../text/text-input.ts';
import type { JsonBatch } from './json-outline.ts';
import { MAX_JSON_PART_BYTES, SPACE } from './json-scanner.ts';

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
  { passedOver, ...reading }: TextReading & { passedOver?: PassedOverList } = {},
): AsyncGenerator<JsonBatch> {
  let pending: Buffer = Buffer.alloc(0);
  let line = 1;
  let isSpread: boolean | undefined;
  const endFrom = (bytes: Buffer, from: number): number =>
    isSpread ? spreadEnd(bytes, from) : bytes.indexOf(NEWLINE, from);
  function* take(length: number): Generator<JsonBatch> {
    const bytes = Buffer.from(pending.subarray(0, length));
    const firstLine = line;
    pending = pending.subarray(length);
    // A spread object's batch starts in the line on which the one before it ended.
    const firstOwn = isSpread && line > 1 ? line + 1 : line;
    const lineEnds: number[] = [];
    for (let start = 0; start < bytes.length; start++) {
      const found = bytes.indexOf(NEWLINE, start);
      const end = found < 0 ? bytes.length : found;
      while (start < end && bytes[start] <= SPACE) start++;
      if (start < end) lineEnds.push(end);
      else if (line >= firstOwn) passedOver?.add('blank', { path, line });
      if (found >= 0) line++;
      start = end;
    }
    const ends = isSpread ? spreadEnds(bytes) : Uint32Array.from(lineEnds);
    if (ends.length > 0) yield { path, line: firstLine, bytes, ends };
  }
  try {
    for await (const block of readLineBlocks(path, reading)) {
      isSpread ??= SPREAD_OBJECT.test(block.toString('latin1'));
      pending = Buffer.concat([pending, block]);
      // A byte must stand between two items, and `json.dump` in a loop writes none.
      if (isSpread && pending.includes('\n}{')) {
        pending = Buffer.from(pending.toString('latin1').replaceAll('\n}{', '\n} {'), 'latin1');
      }
      if (!isSpread || block.includes('}')) {
        for (let cut; (cut = endFrom(pending, BATCH_BYTES)) >= 0;) yield* take(cut + 1);
      }
      if (pending.length > MAX_JSON_PART_BYTES) {
        throw new BoxwoodError('limit-exceeded', `the object is longer than ${MAX_JSON_PART_BYTES >> 20} MiB`);
      }
    }
  } catch (thrown) {
    const error = toBoxwoodError(thrown, { path });
    if (error.code !== 'limit-exceeded') throw error;
    throw toBoxwoodError(error, { line: line + countNewlines(pending.subarray(0, BATCH_BYTES)) });
  }
  yield* take(pending.length);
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
