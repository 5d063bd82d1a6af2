// ZIP archives, read through the central directory: NumPy's and PyTorch's local headers may lack the sizes.
// Like Python's zipfile, it ignores the member count, which some programs wrap at 65,536, and bytes after the end.
import { BoxwoodError } from '../../base/errors.ts';
import { formatBytes } from '../../base/wording.ts';
import { memorySource, startsWith, type ByteSource } from '../bytes/byte-source.ts';
import { crc32, deflate, inflate } from '../bytes/deflate.ts';

const LOCAL_HEADER = Buffer.from('PK\x03\x04', 'latin1');
const CENTRAL_HEADER = Buffer.from('PK\x01\x02', 'latin1');
const END_RECORD = Buffer.from('PK\x05\x06', 'latin1');
const ZIP64_LOCATOR = Buffer.from('PK\x06\x07', 'latin1');
const ZIP64_EXTRA_ID = 1;
/** A 32-bit field with this value has its real value in the ZIP64 extra field. */
const IN_ZIP64 = 0xffffffff;
const STORED = 0;
const DEFLATED = 8;
const UTF8_NAME = 0x800;
/** 1980-01-01, as NumPy dates its members. */
const DOS_EPOCH = 0x21;

/** The most that one member may take in memory, unless the caller says otherwise. */
export const MAX_MEMBER_BYTES = 2 ** 30;

export interface ZipEntry {
  name: string;
  method: number;
  encrypted: boolean;
  crc: number;
  compressedSize: number;
  size: number;
  headerOffset: number;
}

export function isZip(head: Uint8Array): boolean {
  return startsWith(head, LOCAL_HEADER) || startsWith(head, END_RECORD);
}

export function listZip(source: ByteSource): ZipEntry[] {
  const directory = memorySource(readDirectory(source));
  const entries: ZipEntry[] = [];
  for (let offset = 0; offset < directory.size;) {
    const header = directory.read(offset, 46);
    if (!startsWith(header, CENTRAL_HEADER)) throw new BoxwoodError('corrupt', 'the zip directory is damaged');
    const nameLength = header.readUInt16LE(28);
    const extraLength = header.readUInt16LE(30);
    const commentLength = header.readUInt16LE(32);
    const entry: ZipEntry = {
      name: directory.read(offset + 46, nameLength).toString(),
      encrypted: (header[8] & 1) === 1,
      method: header.readUInt16LE(10),
      crc: header.readUInt32LE(16),
      compressedSize: header.readUInt32LE(20),
      size: header.readUInt32LE(24),
      headerOffset: header.readUInt32LE(42),
    };
    applyZip64(entry, memorySource(directory.read(offset + 46 + nameLength, extraLength)));
    entries.push(entry);
    offset += 46 + nameLength + extraLength + commentLength;
  }
  return entries;
}

function readDirectory(source: ByteSource): Buffer {
  const tailLength = Math.min(source.size, 20 + 22 + 0xffff);
  const tail = source.read(source.size - tailLength, tailLength);
  const end = tail.length < 22 ? -1 : tail.lastIndexOf(END_RECORD, tail.length - 22);
  if (end < 0)
    throw new BoxwoodError('truncated', `truncated: the zip ends after ${source.size} bytes, with no directory`);
  if (end < 20 || !startsWith(tail.subarray(end - 20), ZIP64_LOCATOR)) {
    return source.read(tail.readUInt32LE(end + 16), tail.readUInt32LE(end + 12));
  }
  const record = source.read(Number(tail.readBigUInt64LE(end - 12)), 56);
  return source.read(Number(record.readBigUInt64LE(48)), Number(record.readBigUInt64LE(40)));
}

function applyZip64(entry: ZipEntry, extra: ByteSource): void {
  for (let offset = 0; offset + 4 <= extra.size; offset += 4 + extra.read(offset + 2, 2).readUInt16LE()) {
    if (extra.read(offset, 2).readUInt16LE() !== ZIP64_EXTRA_ID) continue;
    const deferred = (['size', 'compressedSize', 'headerOffset'] as const).filter((field) => entry[field] === IN_ZIP64);
    deferred.forEach(
      (field, index) => (entry[field] = Number(extra.read(offset + 4 + index * 8, 8).readBigUInt64LE())),
    );
  }
}

