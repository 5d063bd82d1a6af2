// msgpack as Python writes it. msgpackr cannot be told that 1.0 is a float and 2^40 an integer, so it only reads here.
import type { Unpackr } from 'msgpackr';
import { BoxwoodError } from '../../base/errors.ts';
import { lazyPackage } from '../../base/lazy-package.ts';
import type { ByteWriter } from '../bytes/byte-writer.ts';
import { MAX_JSON_DEPTH, WholeFloat, type PyValue } from '../json/python-json.ts';

const msgpackr = lazyPackage<typeof import('msgpackr')>('msgpackr');

/** Appends what `msgpack.dumps(value, use_bin_type=True)` gives. */
export function writeMsgpack(out: ByteWriter, value: PyValue): void {
  if (typeof value === 'string') writeString(out, value);
  else if (typeof value === 'number') (Number.isInteger(value) ? writeInteger : writeFloat)(out, value);
  else if (Array.isArray(value)) {
    writeCount(out, value.length, 0x90, 0xdc);
    for (const item of value) writeMsgpack(out, item);
  } else if (value instanceof Map) {
    writeCount(out, value.size, 0x80, 0xde);
    for (const [name, item] of value) {
      writeString(out, name);
      writeMsgpack(out, item);
    }
  } else if (value instanceof WholeFloat) writeFloat(out, value.value);
  else if (typeof value === 'bigint') writeBigInteger(out, value);
  else writeTagged(out, value === null ? 0xc0 : value ? 0xc3 : 0xc2, 0, 0);
}

/** A tag, then `size` big-endian bytes of `value`. */
function writeTagged(out: ByteWriter, tag: number, value: number, size: number): void {
  const bytes = out.reserve(5);
  bytes[out.length++] = tag;
  for (let shift = 8 * size - 8; shift >= 0; shift -= 8) bytes[out.length++] = value >> shift;
}

function writeCount(out: ByteWriter, count: number, shortTag: number, tag16: number): void {
  if (count < 16) writeTagged(out, shortTag | count, 0, 0);
  else if (count < 0x10000) writeTagged(out, tag16, count, 2);
  else writeTagged(out, tag16 + 1, count, 4);
}

function writeInteger(out: ByteWriter, value: number): void {
  if (value >= 2 ** 32 || value < -(2 ** 31)) writeBigInteger(out, BigInt(value));
  else if (value >= 0x10000) writeTagged(out, 0xce, value, 4);
  else if (value >= 0x100) writeTagged(out, 0xcd, value, 2);
  else if (value >= 0x80) writeTagged(out, 0xcc, value, 1);
  else if (value >= -32) writeTagged(out, value, 0, 0);
  else if (value >= -0x80) writeTagged(out, 0xd0, value, 1);
  else if (value >= -0x8000) writeTagged(out, 0xd1, value, 2);
  else writeTagged(out, 0xd2, value, 4);
}

function writeBigInteger(out: ByteWriter, value: bigint): void {
  if (value >= 2n ** 64n || value < -(2n ** 63n)) {
    throw new BoxwoodError('bad-value', `the integer ${value} does not fit the 64 bits that msgpack allows`);
  }
  writeTagged(out, value < 0n ? 0xd3 : 0xcf, 0, 0);
  out.length = out.reserve(8).writeBigUInt64BE(BigInt.asUintN(64, value), out.length);
}

function writeFloat(out: ByteWriter, value: number): void {
  writeTagged(out, 0xcb, 0, 0);
  out.length = out.reserve(8).writeDoubleBE(value, out.length);
}

function writeString(out: ByteWriter, text: string): void {
  if (text.length < 256 && writeShortAscii(out, text)) return;
  const size = Buffer.byteLength(text);
  if (size < 32) writeTagged(out, 0xa0 | size, 0, 0);
  else if (size < 0x100) writeTagged(out, 0xd9, size, 1);
  else writeCount(out, size, 0xa0, 0xda);
  out.appendText(text);
}

/** Most strings are single words, for which a loop is quicker than a call into Node's encoder. */
function writeShortAscii(out: ByteWriter, text: string): boolean {
  const { length } = text;
  const bytes = out.reserve(length + 2);
  let position = out.length;
  if (length >= 32) bytes[position++] = 0xd9;
  bytes[position++] = length >= 32 ? length : 0xa0 | length;
  for (let index = 0; index < length; index++) {
    const code = text.charCodeAt(index);
    if (code > 0x7f) return false;
    bytes[position++] = code;
  }
  out.length = position;
  return true;
}

let unpackr: Unpackr | undefined;

/** As plain JSON: maps become objects, and bytes and integers past 2^53 become text. */
export function readMsgpackAsJson(bytes: Buffer): unknown {
  unpackr ??= new (msgpackr().Unpackr)({ useRecords: false, mapsAsObjects: false, structuredClone: false });
  try {
    return plain(unpackr.unpack(bytes), 0);
  } catch (cause) {
    throw new BoxwoodError('corrupt', 'the record is not valid msgpack', {}, { cause });
  }
}

function plain(value: unknown, depth: number): unknown {
  if (depth > MAX_JSON_DEPTH) throw new RangeError('nested too deeply');
  if (typeof value === 'bigint') return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  if (Array.isArray(value)) return value.map((item) => plain(item, depth + 1));
  if (Buffer.isBuffer(value)) return value.toString('base64');
  if (!(value instanceof Map)) return value;
  return Object.fromEntries(Array.from(value, ([name, item]) => [String(name), plain(item, depth + 1)]));
}
