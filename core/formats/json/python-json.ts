// JSON as Python's json module sees it. JSON.parse loses three things that these formats depend on: the order of
// integer-like keys, the difference between 1 and 1.0, and integers past 2^53.
import { BoxwoodError } from '../../base/errors.ts';

/** A float whose value is whole, such as 1.0. A plain whole number is an integer. */
export class WholeFloat {
  readonly isWholeFloat = true;
  readonly value: number;

  constructor(value: number) {
    this.value = value;
  }

  /** The copy that another thread receives has lost its class. */
  static [Symbol.hasInstance](value: unknown): value is WholeFloat {
    return (value as Partial<WholeFloat> | null | undefined)?.isWholeFloat === true;
  }
}

export type PyValue = null | boolean | number | bigint | WholeFloat | string | PyValue[] | PyDict;
export type PyDict = Map<string, PyValue>;

export const MAX_JSON_DEPTH = 200;
/** As in Python. Longer ones take quadratic time. */
const MAX_INTEGER_DIGITS = 4300;
/** The most that a `Map` holds. */
const MAX_MEMBERS = 2 ** 24;

export function pyFloat(value: number): number | WholeFloat {
  return Number.isInteger(value) ? new WholeFloat(value) : value;
}

/** Python's `repr` of a float: `0.2`, `1.0`, `1e-05`. */
export function formatPythonFloat(value: number): string {
  if (Object.is(value, -0)) return '-0.0';
  if (!Number.isFinite(value)) return String(value);
  const [digits, exponent] = value.toExponential().split('e');
  if (Number(exponent) < -4 || Number(exponent) >= 16) {
    return `${digits}e${exponent[0]}${exponent.slice(1).padStart(2, '0')}`;
  }
  return Number.isInteger(value) ? `${value}.0` : String(value);
}

/** What `json.dumps(value, indent=indent)` gives. */
export function stringifyPythonJson(value: PyValue, indent?: number, depth = 0): string {
  if (typeof value === 'string') return quote(value);
  if (typeof value === 'number') return Number.isInteger(value) ? String(value) : formatPythonFloat(value);
  if (value === null || typeof value !== 'object') return String(value);
  if (value instanceof WholeFloat) return formatPythonFloat(value.value);
  const nested = (item: PyValue): string => stringifyPythonJson(item, indent, depth + 1);
  const [open, close] = Array.isArray(value) ? '[]' : '{}';
  const items = Array.isArray(value)
    ? value.map(nested)
    : Array.from(value, ([key, item]) => `${quote(key)}: ${nested(item)}`);
  if (indent === undefined || items.length === 0) return open + items.join(', ') + close;
  const lineStart = (level: number): string => `\n${' '.repeat(indent * level)}`;
  return open + lineStart(depth + 1) + items.join(`,${lineStart(depth + 1)}`) + lineStart(depth) + close;
}

function quote(text: string): string {
  const escape = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(text).replace(/[\u007f-\uffff]/g, escape);
}

/** Like `json.loads`, it accepts `NaN` and `Infinity`. `firstLine` is the line of its file on which `text` starts. */
export function parsePythonJson(text: string, firstLine = 1): PyValue {
  return new Parser(text, firstLine).document();
}

/** Where Python's number types and key order do not matter. It is quicker, and its errors name the line too. */
export function parsePlainJson(text: string): unknown {
  try {
    return JSON.parse(text) as unknown;
  } catch (cause) {
    parsePythonJson(text);
    throw new BoxwoodError('bad-json', 'broken JSON: NaN and Infinity are not allowed here', {}, { cause });
  }
}

