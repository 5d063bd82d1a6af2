// Python's pickle stack machine, over plain data. A name is only ever a key into a table of our own functions.
import { BoxwoodError, toBoxwoodError } from '../../base/errors.ts';
import type { ByteSource } from '../bytes/byte-source.ts';
import * as builtins from './pickle-builtins.ts';
import { NUMPY_CONSTRUCTORS, setNumpyState } from './pickle-numpy.ts';
import { OP, PickleTokens } from './pickle-tokens.ts';
import { damaged, Global, type Constructors } from './pickle-values.ts';

export interface PickleOptions {
  /** Further names to allow, such as `TORCH_CONSTRUCTORS`. */
  constructors?: Constructors;
  persistentLoad?: (id: unknown) => unknown;
  /** Leaves large arrays in the source, which must then stay open while they are read. */
  lazy?: boolean;
}

/** Picks the list or dict whose items are handed out instead of kept. It is the last of `stack`. */
export type Streamed = (stack: readonly unknown[]) => boolean;

const HIGHEST_PROTOCOL = 5;
const SMALLEST_LAZY_BYTES = 64 << 10;
/** Rough heap costs. Past the limit, V8 would end the process. */
const VALUE_BYTES = 24;
const CONTAINER_BYTES = 160;
const MAX_HEAP_BYTES = 2 ** 31;

export class PickleMachine {
  readonly tokens: PickleTokens;
  /** Set by STOP. */
  result?: { value: unknown };
  readonly #options: PickleOptions;
  readonly #constructors: Constructors;
  readonly #stack: unknown[] = [];
  readonly #marks: number[] = [];
  readonly #memo: unknown[] = [];
  #memoCount = 0;
  #heapBytes = 0;
  #stream?: { picks: Streamed; fetched: Set<number> };

  constructor(source: ByteSource, offset: number, options: PickleOptions, streamed?: Streamed) {
    this.tokens = new PickleTokens(source, offset);
    this.#options = options;
    this.#constructors = { ...builtins.BUILTIN_CONSTRUCTORS, ...NUMPY_CONSTRUCTORS, ...options.constructors };
    if (streamed) this.#stream = { picks: streamed, fetched: fetchedMemoEntries(new PickleTokens(source, offset)) };
  }

