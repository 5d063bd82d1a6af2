// A pickle's opcodes and their arguments, protocols 0 to 5.
import { BoxwoodError } from '../../base/errors.ts';
import { requireRange, type ByteSource } from '../bytes/byte-source.ts';
import { Span } from '../bytes/span.ts';
import { damaged } from './pickle-values.ts';

// prettier-ignore
export const OP = {
  MARK: 0x28, EMPTY_TUPLE: 0x29, STOP: 0x2e, POP: 0x30, POP_MARK: 0x31, DUP: 0x32, BINBYTES: 0x42, SHORT_BINBYTES: 0x43,
  FLOAT: 0x46, BINFLOAT: 0x47, INT: 0x49, BININT: 0x4a, BININT1: 0x4b, LONG: 0x4c, BININT2: 0x4d, NONE: 0x4e,
  BINPERSID: 0x51, REDUCE: 0x52, STRING: 0x53, BINSTRING: 0x54, SHORT_BINSTRING: 0x55, UNICODE: 0x56, BINUNICODE: 0x58,
  EMPTY_LIST: 0x5d, APPEND: 0x61, BUILD: 0x62, GLOBAL: 0x63, DICT: 0x64, APPENDS: 0x65, GET: 0x67, BINGET: 0x68,
  INST: 0x69, LONG_BINGET: 0x6a, LIST: 0x6c, PUT: 0x70, BINPUT: 0x71, LONG_BINPUT: 0x72, SETITEM: 0x73, TUPLE: 0x74,
  SETITEMS: 0x75, EMPTY_DICT: 0x7d, PROTO: 0x80, NEWOBJ: 0x81, TUPLE1: 0x85, TUPLE2: 0x86, TUPLE3: 0x87, NEWTRUE: 0x88,
  NEWFALSE: 0x89, LONG1: 0x8a, LONG4: 0x8b, SHORT_BINUNICODE: 0x8c, BINUNICODE8: 0x8d, BINBYTES8: 0x8e, EMPTY_SET: 0x8f,
  ADDITEMS: 0x90, FROZENSET: 0x91, STACK_GLOBAL: 0x93, MEMOIZE: 0x94, FRAME: 0x95, BYTEARRAY8: 0x96,
} as const;

/** What follows an opcode: an unsigned number of 1 to 8 bytes, which may count further bytes, or something else. */
const COUNTED = 16;
const LINE = 32;
const TWO_LINES = 33;
const SIGNED = 34;
const DOUBLE = 35;
const NOTHING = 36;
const ARGUMENTS = new Uint8Array(256);
for (const code of Object.values(OP)) ARGUMENTS[code] = NOTHING;
for (const [argument, ...codes] of [
  [1, OP.BININT1, OP.BINGET, OP.BINPUT, OP.PROTO],
  [2, OP.BININT2],
  [4, OP.LONG_BINGET, OP.LONG_BINPUT],
  [8, OP.FRAME],
  [COUNTED + 1, OP.SHORT_BINBYTES, OP.SHORT_BINSTRING, OP.SHORT_BINUNICODE, OP.LONG1],
  [COUNTED + 4, OP.BINBYTES, OP.BINSTRING, OP.BINUNICODE, OP.LONG4],
  [COUNTED + 8, OP.BINBYTES8, OP.BINUNICODE8, OP.BYTEARRAY8],
  [LINE, OP.FLOAT, OP.INT, OP.LONG, OP.STRING, OP.UNICODE, OP.GET, OP.PUT],
  [TWO_LINES, OP.GLOBAL, OP.INST],
  [SIGNED, OP.BININT],
  [DOUBLE, OP.BINFLOAT],
]) {
  for (const code of codes) ARGUMENTS[code] = argument;
}

const FIRST_WINDOW_BYTES = 4 << 10;
const WINDOW_BYTES = 1 << 20;
const MAX_TEXT_BYTES = 500 << 20;

export class PickleTokens {
  /** The argument of the last opcode: a number, or the count of its bytes. */
  number = 0;
  /** The argument of the last opcode, where that is a line, as Latin-1. */
  line = '';
  position: number;
  readonly #source: ByteSource;
  #window: Buffer = Buffer.alloc(0);
  #windowStart = 0;

  constructor(source: ByteSource, position: number) {
    this.#source = source;
    this.position = position;
  }

  next(): number {
    const at = this.#take(1);
    const code = this.#window[at];
    const argument = ARGUMENTS[code];
    if (argument === NOTHING) return code;
    if (argument === 0) {
      throw new BoxwoodError('unsupported-format', `0x${code.toString(16)} is no pickle opcode that is read here`);
    }
    if (argument < LINE) {
      this.number = this.#unsigned(argument % COUNTED);
      if (argument > COUNTED) {
        requireRange(this.#source.size, this.position, this.number);
        this.position += this.number;
      }
    } else if (argument === LINE) this.line = this.#line();
    else if (argument === TWO_LINES) this.line = `${this.#line()}.${this.#line()}`;
    else if (argument === SIGNED) this.number = this.#unsigned(4) | 0;
    else {
      const start = this.#take(8);
      this.number = this.#window.readDoubleBE(start);
    }
    return code;
  }

  /** The counted bytes of the last opcode. They may share memory with their neighbours. */
  bytes(): Buffer {
    this.position -= this.number;
    const at = this.#take(this.number);
    return this.#window.subarray(at, at + this.number);
  }

  text(): string {
    if (this.number > MAX_TEXT_BYTES) throw new BoxwoodError('limit-exceeded', 'a string is longer than 500 MiB');
    return this.bytes().toString();
  }

  /** The same bytes, unread. */
  span(): Span {
    return new Span(this.#source, this.position - this.number, this.number);
  }

  /** Moves on by `length`, and tells where those bytes are in the window. */
  #take(length: number): number {
    let at = this.position - this.#windowStart;
    if (at < 0 || at + length > this.#window.length) {
      const ahead = Math.min(WINDOW_BYTES, Math.max(FIRST_WINDOW_BYTES, 2 * this.#window.length));
      this.#window = this.#source.read(
        this.position,
        Math.max(length, Math.min(ahead, this.#source.size - this.position)),
      );
      this.#windowStart = this.position;
      at = 0;
    }
    this.position += length;
    return at;
  }

  #unsigned(width: number): number {
    const at = this.#take(width);
    let value = 0;
    for (let index = width - 1; index >= 0; index--) value = value * 256 + this.#window[at + index];
    return value;
  }

  #line(): string {
    for (let line = ''; line.length < MAX_TEXT_BYTES;) {
      const at = this.#take(1);
      const end = this.#window.indexOf(0x0a, at);
      line += this.#window.toString('latin1', at, end < 0 ? undefined : end);
      this.position = this.#windowStart + (end < 0 ? this.#window.length : end + 1);
      if (end >= 0) return line;
    }
    throw damaged('a line does not end');
  }
}
