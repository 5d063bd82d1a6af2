// Which rows of a store went into an index. They tell a store that only grew from one that was replaced.
import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { isFile, sizeOnDisk } from '../../base/files.ts';
import { sliceRows } from '../../formats/arrays/ndarray.ts';
import { crc32 } from '../../formats/bytes/deflate.ts';
import { mapFile } from '../../storage/map-file.ts';
import { isStore, METADATA_FILE, VectorStore } from '../vectors/store/vector-store.ts';

const PIECE_BYTES = 64 << 20;
const PIECE_IDS = 1 << 16;

/** The start of a store. */
export interface IndexedRows {
  path: string;
  count: number;
  metadataBytes: number;
  /** Of those rows' vectors, ids and metadata. */
  digest: string;
}

export function indexedRowsOf(paths: string[]): IndexedRows[] {
  return [...new Set(paths)].filter(isStore).map((path) => {
    const store = new VectorStore(path);
    const extent = { count: store.count, metadataBytes: metadataBytesOf(path) };
    return { path, ...extent, digest: digestOf(store, extent) };
  });
}

/** Whether the store still starts with these rows. It reads them all. */
export function stillHolds(rows: IndexedRows): boolean {
  if (!isStore(rows.path)) return false;
  const store = new VectorStore(rows.path);
  const isLongEnough = store.count >= rows.count && metadataBytesOf(rows.path) >= rows.metadataBytes;
  return isLongEnough && digestOf(store, rows) === rows.digest;
}

function metadataBytesOf(store: string): number {
  const file = join(store, METADATA_FILE);
  return isFile(file) ? sizeOnDisk(file) : 0;
}

function digestOf(store: VectorStore, { count, metadataBytes }: Pick<IndexedRows, 'count' | 'metadataBytes'>): string {
  const hash = createHash('sha256');
  // A CRC keeps up with copying, which is all that an exact build does.
  const add = (bytes: Uint8Array): void => {
    for (let at = 0; at < bytes.length; at += PIECE_BYTES)
      hash.update(`${crc32(bytes.subarray(at, at + PIECE_BYTES))},`);
  };
  add(sliceRows(store.vectors, 0, count).bytes);
  if (metadataBytes > 0) add(new Uint8Array(mapFile(join(store.path, METADATA_FILE)), 0, metadataBytes));
  for (let start = 0; start < count; start += PIECE_IDS) {
    const ids = store.ids(start, Math.min(count, start + PIECE_IDS));
    add(
      Array.isArray(ids)
        ? Buffer.from(JSON.stringify(ids))
        : new Uint8Array(ids.buffer, ids.byteOffset, ids.byteLength),
    );
  }
  return hash.digest('hex').slice(0, 32);
}