const NUMBER = /-?(?:0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?/y;
// eslint-disable-next-line no-control-regex -- JSON forbids raw control characters in strings
const STRING_STOP = /["\\\x00-\x1f]/g;
const WORDS: [string, PyValue][] = [
  ['true', true],
  ['false', false],
  ['null', null],
  ['NaN', NaN],
  ['Infinity', Infinity],
  ['-Infinity', -Infinity],
];

class Parser {
  readonly #text: string;
  readonly #firstLine: number;
  #position = 0;

  constructor(text: string, firstLine: number) {
    this.#text = text;
    this.#firstLine = firstLine;
  }

  document(): PyValue {
    const value = this.#value(0);
    if (this.#peek() !== undefined) this.#fail('the end of the file');
    return value;
  }

  #value(depth: number): PyValue {
    if (depth > MAX_JSON_DEPTH) this.#refuse(`JSON nests deeper than ${MAX_JSON_DEPTH} levels`);
    const first = this.#peek();
    if (first === '"') return this.#string();
    if (first === '{') return this.#dict(depth);
    if (first === '[') return this.#list(depth);
    return this.#scalar();
  }

  #dict(depth: number): PyDict {
    const dict: PyDict = new Map();
    this.#position++;
    if (this.#accept('}')) return dict;
    do {
      if (this.#peek() !== '"') this.#fail('a name in double quotes');
      const key = this.#string();
      if (!this.#accept(':')) this.#fail('":"');
      if (dict.size === MAX_MEMBERS) this.#refuse(`an object has more than ${MAX_MEMBERS} members`);
      dict.set(key, this.#value(depth + 1));
    } while (this.#accept(','));
    return this.#accept('}') ? dict : this.#fail('"," or "}"');
  }

  #list(depth: number): PyValue[] {
    const list: PyValue[] = [];
    this.#position++;
    if (this.#accept(']')) return list;
    do list.push(this.#value(depth + 1));
    while (this.#accept(','));
    return this.#accept(']') ? list : this.#fail('"," or "]"');
  }

  #string(): string {
    const start = this.#position;
    let escaped = false;
    STRING_STOP.lastIndex = start + 1;
    while (STRING_STOP.test(this.#text) && this.#text[STRING_STOP.lastIndex - 1] === '\\') {
      escaped = true;
      STRING_STOP.lastIndex++;
    }
    const end = STRING_STOP.lastIndex;
    this.#position = end === 0 ? this.#text.length : end - 1;
    if (this.#text[this.#position] !== '"') this.#fail('a closing quote');
    this.#position = end;
    if (!escaped) return this.#text.slice(start + 1, end - 1);
    try {
      return JSON.parse(this.#text.slice(start, end)) as string;
    } catch {
      this.#position = start;
      return this.#fail('a string with valid backslash escapes');
    }
  }

  #scalar(): PyValue {
    NUMBER.lastIndex = this.#position;
    const match = NUMBER.exec(this.#text);
    if (match) {
      this.#position = NUMBER.lastIndex;
      const value = Number(match[0]);
      if (match[1] ?? match[2]) return pyFloat(value);
      if (Number.isSafeInteger(value)) return value + 0;
      if (match[0].length > MAX_INTEGER_DIGITS) this.#refuse(`an integer has more than ${MAX_INTEGER_DIGITS} digits`);
      return BigInt(match[0]);
    }
    const [word, value] = WORDS.find(([text]) => this.#text.startsWith(text, this.#position)) ?? this.#fail('a value');
    this.#position += word.length;
    return value;
  }

  #peek(): string | undefined {
    for (;;) {
      const next: string | undefined = this.#text[this.#position];
      if (next !== ' ' && next !== '\n' && next !== '\r' && next !== '\t') return next;
      this.#position++;
    }
  }

  #accept(character: string): boolean {
    if (this.#peek() !== character) return false;
    this.#position++;
    return true;
  }

  #line(): number {
    let line = this.#firstLine;
    for (let at = 0; at < this.#position; at++) if (this.#text[at] === '\n') line++;
    return line;
  }

  #refuse(reason: string): never {
    throw new BoxwoodError('limit-exceeded', reason, { line: this.#line() });
  }

  #fail(expected: string): never {
    const ahead = this.#text.slice(this.#position, this.#position + 24);
    const found = ahead ? `found ${JSON.stringify(ahead)}` : 'the text ends here';
    throw new BoxwoodError('bad-json', `broken JSON: expected ${expected}, but ${found}`, { line: this.#line() });
  }
}