  /** Runs to the end, or to the next items of the streamed container: for a dict, keys and values in turn. */
  run(): { items: unknown[]; ofDict: boolean } | undefined {
    let offset = 0;
    try {
      while (!this.result) {
        offset = this.tokens.position;
        const code = this.tokens.next();
        const ofDict = code === OP.SETITEM || code === OP.SETITEMS;
        if (ofDict || code === OP.APPEND || code === OP.APPENDS || code === OP.ADDITEMS) {
          const items = code === OP.SETITEM ? this.#pop(2) : code === OP.APPEND ? this.#pop(1) : this.#popToMark();
          if (ofDict && items.length % 2 === 1) throw damaged('a key has no value');
          if (this.#stream?.picks(this.#stack)) {
            this.#heapBytes = 0;
            return { items, ofDict };
          }
          addItems(this.#top(), items, ofDict);
        } else this.#execute(code);
        if (this.#heapBytes > MAX_HEAP_BYTES) {
          throw new BoxwoodError('limit-exceeded', 'the pickle holds more objects than fit in 2 GiB');
        }
      }
      return undefined;
    } catch (error) {
      const isOurs = error instanceof BoxwoodError || (error as { syscall?: string }).syscall;
      throw toBoxwoodError(isOurs ? error : damaged((error as Error).message), { offset });
    }
  }

  #execute(code: number): void {
    const { tokens } = this;
    switch (code) {
      case OP.PROTO:
        if (tokens.number <= HIGHEST_PROTOCOL) return;
        throw new BoxwoodError('newer-format', `pickle protocol ${tokens.number} is unknown`);
      case OP.FRAME:
        return;
      case OP.STOP:
        this.result = { value: this.#pop(1)[0] };
        return;
      case OP.MARK:
        this.#heapBytes += VALUE_BYTES;
        return void this.#marks.push(this.#stack.length);
      case OP.POP:
        return void (this.#marks.at(-1) === this.#stack.length ? this.#marks.pop() : this.#pop(1));
      case OP.POP_MARK:
        return void this.#popToMark();
      case OP.MEMOIZE:
        return this.#remember(this.#memoCount);
      case OP.PUT:
        return this.#remember(Number(tokens.line));
      case OP.BINPUT:
      case OP.LONG_BINPUT:
        return this.#remember(tokens.number);
      case OP.BUILD:
        return this.#build(this.#pop(1)[0]);
    }
    const value = this.#valueOf(code);
    this.#heapBytes += typeof value === 'object' ? CONTAINER_BYTES : VALUE_BYTES;
    this.#stack.push(value);
  }

  // prettier-ignore
  #valueOf(code: number): unknown {
    const { tokens } = this;
    switch (code) {
      case OP.BINGET: case OP.LONG_BINGET: return this.#recall(tokens.number);
      case OP.GET: return this.#recall(Number(tokens.line));
      case OP.DUP: return this.#top();
      case OP.NONE: return null;
      case OP.NEWTRUE: return true;
      case OP.NEWFALSE: return false;
      case OP.BININT: case OP.BININT1: case OP.BININT2: case OP.BINFLOAT: return tokens.number;
      case OP.INT: case OP.LONG: return builtins.integerOfLine(tokens.line);
      case OP.LONG1: case OP.LONG4: return builtins.integerOfBytes(tokens.bytes());
      case OP.FLOAT: return builtins.floatOfLine(tokens.line);
      case OP.SHORT_BINUNICODE: case OP.BINUNICODE: case OP.BINUNICODE8: return tokens.text();
      case OP.UNICODE: return builtins.unicodeOfLine(tokens.line);
      case OP.STRING: return builtins.python2StringOfLine(tokens.line);
      case OP.SHORT_BINSTRING: case OP.BINSTRING: return builtins.python2String(tokens.bytes());
      case OP.SHORT_BINBYTES: case OP.BINBYTES: case OP.BINBYTES8: case OP.BYTEARRAY8:
        return this.#options.lazy && tokens.number >= SMALLEST_LAZY_BYTES ? tokens.span() : tokens.bytes();
      case OP.EMPTY_LIST: case OP.EMPTY_TUPLE: return [];
      case OP.TUPLE1: case OP.TUPLE2: case OP.TUPLE3: return this.#pop(code - OP.TUPLE1 + 1);
      case OP.TUPLE: case OP.LIST: return this.#popToMark();
      case OP.EMPTY_DICT: return new Map();
      case OP.DICT: return addItems(new Map(), this.#popToMark(), true);
      case OP.EMPTY_SET: return new Set();
      case OP.FROZENSET: return new Set(this.#popToMark());
      case OP.GLOBAL: return this.#global(tokens.line);
      case OP.STACK_GLOBAL: return this.#global(this.#pop(2).map((part) => (typeof part === 'string' ? part : '?')).join('.'));
      case OP.INST: return this.#call([this.#global(tokens.line), this.#popToMark()]);
      case OP.REDUCE: case OP.NEWOBJ: return this.#call(this.#pop(2));
    }
    if (code === OP.BINPERSID && this.#options.persistentLoad) return this.#options.persistentLoad(this.#pop(1)[0]);
    throw damaged('it refers to data outside itself');
  }

  #top(): unknown {
    if (this.#stack.length === 0) throw damaged('a value is missing');
    return this.#stack[this.#stack.length - 1];
  }

  #pop(count: number): unknown[] {
    if (this.#stack.length - count < (this.#marks.at(-1) ?? 0)) throw damaged('a value is missing');
    return this.#stack.splice(-count);
  }

  #popToMark(): unknown[] {
    const mark = this.#marks.pop();
    if (mark === undefined) throw damaged('a mark is missing');
    return this.#stack.splice(mark);
  }

  #remember(index: number): void {
    // Python numbers its entries in order; Python 2 starts at 1, and `pickletools.optimize` leaves gaps.
    if (!Number.isInteger(index) || index < 0) throw damaged('a memo entry has no valid number');
    this.#memoCount = Math.max(this.#memoCount, index + 1);
    if (this.#stream && !this.#stream.fetched.has(index)) return;
    this.#memo[index] = this.#top();
    this.#heapBytes += VALUE_BYTES;
  }

  #recall(index: number): unknown {
    const value = this.#memo[index];
    if (value === undefined) throw damaged(`memo entry ${index} is missing`);
    return value;
  }

  #global(name: string): Global {
    if (Object.hasOwn(this.#constructors, name)) return new Global(name);
    throw new BoxwoodError(
      'unsupported-format',
      `the pickle names ${JSON.stringify(name.slice(0, 200))}, which is not plain data. Nothing in it was run`,
      {},
      { hint: 'If you trust the file, load it in Python and save only its arrays, lists and dicts.' },
    );
  }

  #call([callee, args]: unknown[]): unknown {
    if (!(callee instanceof Global) || !Array.isArray(args)) throw damaged('it calls what is not a name');
    const construct = this.#constructors[callee.name];
    if (!construct) throw damaged(`it calls ${callee.name}`);
    if (Array.isArray(args[0])) this.#heapBytes += args[0].length * VALUE_BYTES;
    if (typeof args[0] === 'string' && args[0].length > SMALLEST_LAZY_BYTES) this.#heapBytes += args[0].length;
    return construct(args);
  }

  #build(state: unknown): void {
    const target = this.#top();
    // A dict's state is its attributes, such as a state dict's `_metadata`.
    if (!(target instanceof Map) && !setNumpyState(target, state)) throw damaged('it sets the state of plain data');
  }
}

function addItems(target: unknown, items: unknown[], ofDict: boolean): unknown {
  if (ofDict && target instanceof Map) {
    for (let index = 0; index < items.length; index += 2) target.set(items[index], items[index + 1]);
  } else if (!ofDict && Array.isArray(target)) for (const item of items) target.push(item);
  else if (!ofDict && target instanceof Set) for (const item of items) target.add(item);
  else throw damaged('it adds items to what cannot take them');
  return target;
}

/** Python remembers every object, and asks again for few. Knowing which lets the rest be freed. */
function fetchedMemoEntries(tokens: PickleTokens): Set<number> {
  const fetched = new Set<number>();
  for (let code = tokens.next(); code !== OP.STOP; code = tokens.next()) {
    if (code === OP.BINGET || code === OP.LONG_BINGET) fetched.add(tokens.number);
    else if (code === OP.GET) fetched.add(Number(tokens.line));
  }
  return fetched;
}
