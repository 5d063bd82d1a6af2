// Reads LMDB 0.9 files without the LMDB library, which would create lock.mdb beside them and, trusting every offset in
// a mapped file, crash on a damaged one. Here each offset is checked, and damage is an error that names the page.
import { join } from 'node:path';
import { closingSync } from '../../base/closing.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { isFile, isFolder } from '../../base/files.ts';
import { formatCount } from '../../base/wording.ts';
import { memorySource, type ByteSource } from '../../formats/bytes/byte-source.ts';
import { FileSource, readHead } from '../../formats/bytes/file-source.ts';
import { whatItIs } from '../../formats/bytes/why-unknown.ts';
import {
  DATA_FORMAT,
  MAGIC,
  NAMED_DATABASE,
  NODE_HEADER_BYTES,
  PAGE_HEADER_BYTES,
  PAGE_KIND,
  VALUE_ON_OWN_PAGES,
} from './lmdb-layout.ts';

export const LMDB_DATA_FILE = 'data.mdb';
/** Any program that opens the database makes one. It holds no data. */
export const LMDB_LOCK_FILE = 'lock.mdb';

const HEAD_BYTES = 512;
const META_BYTES = 152;
const TREE_BYTES = 48;
/** In LMDB 0.9, and in later ones, whose pages have a longer header. */
const MAGIC_OFFSETS = [16, 24];
/** Named databases are entries of the unnamed one, which then has few others. */
const LEAVES_SEARCHED_FOR_NAMES = 16;
const MAX_DEPTH = 32;
const CACHED_PAGES = 4096;
/** Read at once where leaves follow each other in the file. No page is larger. */
const READ_AHEAD_BYTES = 128 << 10;

interface Meta {
  pageSize: number;
  flags: number;
  depth: number;
  entries: number;
  usedPages: number;
  root: number;
  transaction: bigint;
}

export interface LmdbEntry {
  key: Buffer;
  /** Reads the value. An entry whose value is not asked for costs nothing. */
  value(): Buffer;
  source(): ByteSource;
}

/** Takes an entry as a leaf holds it: the node's header, the key and the value. False if it will not. */
export interface NodeTaker {
  putNode(page: Buffer, start: number, end: number): boolean;
}

export function isLmdbFolder(path: string): boolean {
  return isFile(join(path, LMDB_DATA_FILE));
}

/** `lmdb.open(path, subdir=False)` makes one file and no folder. */
export function isLmdbHead(head: Buffer): boolean {
  return dataFormatOf(head) !== undefined;
}

export function isLmdb(path: string): boolean {
  return isLmdbFolder(path) || (isFile(path) && isLmdbHead(readHead(path)));
}

function dataFormatOf(head: Buffer): number | undefined {
  const offset = MAGIC_OFFSETS.find((each) => head.length >= each + 8 && head.readUInt32LE(each) === MAGIC);
  return offset === undefined ? undefined : head.readUInt32LE(offset + 4);
}

export function lmdbDataFile(path: string): string {
  return isFolder(path) ? join(path, LMDB_DATA_FILE) : path;
}

export function withLmdb<T>(path: string, work: (lmdb: LmdbReader) => T): T {
  return closingSync(new LmdbReader(path), work);
}

/** The unnamed database of an LMDB environment. Keys and values are shared with a page cache: do not change them. */
export class LmdbReader implements Disposable {
  readonly #file: FileSource;
  readonly #meta: Meta;
  readonly #pages = new Map<number, Buffer>();
  /** For `copyNode`: the pages that were read ahead, the leaf that it is on, and its place there. */
  #ahead: { bytes: Buffer; first: number; end: number } | undefined;
  #leaf: Buffer | undefined;
  #place = 0;

  /** `path` is the environment's folder, or its data file. */
  constructor(path: string) {
    this.#file = new FileSource(lmdbDataFile(path));
    try {
      this.#meta = readNewestMeta(this.#file);
    } catch (error) {
      this.#file.close();
      throw error;
    }
  }

  get entryCount(): number {
    return this.#meta.entries;
  }

  get fileBytes(): number {
    return this.#file.size;
  }