/** Where a member's stored or compressed bytes begin. */
export function zipDataOffset(source: ByteSource, entry: ZipEntry): number {
  const header = source.read(entry.headerOffset, 30);
  if (!startsWith(header, LOCAL_HEADER)) throw new BoxwoodError('corrupt', 'the zip member has a damaged header');
  return entry.headerOffset + 30 + header.readUInt16LE(26) + header.readUInt16LE(28);
}

/** Whether a member is deflated. One that is neither that nor stored is an error. */
export function requireReadable(entry: ZipEntry): boolean {
  if (entry.encrypted) throw new BoxwoodError('unsupported-format', 'the zip member is encrypted');
  if (entry.method !== STORED && entry.method !== DEFLATED) {
    throw new BoxwoodError('unsupported-format', `zip compression method ${entry.method} is not supported`);
  }
  return entry.method === DEFLATED;
}

/** A member's bytes, with its checksum verified. */
export function readZipEntry(source: ByteSource, entry: ZipEntry, maxBytes = MAX_MEMBER_BYTES): Buffer {
  const isDeflated = requireReadable(entry);
  const largest = Math.max(entry.size, entry.compressedSize);
  if (largest > maxBytes) {
    throw new BoxwoodError(
      'limit-exceeded',
      `it claims ${formatBytes(largest)}; the limit is ${formatBytes(maxBytes)}`,
    );
  }
  const stored = source.read(zipDataOffset(source, entry), entry.compressedSize);
  const bytes = isDeflated ? inflate(stored, entry.size) : stored;
  if (crc32(bytes) !== entry.crc) throw new BoxwoodError('corrupt', 'the data is damaged: its checksum is wrong');
  return bytes;
}

/** A whole archive in memory. It has no ZIP64 fields, so it holds under 4 GiB in under 65,536 members. */
export function encodeZip(members: Iterable<[name: string, bytes: Uint8Array]>, compress: boolean): Buffer {
  const body: Uint8Array[] = [];
  const directory: Uint8Array[] = [];
  let offset = 0;
  let count = 0;
  for (const [name, bytes] of members) {
    const encodedName = Buffer.from(name);
    const stored = compress ? deflate(bytes) : bytes;
    if (Math.max(bytes.length, offset + 30 + encodedName.length + stored.length) >= IN_ZIP64 || ++count > 0xffff) {
      throw new BoxwoodError('limit-exceeded', 'a zip written here holds at most 4 GiB in 65,535 members');
    }
    // Local and central headers share these fields, from "version needed" to "extra length".
    const shared = Buffer.alloc(26);
    shared.writeUInt16LE(20, 0);
    shared.writeUInt16LE(encodedName.length === name.length ? 0 : UTF8_NAME, 2);
    shared.writeUInt16LE(compress ? DEFLATED : STORED, 4);
    shared.writeUInt16LE(DOS_EPOCH, 8);
    shared.writeUInt32LE(crc32(bytes), 10);
    shared.writeUInt32LE(stored.length, 14);
    shared.writeUInt32LE(bytes.length, 18);
    shared.writeUInt16LE(encodedName.length, 22);
    const central = Buffer.concat([CENTRAL_HEADER, shared.subarray(0, 2), shared], 46);
    central.writeUInt32LE(offset, 42);
    body.push(LOCAL_HEADER, shared, encodedName, stored);
    directory.push(central, encodedName);
    offset += 30 + encodedName.length + stored.length;
  }
  const directoryBytes = Buffer.concat(directory);
  const end = Buffer.concat([END_RECORD], 22);
  end.writeUInt16LE(count, 8);
  end.writeUInt16LE(count, 10);
  end.writeUInt32LE(directoryBytes.length, 12);
  end.writeUInt32LE(offset, 16);
  return Buffer.concat([...body, directoryBytes, end]);
}
