import { isUtf8 } from 'node:buffer';
import { checkpoint, type Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { textAddon } from '../../native/text.ts';
import type { ByteSource } from '../bytes/byte-source.ts';
import type { FileSource } from '../bytes/file-source.ts';
import { countNewlines } from '../bytes/lines.ts';
import { decodeText } from '../text/decode.ts';
import { KeyTable, packKeys, type PackedKeys } from '../text/key-table.ts';
import { MAX_WHOLE_TEXT_BYTES } from '../text/text-input.ts';
import { parsePythonJson, stringifyPythonJson, type PyValue } from './python-json.ts';

/** What `strings` gives in place of a list's length. */
export const ONE_STRING = -1;
export const OTHER_VALUE = -2;

const PIECE_BYTES = 1 << 20;
const OPENING_BRACE = 0x7b;
/** Numbers kept for each member: where its name and its value start and end. */
const STRIDE = 4;
const ZERO = 0x30;

/**
 * The members of one large JSON object, in file order. Names and values stay bytes until they are asked for, since
 * making millions of strings takes many times as long as finding them.
 */
export class JsonMembers {
  readonly count: number;
  readonly #bytes: Buffer;
  readonly #spans: Uint32Array;
  #positions: KeyTable | undefined;

  constructor(bytes: Buffer, spans = findMembers(bytes)) {
    if (!spans && bytes.length <= MAX_WHOLE_TEXT_BYTES) {
      // It is in UTF-16 or the like, or else broken. The parser's errors name the line.
      bytes = Buffer.from(stringifyPythonJson(parsePythonJson(decodeText(bytes))));
      spans = findMembers(bytes);
    }
    if (!spans) throw new BoxwoodError('corrupt', 'this must be a JSON object');
    this.#bytes = bytes;
    this.#spans = spans;
    this.count = spans.length / STRIDE;
  }

  nameAt(index: number): string {
    const text = this.#bytes.toString('utf8', this.#spans[index * STRIDE], this.#spans[index * STRIDE + 1]);
    return text.includes('\\') ? (parsePythonJson(text) as string) : text.slice(1, -1);
  }

  valueAt(index: number): PyValue {
    return parsePythonJson(
      this.#bytes.toString('utf8', this.#spans[index * STRIDE + 2], this.#spans[index * STRIDE + 3]),
    );
  }

  /** Every value. One that is not written in digits alone, or is too large, becomes 2^32 - 1. With `isStrict`, so does `07`. */
  wholeNumbers(isStrict = false): Uint32Array {
    const numbers = new Uint32Array(this.count);
    textAddon().readWholeNumbers(this.#bytes, this.#spans, numbers);
    for (let index = 0; isStrict && index < this.count; index++) {
      const start = this.#spans[index * STRIDE + 2];
      if (this.#bytes[start] === ZERO && this.#spans[index * STRIDE + 3] > start + 1) numbers[index] = -1;
    }
    return numbers;
  }

  names(): PackedKeys {
    const names = isUtf8(this.#bytes) ? textAddon().readNames(this.#bytes, this.#spans) : undefined;
    return names ?? packKeys(Array.from({ length: this.count }, (_, index) => this.nameAt(index)));
  }

  /**
   * The values that are a string or a list of strings. `counts` has each list's length, or `ONE_STRING`, or else
   * `OTHER_VALUE`, which only `valueAt` can judge.
   */
  strings(): { keys: PackedKeys; counts: Int32Array } {
    const counts = new Int32Array(this.count).fill(OTHER_VALUE);
    const keys = isUtf8(this.#bytes) ? textAddon().readStrings(this.#bytes, this.#spans, counts) : packKeys([]);
    return { keys, counts };
  }

  /** -1 if there is none. */
  indexOf(name: string): number {
    if (!this.#positions) {
      const names = this.names();
      (this.#positions = new KeyTable()).pushAll(names);
    }
    return this.#positions.indexOf(name);
  }

  /** Where this object has the name that `other` has at `index`. Quick where the two list their names in one order. */
  indexOfNameIn(other: JsonMembers, index: number): number {
    const isAligned = index < this.count && this.#sameSpan(index * STRIDE, other, index * STRIDE);
    return isAligned ? index : this.indexOf(other.nameAt(index));
  }

  /**
   * JSON lists of names, one to a line, without the first `[` and the last `]`. Item `i` is member `rows[i]` of the
   * first object whose end lies above `i`. List `n` holds the items `order[starts[n]]` up to `order[ends[n]]`. No list
   * is empty, and no item is in two.
   */
  static joinNames(
    objects: JsonMembers[],
    objectEnds: number[],
    rows: Uint32Array,
    { order, starts, ends }: Record<'order' | 'starts' | 'ends', Uint32Array>,
  ): Buffer {
    const parts = objects.map((object): [Buffer, Uint32Array] => [object.#bytes, object.#spans]);
    const joined = textAddon().joinNames(parts, Uint32Array.from(objectEnds), rows, order, starts, ends);
    if (!joined) throw new BoxwoodError('bad-key', 'an id is 64 KiB or longer');
    return joined.subarray(0, -'],\n['.length);
  }

  #sameSpan(slot: number, other: JsonMembers, otherSlot: number): boolean {
    const start = this.#spans[slot];
    const otherStart = other.#spans[otherSlot];
    let length = this.#spans[slot + 1] - start;
    if (length !== other.#spans[otherSlot + 1] - otherStart) return false;
    while (length-- > 0) if (this.#bytes[start + length] !== other.#bytes[otherStart + length]) return false;
    return true;
  }
}

/** The members of an object of any size, some thousands at a time. A piece is valid only until the next. */
export async function* readMemberPieces(
  file: FileSource,
  context: Pick<Context, 'signal'>,
  pieceBytes = PIECE_BYTES,
): AsyncGenerator<JsonMembers> {
  const reach = new Uint32Array(2);
  let buffer = Buffer.allocUnsafeSlow(Math.min(pieceBytes, file.size));
  let spans = spansFor(buffer);
  for (let start = 0; ;) {
    await checkpoint(context);
    const length = Math.min(buffer.length, file.size - start);
    const bytes = file.read(start, length, buffer.subarray(0, length));
    // A later piece starts just before a name, and is read as an object of its own.
    if (start > 0) bytes[0] = OPENING_BRACE;
    const isLast = start + length === file.size;
    const isWide = start === 0 && isWideText(bytes);
    const isObject = !isWide && textAddon().findMembers(bytes, spans, reach);
    const [count, stop] = reach;
    if (isObject && isLast) return yield new JsonMembers(bytes, spans.subarray(0, count * STRIDE));
    if (isWide || isLast || stop < length) {
      // The whole reader knows other encodings, and tells broken JSON from JSON that is no object.
      if (start === 0 && (isLast || count === 0)) return yield new JsonMembers(file.read(0, file.size));
      parsePythonJson(bytes.toString().replace(/^\ufeff/, ''), await lineAt(file, start > 0 ? start + 1 : 0, context));
      throw new BoxwoodError('corrupt', 'this must be a JSON object');
    }
    if (count > 1) {
      // The last member may be cut short, so the next piece starts with it.
      const next = spans[(count - 1) * STRIDE] - 1;
      yield new JsonMembers(bytes.subarray(0, next), spans.subarray(0, (count - 1) * STRIDE));
      start += next;
    } else if (length < MAX_WHOLE_TEXT_BYTES) {
      buffer = Buffer.allocUnsafeSlow(Math.min(2 * length, MAX_WHOLE_TEXT_BYTES));
      spans = spansFor(buffer);
    } else {
      const place = { line: await lineAt(file, start + 1, context) };
      throw new BoxwoodError('limit-exceeded', `a member is larger than ${MAX_WHOLE_TEXT_BYTES >> 20} MiB`, place);
    }
  }
}

async function lineAt(file: ByteSource, offset: number, context: Pick<Context, 'signal'>): Promise<number> {
  let line = 1;
  for (let start = 0; start < offset; start += PIECE_BYTES) {
    line += countNewlines(file.read(start, Math.min(PIECE_BYTES, offset - start)));
    await checkpoint(context);
  }
  return line;
}

/** UTF-16 or UTF-32. */
function isWideText(bytes: Buffer): boolean {
  return bytes.subarray(0, 4).includes(0);
}

/** The shortest member has five bytes. Pages that are never written cost nothing. */
function spansFor(bytes: Buffer): Uint32Array {
  return new Uint32Array(Math.ceil(bytes.length / 5) * STRIDE);
}

/** Undefined if the text is not an object in UTF-8. */
function findMembers(bytes: Buffer): Uint32Array | undefined {
  if (isWideText(bytes)) return undefined;
  const [spans, reach] = [spansFor(bytes), new Uint32Array(2)];
  return textAddon().findMembers(bytes, spans, reach) ? spans.subarray(0, reach[0] * STRIDE) : undefined;
}
