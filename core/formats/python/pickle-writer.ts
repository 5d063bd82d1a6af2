// Writes pickles that Python 3 reads under NumPy 1 and 2, and that torch reads in weights-only mode.
import { descrOf, type NdArray } from '../arrays/ndarray.ts';
import { ByteWriter } from '../bytes/byte-writer.ts';
import { OP } from './pickle-tokens.ts';
import { Global } from './pickle-values.ts';

/** Arrays are lists, maps and plain objects are dicts, and a whole number is an int unless `float` wraps it. */
export type Picklable =
  | null
  | boolean
  | number
  | bigint
  | string
  | Uint8Array
  | NdArray
  | Form
  | Global
  | readonly Picklable[]
  | ReadonlyMap<Picklable, Picklable>
  | { readonly [key: string]: Picklable };

/** A value that writes itself. */
export class Form {
  readonly write: (writer: PickleWriter) => void;

  constructor(write: (writer: PickleWriter) => void) {
    this.write = write;
  }
}

export function tuple(...items: Picklable[]): Form {
  return new Form((writer) => writer.op(OP.MARK).values(items).op(OP.TUPLE));
}

export function float(value: number): Form {
  return new Form((writer) => writer.float(value));
}

/** `name(...args)`, and then `__setstate__(state)`. */
export function call(name: string, args: Picklable[], state?: Picklable): Form {
  return new Form((writer) => {
    writer.values([new Global(name), tuple(...args)]).op(OP.REDUCE);
    if (state !== undefined) writer.value(state).op(OP.BUILD);
  });
}

export interface PickleWriting {
  /** 2 has no opcode for bytes, and 3 none for 4 GiB of them. */
  protocol?: 2 | 3 | 4;
  /** How arrays are written. The default is as NumPy arrays. */
  array?: (array: NdArray) => Picklable;
}

/** Python fills lists and dicts this many items at a time. */
export const PICKLE_GROUP = 1000;

export class PickleWriter {
  readonly output = new ByteWriter(1024);
  readonly #options: PickleWriting;
  readonly #memo = new Map<string, number>();

  constructor(options: PickleWriting = {}) {
    this.#options = options;
    this.op(OP.PROTO, options.protocol ?? 4);
  }

  op(...bytes: number[]): this {
    const buffer = this.output.reserve(bytes.length);
    for (const byte of bytes) buffer[this.output.length++] = byte;
    return this;
  }

  values(values: Iterable<Picklable>): this {
    for (const value of values) this.value(value);
    return this;
  }

  float(value: number): this {
    this.op(OP.BINFLOAT).output.length = this.output.reserve(8).writeDoubleBE(value, this.output.length);
    return this;
  }

  value(value: Picklable): this {
    if (value === null) return this.op(OP.NONE);
    if (typeof value === 'boolean') return this.op(value ? OP.NEWTRUE : OP.NEWFALSE);
    if (typeof value === 'number' && !Number.isSafeInteger(value)) return this.float(value);
    if (typeof value === 'number' || typeof value === 'bigint') return this.#integer(value);
    if (typeof value === 'string') return this.#counted(OP.BINUNICODE, Buffer.from(value));
    if (value instanceof Uint8Array) return this.#bytes(value);
    if (value instanceof Global) return this.#global(value.name);
    if (value instanceof Form) return (value.write(this), this);
    if (Array.isArray(value)) return this.op(OP.EMPTY_LIST).#fill(value as Picklable[], PICKLE_GROUP, OP.APPENDS);
    if (isArray(value)) return this.#options.array ? this.value(this.#options.array(value)) : this.#numpyArray(value);
    const entries = (value instanceof Map ? [...value] : Object.entries(value)) as unknown[][];
    return this.op(OP.EMPTY_DICT).#fill(entries.flat() as Picklable[], 2 * PICKLE_GROUP, OP.SETITEMS);
  }

  #fill(items: Picklable[], step: number, code: number): this {
    for (let at = 0; at < items.length; at += step)
      this.op(OP.MARK)
        .values(items.slice(at, at + step))
        .op(code);
    return this;
  }

  #integer(value: number | bigint): this {
    if (value >= 0 && value < 256) return this.op(OP.BININT1, Number(value));
    if (value >= -(2 ** 31) && value < 2 ** 31) return this.#word(OP.BININT, Number(value));
    const bytes: number[] = [];
    for (let rest = BigInt(value); ; rest >>= 8n) {
      bytes.push(Number(rest & 0xffn));
      if (rest >= -128n && rest < 128n) return this.op(OP.LONG1, bytes.length, ...bytes);
    }
  }

  #word(code: number, value: number): this {
    return this.op(code, value, value >> 8, value >> 16, value >> 24);
  }

  #counted(code: number, bytes: Uint8Array): this {
    this.#word(code, bytes.length);
    if (code === OP.BINBYTES8) this.op(Math.floor(bytes.length / 2 ** 32), 0, 0, 0);
    this.output.append(bytes);
    return this;
  }

  #bytes(bytes: Uint8Array): this {
    if (this.#options.protocol !== 2) return this.#counted(bytes.length < 2 ** 32 ? OP.BINBYTES : OP.BINBYTES8, bytes);
    return this.value(call('_codecs.encode', [Buffer.from(bytes).toString('latin1'), 'latin1']));
  }

  /** Writes a value the first time, and refers to it after that. */
  #once(key: string, write: () => unknown): this {
    const known = this.#memo.get(key);
    if (known !== undefined) return known < 256 ? this.op(OP.BINGET, known) : this.#word(OP.LONG_BINGET, known);
    write();
    this.#memo.set(key, this.#memo.size);
    return this.#word(OP.LONG_BINPUT, this.#memo.size - 1);
  }

  #global(name: string): this {
    return this.#once(name, () => this.op(OP.GLOBAL).output.appendText(`${name.replace(/\.(?=\w+$)/, '\n')}\n`));
  }

  /** Under the old module name, which both NumPy 1 and 2 know. */
  #numpyArray({ dtype, shape, bytes }: NdArray): this {
    const order = descrOf(dtype)[0];
    const code = descrOf(dtype).slice(1);
    this.#global('numpy.core.multiarray._reconstruct');
    this.#once('empty array', () => this.value(tuple(new Global('numpy.ndarray'), tuple(0), Buffer.from('b'))));
    this.op(OP.REDUCE, OP.MARK, OP.BININT1, 1, OP.MARK).values(shape).op(OP.TUPLE);
    this.#once(dtype, () =>
      this.value(call('numpy.dtype', [code, false, true], tuple(3, order, null, null, null, -1, -1, 0))),
    );
    return this.op(OP.NEWFALSE).#bytes(bytes).op(OP.TUPLE, OP.BUILD);
  }
}

function isArray(value: object): value is NdArray {
  return 'dtype' in value && 'shape' in value && 'bytes' in value && value.bytes instanceof Uint8Array;
}

export function encodePickle(value: Picklable, options: PickleWriting = {}): Buffer {
  const { bytes, length } = new PickleWriter(options).value(value).op(OP.STOP).output;
  return bytes.subarray(0, length);
}
