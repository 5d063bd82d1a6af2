// Python's own types, where a pickle spells them as text or as a call.
import { isUtf8 } from 'node:buffer';
import { BoxwoodError } from '../../base/errors.ts';
import { damaged, narrowInteger, type Constructors } from './pickle-values.ts';

const MAX_INTEGER_BYTES = 1024;
const ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t' };

export function integerOfLine(line: string): number | bigint | boolean {
  if (line === '00' || line === '01') return line === '01';
  if (!/^-?\d+L?$/.test(line) || line.length > MAX_INTEGER_BYTES) throw damaged('an integer is not one');
  return narrowInteger(BigInt(line.replace('L', '')));
}

export function integerOfBytes(bytes: Buffer): number | bigint {
  if (bytes.length > MAX_INTEGER_BYTES) throw new BoxwoodError('limit-exceeded', 'an integer is longer than 1 KiB');
  return narrowInteger(BigInt.asIntN(bytes.length * 8, BigInt(`0x0${Buffer.from(bytes).reverse().toString('hex')}`)));
}

export function floatOfLine(line: string): number {
  const value = Number(line.replace('inf', 'Infinity'));
  if (Number.isNaN(value) && line !== 'nan') throw damaged('a number is not one');
  return value;
}

export function python2String(bytes: Buffer): string | Buffer {
  return isUtf8(bytes) ? bytes.toString() : bytes;
}

export function python2StringOfLine(line: string): string | Buffer {
  if (!/^['"]/.test(line) || line.length < 2 || line.at(-1) !== line[0]) throw damaged('a string lacks its quotes');
  const unescape = (_: string, code: string): string =>
    code.length === 3 ? String.fromCharCode(parseInt(code.slice(1), 16)) : (ESCAPES[code] ?? code);
  return python2String(Buffer.from(line.slice(1, -1).replace(/\\(x[\da-f]{2}|.)/gi, unescape), 'latin1'));
}

export function unicodeOfLine(line: string): string {
  return line.replace(/\\(u[\da-fA-F]{4}|U[\da-fA-F]{8})/g, (_, code: string) =>
    String.fromCodePoint(parseInt(code.slice(1), 16)),
  );
}

function latin1Bytes([text = '', encoding]: unknown[]): unknown {
  if (text instanceof Uint8Array) return text;
  if (typeof text !== 'string') throw damaged('bytes are expected');
  if (text !== '' && encoding !== 'latin1' && encoding !== 'latin-1') throw damaged('bytes are not spelled in Latin-1');
  return Buffer.from(text, 'latin1');
}

function itemsOf([items = []]: unknown[]): unknown[] {
  if (Array.isArray(items)) return items;
  throw damaged('a list is expected');
}

export const BUILTIN_CONSTRUCTORS: Constructors = {
  '_codecs.encode': latin1Bytes,
  'collections.OrderedDict': (args) => new Map(itemsOf(args) as [unknown, unknown][]),
  'collections.defaultdict': () => new Map(),
};
for (const module of ['builtins', '__builtin__']) {
  for (const name of ['set', 'frozenset']) BUILTIN_CONSTRUCTORS[`${module}.${name}`] = (args) => new Set(itemsOf(args));
  for (const name of ['bytes', 'bytearray']) BUILTIN_CONSTRUCTORS[`${module}.${name}`] = latin1Bytes;
  // What a defaultdict makes its missing values with.
  for (const name of ['list', 'dict', 'int', 'long', 'float']) BUILTIN_CONSTRUCTORS[`${module}.${name}`] = null;
}
