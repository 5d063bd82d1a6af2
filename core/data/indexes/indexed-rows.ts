// Which rows of a store went into an index. They tell a store that only grew from one that was replaced.
import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { isFile, sizeOnDisk } from '../../base/files.ts';
import type { Steps } from '../../base/steps.ts';
import { asBuffer } from '../../formats/bytes/byte-source.ts';
import { crc32 } from '../../formats/bytes/deflate.ts';
import { withFile } from '../../formats/bytes/file-source.ts';
import { isStore, METADATA_FILE, VectorStore, VECTORS_FILE } from '../vectors/store/vector-store.ts';
import { listPages, type PageList } from './metadata-pages.ts';

const PIECE_BYTES = 64 << 20;
const PIECE_IDS = 1 << 16;

/** The start of a store. */
export interface IndexedRows {
  path: string;
  count: number;
  metadataBytes: number;
  /** Of those rows' vectors, ids and metadata. */
  digest: string;
  /** Of the metadata. Earlier releases did not record them. */
  pages?: PageList;
  /** For each time that the index caught up with the store: the first new row, and the part that read it. */
  grewAt?: [row: number, part: number][];
}

export function* indexedRowsOf(paths: string[]): Steps<IndexedRows[]> {
  const all: IndexedRows[] = [];
  for (const path of [...new Set(paths)].filter(isStore)) {
    const store = new VectorStore(path);
    const extent = { count: store.count, metadataBytes: metadataBytesOf(path) };
    const pages = extent.metadataBytes > 0 ? yield* listPages(store) : undefined;
    all.push({ path, ...extent, digest: yield* digestOf(store, extent), pages });
  }
  return all;
}

/** Whether the store still starts with these rows. It reads them all. */
export function* stillHolds(rows: IndexedRows): Steps<boolean> {
  if (!isStore(rows.path)) return false;
  const store = new VectorStore(rows.path);
  const isLongEnough = store.count >= rows.count && metadataBytesOf(rows.path) >= rows.metadataBytes;
  return isLongEnough && (yield* digestOf(store, rows)) === rows.digest;
}

function metadataBytesOf(store: string): number {
  const file = join(store, METADATA_FILE);
  return isFile(file) ? sizeOnDisk(file) : 0;
}

function* digestOf(
  store: VectorStore,
  { count, metadataBytes }: Pick<IndexedRows, 'count' | 'metadataBytes'>,
): Steps<string> {
  const hash = createHash('sha256');
  // A CRC keeps up with copying, which is all that an exact build does.
  const add = (bytes: Uint8Array): unknown => hash.update(`${crc32(bytes)},`);
  // Read and not mapped, so that the pass leaves nothing in this process's memory.
  const piece = Buffer.allocUnsafeSlow(PIECE_BYTES);
  function* addFile(name: string, offset: number, size: number): Steps<void> {
    for (let at = 0; at < size; at += PIECE_BYTES) {
      const into = piece.subarray(0, size - at);
      add(withFile(join(store.path, name), (file) => file.read(offset + at, into.length, into)));
      yield;
    }
  }
  yield* addFile(VECTORS_FILE, store.vectors.bytes.byteOffset, count * store.dim * 2);
  yield* addFile(METADATA_FILE, 0, metadataBytes);
  for (let start = 0; start < count; start += PIECE_IDS) {
    const ids = store.ids(start, Math.min(count, start + PIECE_IDS));
    add(Array.isArray(ids) ? Buffer.from(JSON.stringify(ids)) : asBuffer(ids));
    yield;
  }
  return hash.digest('hex').slice(0, 32);
}
