// A FAISS file has no checksum, and FAISS trusts every byte of it. So boxwood.json holds one.
import { BoxwoodError } from '../../base/errors.ts';
import { formatCount } from '../../base/wording.ts';
import { crc32 } from '../../formats/bytes/deflate.ts';
import { mapFile } from '../../storage/map-file.ts';

export interface Checksum {
  bytes: number;
  /** The CRC-32 of the little-endian CRC-32s of each 64 MiB. */
  crc: number;
}

const PIECE_BYTES = 64 << 20;

export function checksumOf(path: string): Checksum {
  const file = mapFile(path);
  const crcs = Uint32Array.from({ length: Math.ceil(file.byteLength / PIECE_BYTES) }, (_, piece) =>
    crc32(new Uint8Array(file, piece * PIECE_BYTES, Math.min(PIECE_BYTES, file.byteLength - piece * PIECE_BYTES))),
  );
  return { bytes: file.byteLength, crc: crc32(new Uint8Array(crcs.buffer)) };
}

export function requireChecksum(path: string, recorded: Checksum | undefined): void {
  if (!recorded) return;
  const { bytes, crc } = checksumOf(path);
  if (bytes === recorded.bytes && crc === recorded.crc) return;
  const hint = 'Run "boxwood index rebuild". If you changed the file yourself, delete "checksum" from boxwood.json.';
  if (bytes >= recorded.bytes) {
    throw new BoxwoodError(
      'corrupt',
      'the index is damaged: its checksum differs from the recorded one',
      { path },
      { hint },
    );
  }
  const reason = `truncated: it has ${formatCount(bytes)} of its ${formatCount(recorded.bytes)} bytes`;
  throw new BoxwoodError('truncated', reason, { path }, { hint });
}
