import { BoxwoodError } from '../../base/errors.ts';
import { textAddon } from '../../native/text.ts';
import { decodeText } from '../text/decode.ts';
import { MAX_WHOLE_TEXT_BYTES } from '../text/text-input.ts';
import { parsePythonJson, stringifyPythonJson, type PyValue } from './python-json.ts';

/** Numbers kept for each member: where its name and its value start and end. */
const STRIDE = 4;

/**
 * The members of one large JSON object, in file order. Names and values stay bytes until they are asked for, since
 * making millions of strings takes many times as long as finding them.
 */
export class JsonMembers {
  readonly count: number;
  readonly #bytes: Buffer;
  readonly #spans: Uint32Array;
  #positions: Map<string, number> | undefined;

  constructor(bytes: Buffer) {
    let spans = findMembers(bytes);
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

  /** Every value. One that is not written in digits alone, or is too large, becomes 2^32 - 1. */
  wholeNumbers(): Uint32Array {
    const numbers = new Uint32Array(this.count);
    textAddon().readWholeNumbers(this.#bytes, this.#spans, numbers);
    return numbers;
  }

  /** -1 if there is none. */
  indexOf(name: string): number {
    if (!this.#positions) {
      this.#positions = new Map();
      for (let index = 0; index < this.count; index++) this.#positions.set(this.nameAt(index), index);
    }
    return this.#positions.get(name) ?? -1;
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

/** Undefined if the text is not an object in UTF-8. */
function findMembers(bytes: Buffer): Uint32Array | undefined {
  if (bytes.subarray(0, 4).includes(0)) return undefined;
  // The shortest member has five bytes. Pages that are never written cost nothing.
  const spans = new Uint32Array(Math.ceil(bytes.length / 5) * STRIDE);
  const count = textAddon().findMembers(bytes, spans);
  return count < 0 ? undefined : spans.subarray(0, count * STRIDE);
}
