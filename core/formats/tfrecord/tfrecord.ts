// TFRecord framing: a u64 length, its masked CRC-32C, the payload, and the payload's.
import { constants, unzipSync } from 'node:zlib';
import { recordsAddon } from '../../native/records.ts';
import { isGzip } from '../bytes/gzip.ts';

export const RECORD_HEADER_BYTES = 12;

export type Compression = 'none' | 'gzip' | 'zlib';

/** The first bytes of a length under 2^32. This costs nothing, where the checksum needs the addon. */
function mayBeHeader(head: Buffer): boolean {
  return head.length >= RECORD_HEADER_BYTES && head.readUInt32LE(4) === 0;
}

function isHeader(head: Buffer): boolean {
  return mayBeHeader(head) && recordsAddon().maskedCrc(head.subarray(0, 8)) === head.readUInt32LE(8);
}

/** A plain header is tested first, because a length can begin like a gzip or zlib stream. */
export function compressionOf(head: Buffer): Compression {
  if (head.length < 2 || isHeader(head)) return 'none';
  if (isGzip(head)) return 'gzip';
  return (head[0] & 0x8f) === 8 && head.readUInt16BE(0) % 31 === 0 && !mayBeHeader(head) ? 'zlib' : 'none';
}

/** Whether a file that starts with `head`, a kilobyte or so, holds at least one record. */
export function isTfRecord(head: Buffer): boolean {
  if (compressionOf(head) === 'none') return isHeader(head);
  try {
    return isHeader(unzipSync(head, { finishFlush: constants.Z_SYNC_FLUSH }));
  } catch {
    return false;
  }
}

/** The parts of one record, to be written in order. */
export function frameExample(payload: Uint8Array): Uint8Array[] {
  const header = Buffer.allocUnsafe(RECORD_HEADER_BYTES);
  const footer = Buffer.allocUnsafe(4);
  header.writeBigUInt64LE(BigInt(payload.length));
  header.writeUInt32LE(recordsAddon().maskedCrc(header.subarray(0, 8)), 8);
  footer.writeUInt32LE(recordsAddon().maskedCrc(payload));
  return [header, payload, footer];
}