  /** What `open_db` made, with the number of entries in each. Those entries cannot be read here. */
  namedDatabases(): { name: string; count: number }[] {
    if (this.#meta.depth === 0) return [];
    const found: { name: string; count: number }[] = [];
    for (const page of this.#leaves(this.#meta.root, 1).take(LEAVES_SEARCHED_FOR_NAMES)) {
      for (let index = 0; index < nodeCount(page); index++) {
        const node = this.#node(page, index);
        const tree = keyEnd(page, node);
        if (page.readUInt16LE(node + 4) !== NAMED_DATABASE || tree + TREE_BYTES > page.length) continue;
        found.push({ name: this.#entry(page, index).key.toString(), count: readUint64(page, tree + 32) });
      }
    }
    return found;
  }

  /** For a reader that would take their names for records. */
  refuseNamedDatabases(): void {
    // Names alone fit one page. Among many records, each is refused when it is read.
    const [first] = this.#meta.depth === 1 ? this.namedDatabases() : [];
    if (first) throw this.#named(first.name);
  }

  find(key: string | Buffer): LmdbEntry | undefined {
    if (this.#meta.depth === 0) return undefined;
    const wanted = typeof key === 'string' ? Buffer.from(key) : key;
    const page = this.#page(this.#leafFor(wanted, 0, wanted.length), this.#meta.depth);
    const index = this.#lastAtOrBelow(page, 0, wanted, 0, wanted.length);
    const entry = index < 0 ? undefined : this.#entry(page, index);
    return entry?.key.equals(wanted) ? entry : undefined;
  }

  get(key: string | Buffer): Buffer | undefined {
    return this.find(key)?.value();
  }

  /** For a value that may be too large to read at once. It serves until the reader is closed. */
  sourceOf(key: string): ByteSource | undefined {
    return this.find(key)?.source();
  }

  /**
   * Hands over the entry whose key is that range of `keys`. It is quick where each call has a higher key than the last.
   * False for whatever is not a small, sound entry, which `get` can then judge.
   */
  copyNode(keys: Uint8Array, start: number, end: number, taker: NodeTaker): boolean {
    if (this.#meta.depth === 0) return false;
    let node = this.#advance(keys, start, end);
    if (node < 0) {
      this.#leaf = this.#leafAhead(this.#leafFor(keys, start, end));
      this.#place = 0;
      if ((node = this.#advance(keys, start, end)) < 0) return false;
    }
    const page = this.#leaf as Buffer;
    const stop = keyEnd(page, node) + page.readUInt32LE(node);
    return page.readUInt16LE(node + 4) === 0 && stop <= page.length && taker.putNode(page, node, stop);
  }

  /** In bytewise key order. */
  *entries(): Generator<LmdbEntry> {
    let seen = 0;
    for (const page of this.#meta.depth === 0 ? [] : this.#leaves(this.#meta.root, 1)) {
      seen += nodeCount(page);
      if (seen > this.entryCount) break;
      for (let index = 0; index < nodeCount(page); index++) yield this.#entry(page, index);
    }
    if (seen !== this.entryCount) {
      throw this.#damage(`its header counts ${formatCount(this.entryCount)} entries, but its pages do not`);
    }
  }

  close(): void {
    this.#file.close();
  }

  [Symbol.dispose](): void {
    this.close();
  }

  *#leaves(pageNumber: number, level: number): Generator<Buffer> {
    const page = this.#page(pageNumber, level);
    if (level === this.#meta.depth) yield page;
    else for (let i = 0; i < nodeCount(page); i++) yield* this.#leaves(childOf(page, this.#node(page, i)), level + 1);
  }

  /** The number of the only leaf that can hold the key. */
  #leafFor(keys: Uint8Array, start: number, end: number): number {
    let pageNumber = this.#meta.root;
    for (let level = 1; level < this.#meta.depth; level++) {
      const page = this.#page(pageNumber, level);
      // A branch's first node has no key: it takes everything below the second.
      pageNumber = childOf(page, this.#node(page, this.#lastAtOrBelow(page, 1, keys, start, end)));
    }
    return pageNumber;
  }

  /** The key's node in the rest of the current leaf, or -1. */
  #advance(keys: Uint8Array, start: number, end: number): number {
    const page = this.#leaf;
    for (const count = page ? nodeCount(page) : 0; page && this.#place < count;) {
      const node = this.#node(page, this.#place++);
      const order = compareBytes(keys, start, end, page, node + NODE_HEADER_BYTES, keyEnd(page, node));
      if (order <= 0) return order === 0 ? node : -1;
    }
    return -1;
  }

  /** Valid until the next call. */
  #leafAhead(pageNumber: number): Buffer {
    const { pageSize, depth } = this.#meta;
    const pagesLeft = Math.floor(this.#file.size / pageSize) - pageNumber;
    const ahead = (this.#ahead ??= { bytes: Buffer.allocUnsafeSlow(READ_AHEAD_BYTES), first: 0, end: 0 });
    if (pagesLeft > 0 && (pageNumber < ahead.first || pageNumber >= ahead.end)) {
      const follows = pageNumber >= ahead.end && pageNumber < ahead.end + 4;
      const pages = follows ? Math.min(pagesLeft, READ_AHEAD_BYTES / pageSize) : 1;
      this.#file.read(pageNumber * pageSize, pages * pageSize, ahead.bytes);
      [ahead.first, ahead.end] = [pageNumber, pageNumber + pages];
    }
    const offset = (pageNumber - ahead.first) * pageSize;
    const page = ahead.bytes.subarray(offset, offset + pageSize);
    const isSound = pagesLeft > 0 && readUint64(page, 0) === pageNumber && this.#hasSoundHeader(page, depth);
    // `#page` tells of the damage.
    return isSound ? page : this.#page(pageNumber, depth);
  }

  #hasSoundHeader(page: Buffer, level: number): boolean {
    const nodes = nodeCount(page);
    const hasRightType = (page[10] & 0x6f) === (level === this.#meta.depth ? PAGE_KIND.leaf : PAGE_KIND.branch);
    return hasRightType && nodes >= 1 && PAGE_HEADER_BYTES + nodes * 2 <= page.length;
  }

  #lastAtOrBelow(page: Buffer, firstIndex: number, keys: Uint8Array, start: number, end: number): number {
    let low = firstIndex;
    let high = nodeCount(page);
    while (low < high) {
      const middle = (low + high) >>> 1;
      const node = this.#node(page, middle);
      if (compareBytes(keys, start, end, page, node + NODE_HEADER_BYTES, keyEnd(page, node)) >= 0) low = middle + 1;
      else high = middle;
    }
    return low - 1;
  }

  #page(pageNumber: number, level: number): Buffer {
    const page = this.#pages.get(pageNumber) ?? this.#readPages(pageNumber, this.#meta.pageSize);
    if (!this.#hasSoundHeader(page, level)) throw this.#damage(`page ${pageNumber} has a bad header`);
    if (this.#pages.size >= CACHED_PAGES) this.#pages.clear();
    this.#pages.set(pageNumber, page);
    return page;
  }

  #readPages(first: number, length: number): Buffer {
    const offset = first * this.#meta.pageSize;
    if (offset + length > this.#file.size) throw this.#damage(`page ${first} lies beyond the end of the file`);
    const bytes = this.#file.read(offset, length);
    if (readUint64(bytes, 0) !== first) throw this.#damage(`page ${first} holds other data`);
    return bytes;
  }

  #node(page: Buffer, index: number): number {
    const node = page.readUInt16LE(PAGE_HEADER_BYTES + index * 2);
    if (node + NODE_HEADER_BYTES <= page.length && keyEnd(page, node) <= page.length) return node;
    throw this.#damage(`a key runs past the end of page ${readUint64(page, 0)}`);
  }

  #entry(page: Buffer, index: number): LmdbEntry {
    const node = this.#node(page, index);
    const key = page.subarray(node + NODE_HEADER_BYTES, keyEnd(page, node));
    if (key.length === 0) throw this.#damage(`page ${readUint64(page, 0)} has an entry without a key`);
    return { key, value: () => this.#value(page, node), source: () => this.#source(page, node) };
  }

  #value(page: Buffer, node: number): Buffer {
    const start = keyEnd(page, node);
    const size = page.readUInt32LE(node);
    const flags = page.readUInt16LE(node + 4);
    if (flags > VALUE_ON_OWN_PAGES) {
      throw this.#named(page.toString('utf8', node + NODE_HEADER_BYTES, start));
    }
    if (start + (flags ? 8 : size) > page.length) {
      throw this.#damage(`a value runs past the end of page ${readUint64(page, 0)}`);
    }
    if (!flags) return page.subarray(start, start + size);
    return this.#readPages(readUint64(page, start), PAGE_HEADER_BYTES + size).subarray(PAGE_HEADER_BYTES);
  }

  #source(page: Buffer, node: number): ByteSource {
    const [start, size] = [keyEnd(page, node), page.readUInt32LE(node)];
    const isLarge = page.readUInt16LE(node + 4) === VALUE_ON_OWN_PAGES && start + 8 <= page.length;
    const offset = isLarge ? readUint64(page, start) * this.#meta.pageSize + PAGE_HEADER_BYTES : Infinity;
    // `#value` tells of any damage.
    if (offset + size > this.#file.size) return memorySource(this.#value(page, node));
    this.#readPages(readUint64(page, start), PAGE_HEADER_BYTES);
    return { size, read: (from: number, length: number) => this.#file.read(offset + from, length) };
  }

  #named(name: string): BoxwoodError {
    const reason = `the LMDB holds named databases, such as ${JSON.stringify(name)}, and only the unnamed one can be read`;
    const hint = 'With py-lmdb, copy the entries of open_db(NAME) into a new LMDB.';
    return new BoxwoodError('unsupported-format', reason, { path: this.#file.path }, { hint });
  }

  #damage(detail: string): BoxwoodError {
    return new BoxwoodError('corrupt', `the LMDB is damaged: ${detail}`, { path: this.#file.path });
  }
}

/** LMDB's order. For short keys this takes a tenth of the time of `Buffer.compare`. */
export function compareBytes(
  a: Uint8Array,
  aStart: number,
  aEnd: number,
  b: Uint8Array,
  bStart: number,
  bEnd: number,
): number {
  for (; aStart < aEnd && bStart < bEnd; aStart++, bStart++) if (a[aStart] !== b[bStart]) return a[aStart] - b[bStart];
  return aEnd - aStart - (bEnd - bStart);
}

function readUint64(bytes: Buffer, offset: number): number {
  return bytes.readUInt32LE(offset) + bytes.readUInt32LE(offset + 4) * 2 ** 32;
}

function nodeCount(page: Buffer): number {
  return (page.readUInt16LE(12) - PAGE_HEADER_BYTES) >> 1;
}

function keyEnd(page: Buffer, node: number): number {
  return node + NODE_HEADER_BYTES + page.readUInt16LE(node + 6);
}

function childOf(page: Buffer, node: number): number {
  return page.readUIntLE(node, 6);
}

/** The first two pages describe the last two commits. */
function readNewestMeta(file: FileSource): Meta {
  const head = file.read(0, Math.min(file.size, HEAD_BYTES));
  const other = !isLmdbHead(head) && whatItIs(head);
  if (other) throw new BoxwoodError('unknown-format', other, { path: file.path });
  const first = readMeta(file, 0);
  const second = readMeta(file, first.pageSize);
  const meta = second.transaction > first.transaction ? second : first;
  const place = { path: file.path };
  // The last page number may be higher: LMDB does not write pages that it freed within their own transaction.
  const leastBytes = Math.max(meta.usedPages, meta.depth > 0 ? meta.root + 1 : 0) * meta.pageSize;
  if (file.size < leastBytes) {
    const sizes = `${formatCount(file.size)} bytes, and its header needs at least ${formatCount(leastBytes)}`;
    throw new BoxwoodError('truncated', `the LMDB is truncated: the file has ${sizes}`, place);
  }
  if (meta.flags !== 0) {
    throw new BoxwoodError('unsupported-format', 'the LMDB has duplicate, reversed or integer keys', place);
  }
  return meta;
}

function readMeta(file: FileSource, offset: number): Meta {
  const bytes = file.read(offset, META_BYTES);
  const place = { path: file.path };
  const format = dataFormatOf(bytes);
  if (format !== undefined && format !== DATA_FORMAT) {
    const reason = `the LMDB has data format ${format}, and only format 1, of LMDB 0.9, can be read`;
    const hint =
      format === 3
        ? 'LMDB 1.0 wrote it. With py-lmdb 3, copy its entries into a new LMDB that is opened with lib_version=0.'
        : 'Read its entries with the program that wrote it, and write them again with py-lmdb.';
    throw new BoxwoodError('unsupported-format', reason, place, { hint });
  }
  if (bytes.readUInt32LE(16) !== MAGIC) {
    throw new BoxwoodError('corrupt', `not an LMDB file, or its header is damaged`, { ...place, offset });
  }
  // Two 48-byte tree descriptions: the free list's at 40, which also holds the page size, and the data's at 88.
  const pagesOfTree = (tree: number): number =>
    readUint64(bytes, tree + 8) + readUint64(bytes, tree + 16) + readUint64(bytes, tree + 24);
  const meta: Meta = {
    pageSize: bytes.readUInt32LE(40),
    flags: bytes.readUInt16LE(92),
    depth: bytes.readUInt16LE(94),
    entries: readUint64(bytes, 120),
    usedPages: 2 + pagesOfTree(40) + pagesOfTree(88),
    root: readUint64(bytes, 128),
    transaction: bytes.readBigUInt64LE(144),
  };
  const isPowerOfTwo = (meta.pageSize & (meta.pageSize - 1)) === 0;
  if (!isPowerOfTwo || meta.pageSize < 256 || meta.pageSize > 65536 || meta.depth > MAX_DEPTH) {
    throw new BoxwoodError('corrupt', 'the LMDB header is damaged', { ...place, offset });
  }
  return meta;
}
