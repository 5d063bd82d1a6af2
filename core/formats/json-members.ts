import { BoxwoodError } from '../base/errors.ts';
import {
  BACKSLASH,
  CLOSE_LIST,
  CLOSE_OBJECT,
  COLON,
  COMMA,
  OPEN_LIST,
  OPEN_OBJECT,
  QUOTE,
  SPACE,
} from './json-scanner.ts';
import { parsePythonJson, type PyValue } from './python-json.ts';

const ZERO = 0x30;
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
    const spans = findMembers(bytes);
    if (!spans) {
      parsePythonJson(bytes.toString()); // For its errors, which name the line.
      throw new BoxwoodError('corrupt', 'this must be a JSON object');
    }
    [this.#bytes, this.#spans, this.count] = [bytes, spans, spans.length / STRIDE];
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

  /** The value if it is written in digits alone, and otherwise NaN. */
  wholeNumberAt(index: number): number {
    const end = this.#spans[index * STRIDE + 3];
    let value = 0;
    for (let position = this.#spans[index * STRIDE + 2]; position < end; position++) {
      const digit = this.#bytes[position] - ZERO;
      if (digit < 0 || digit > 9) return NaN;
      value = value * 10 + digit;
    }
    return value;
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

  hasSameValues(first: number, second: number): boolean {
    return this.#sameSpan(first * STRIDE + 2, this, second * STRIDE + 2);
  }

  quotedNameBytes(index: number): number {
    return this.#spans[index * STRIDE + 1] - this.#spans[index * STRIDE];
  }

  /** Copies a name as JSON, quotes and all. Returns where it ends in `target`. */
  copyQuotedName(index: number, target: Uint8Array, offset: number): number {
    const end = this.#spans[index * STRIDE + 1];
    for (let position = this.#spans[index * STRIDE]; position < end; position++)
      target[offset++] = this.#bytes[position];
    return offset;
  }

  #sameSpan(slot: number, other: JsonMembers, otherSlot: number): boolean {
    const [start, otherStart] = [this.#spans[slot], other.#spans[otherSlot]];
    let length = this.#spans[slot + 1] - start;
    if (length !== other.#spans[otherSlot + 1] - otherStart) return false;
    while (length-- > 0) if (this.#bytes[start + length] !== other.#bytes[otherStart + length]) return false;
    return true;
  }
}

/** Undefined if the text is not an object. */
function findMembers(bytes: Buffer): Uint32Array | undefined {
  // The shortest member has five bytes. Pages that are never written cost nothing.
  const spans = new Uint32Array(Math.ceil(bytes.length / 5) * STRIDE);
  let used = 0;
  let position = skipSpace(bytes, bytes[0] === 0xef ? 3 : 0);
  if (bytes[position] !== OPEN_OBJECT) return undefined;
  if (bytes[skipSpace(bytes, position + 1)] === CLOSE_OBJECT) position = skipSpace(bytes, position + 1);
  else {
    do {
      spans[used++] = position = skipSpace(bytes, position + 1);
      if (bytes[position] !== QUOTE) return undefined;
      spans[used++] = position = endOfString(bytes, position);
      position = skipSpace(bytes, position);
      if (bytes[position] !== COLON) return undefined;
      const start = (spans[used++] = skipSpace(bytes, position + 1));
      spans[used++] = position = endOfValue(bytes, start);
      if (position === start) return undefined;
      position = skipSpace(bytes, position);
    } while (bytes[position] === COMMA);
  }
  const isComplete = bytes[position] === CLOSE_OBJECT && skipSpace(bytes, position + 1) === bytes.length;
  return isComplete ? spans.subarray(0, used) : undefined;
}

function skipSpace(bytes: Buffer, position: number): number {
  while (position < bytes.length && bytes[position] <= SPACE) position++;
  return position;
}

function endOfString(bytes: Buffer, position: number): number {
  for (position++; position < bytes.length; position++) {
    const byte = bytes[position];
    if (byte === QUOTE) break;
    if (byte === BACKSLASH) position++;
  }
  return position + 1;
}

function endOfValue(bytes: Buffer, position: number): number {
  for (let depth = 0; position < bytes.length; position++) {
    const byte = bytes[position];
    if (byte === QUOTE) position = endOfString(bytes, position) - 1;
    else if (byte === OPEN_LIST || byte === OPEN_OBJECT) depth++;
    else if (
      byte === CLOSE_LIST || byte === CLOSE_OBJECT ? depth-- === 0 : depth === 0 && (byte === COMMA || byte <= SPACE)
    )
      break;
  }
  return position;
}
