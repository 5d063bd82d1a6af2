// Writes a new LMDB 0.9 file in one pass. Each large value goes straight to pages of its own, and the tree is built over
// the sorted keys at the end. The library would hold each value in a transaction first, and leave pages half empty
// where keys come out of order.
import { join } from 'node:path';
import { BoxwoodError } from '../../base/errors.ts';
import { Appender } from '../appender.ts';
import {
  DATA_FORMAT,
  LARGEST_NODE_BYTES,
  MAGIC,
  NODE_HEADER_BYTES,
  PAGE_BYTES,
  PAGE_HEADER_BYTES,
  PAGE_KIND,
  VALUE_ON_OWN_PAGES,
} from './lmdb-layout.ts';
import { LMDB_DATA_FILE } from './lmdb-reader.ts';

const MAX_KEY_BYTES = 511;
/** Small values wait in memory for their leaves. Beyond this they get pages of their own too, which LMDB allows. */
const MOST_WAITING_BYTES = 64 << 20;
/** A program that opens the file without a map size of its own can add this much. */
const ROOM_TO_GROW_BYTES = 1 << 30;
/** Of keys in order, so many wait before their leaves are written. */
const WAITING_IN_ORDER = 4096;
const NO_PAGE = 0xffff_ffff_ffff_ffffn;
const ZEROS = Buffer.alloc(2 * PAGE_BYTES);

/** A node as a page holds it. */
interface TreeNode {
  key: Uint8Array;
  /** A leaf's value size and flags, or a branch's child page. */
  head: number;
  /** A small value, or the first page of a large one. */
  tail: Uint8Array;
}

export function checkKey(key: string | Buffer): void {
  const bytes = Buffer.byteLength(key);
  if (bytes === 0) throw new BoxwoodError('bad-key', 'the key is empty');
  if (bytes > MAX_KEY_BYTES) {
    const reason = `the key has ${bytes} bytes, and LMDB allows ${MAX_KEY_BYTES}`;
    throw new BoxwoodError('bad-key', reason, { key: key.toString() });
  }
}

type Fill<T> = (writer: LmdbWriter) => T | Promise<T>;

/** For keys that come in bytewise order, of which few are held in memory. */
export function writeSortedLmdb<T>(folder: string, fill: Fill<T>): Promise<T> {
  return writeLmdb(folder, fill, true);
}

/** `folder` should be a staged output: its `commit` is what makes the data durable. */
export async function writeLmdb<T>(folder: string, fill: Fill<T>, keysAscend = false): Promise<T> {
  const file = new Appender(join(folder, LMDB_DATA_FILE));
  try {
    const writer = new LmdbWriter(file, keysAscend);
    const result = await fill(writer);
    await file.finish(writer.writeTree());
    return result;
  } finally {
    await file.close();
  }
}

class LmdbWriter {
  readonly #file: Appender;
  readonly #keysAscend: boolean;
  /** Those that are in no leaf yet. */
  readonly #entries: TreeNode[] = [];
  readonly #leaves: TreeNode[] = [];
  #count = 0;
  readonly #pageCounts = { [PAGE_KIND.branch]: 0, [PAGE_KIND.leaf]: 0, [PAGE_KIND.value]: 0 };
  #waitingBytes = 0;

  constructor(file: Appender, keysAscend: boolean) {
    this.#keysAscend = keysAscend;
    this.#file = file;
    file.append(ZEROS);
  }

  /** Copies the value. No key may be put twice. */
  put(name: string | Buffer, value: Uint8Array): void {
    const key = Buffer.from(name);
    checkKey(key);
    if (this.#keysAscend && this.#entries.length >= WAITING_IN_ORDER) this.#writeLeaves(false);
    this.#count++;
    const isSmall = NODE_HEADER_BYTES + key.length + value.length <= LARGEST_NODE_BYTES;
    if (isSmall && this.#waitingBytes < MOST_WAITING_BYTES) {
      this.#waitingBytes += value.length;
      this.#entries.push({ key, head: value.length, tail: Buffer.from(value) });
      return;
    }
    const pages = Math.ceil((PAGE_HEADER_BYTES + value.length) / PAGE_BYTES);
    const header = startPage(Buffer.allocUnsafe(PAGE_HEADER_BYTES).fill(0), this.#nextPage(), PAGE_KIND.value);
    header.writeUInt32LE(pages, 12);
    this.#entries.push({ key, head: value.length + VALUE_ON_OWN_PAGES * 2 ** 32, tail: header.subarray(0, 8) });
    this.#file.append(header);
    this.#file.append(value);
    this.#file.append(ZEROS.subarray(0, pages * PAGE_BYTES - PAGE_HEADER_BYTES - value.length));
    this.#pageCounts[PAGE_KIND.value] += pages;
  }

  /** Returns the two meta pages. */
  writeTree(): Buffer {
    if (!this.#keysAscend) this.#entries.sort((a, b) => Buffer.compare(a.key, b.key));
    this.#writeLeaves(true);
    let level = this.#leaves;
    let depth = Math.min(1, level.length);
    for (; level.length > 1; depth++) level = this.#writeLevel(level, PAGE_KIND.branch);
    return Buffer.concat([0, 1].map((page) => this.#metaPage(page, depth, level.at(0)?.head)));
  }

  #nextPage(): number {
    return this.#file.size / PAGE_BYTES;
  }

  #writeLeaves(isLast: boolean): void {
    const entries = this.#entries;
    const late = entries.find(({ key }, index) => index > 0 && Buffer.compare(key, entries[index - 1].key) <= 0);
    if (late) throw new BoxwoodError('corrupt', 'the key comes twice, or out of order', { key: `${late.key}` });
    for (const leaf of this.#writeLevel(entries, PAGE_KIND.leaf, isLast)) this.#leaves.push(leaf);
    this.#waitingBytes = 0;
  }

  /** Takes the nodes that it writes out of `nodes`, and returns their parents. Only a last page may be part empty. */
  #writeLevel(nodes: TreeNode[], kind: typeof PAGE_KIND.leaf | typeof PAGE_KIND.branch, isLast = true): TreeNode[] {
    const parents: TreeNode[] = [];
    let start = 0;
    for (let end = 0; start < nodes.length; start = end) {
      let free = PAGE_BYTES - PAGE_HEADER_BYTES;
      while (end < nodes.length && (free -= 2 + sizeOf(nodes[end])) >= 0) end++;
      if (end === nodes.length && !isLast) break;
      // A branch needs two children.
      if (kind === PAGE_KIND.branch && end === nodes.length - 1) end--;
      const held = nodes.slice(start, end);
      // The key is copied, so that it keeps no values alive in Node's pool of buffers.
      parents.push({ key: new Uint8Array(held[0].key), head: this.#nextPage(), tail: ZEROS.subarray(0, 0) });
      // A branch's first node has no key: it takes everything below the second.
      if (kind === PAGE_KIND.branch) held[0] = { ...held[0], key: ZEROS.subarray(0, 0) };
      this.#file.append(treePage(this.#nextPage(), kind, held));
      this.#pageCounts[kind]++;
    }
    nodes.splice(0, start);
    return parents;
  }

  #metaPage(number: number, depth: number, root?: number): Buffer {
    const page = startPage(Buffer.alloc(PAGE_BYTES), number, PAGE_KIND.meta);
    const put = (at: number, value: number | bigint): void => void page.writeBigUInt64LE(BigInt(value), at);
    page.writeUInt32LE(MAGIC, 16);
    page.writeUInt32LE(DATA_FORMAT, 20);
    put(32, this.#file.size + ROOM_TO_GROW_BYTES);
    // The tree of free pages, which is empty. Its first fields hold the page size and say that its keys are integers.
    page.writeUInt32LE(PAGE_BYTES, 40);
    page.writeUInt16LE(8, 44);
    put(80, NO_PAGE);
    page.writeUInt16LE(depth, 94);
    put(96, this.#pageCounts[PAGE_KIND.branch]);
    put(104, this.#pageCounts[PAGE_KIND.leaf]);
    put(112, this.#pageCounts[PAGE_KIND.value]);
    put(120, this.#count);
    put(128, root ?? NO_PAGE);
    put(136, this.#nextPage() - 1);
    put(144, number); // the transaction
    return page;
  }
}

function startPage(page: Buffer, number: number, kind: number): Buffer {
  page.writeUIntLE(number, 0, 6);
  page.writeUInt16LE(kind, 10);
  return page;
}

function sizeOf({ key, tail }: TreeNode): number {
  return 2 * Math.ceil((NODE_HEADER_BYTES + key.length + tail.length) / 2);
}

/** The nodes' offsets follow the header, and the nodes fill the page from its end. */
function treePage(number: number, kind: number, nodes: TreeNode[]): Buffer {
  const page = startPage(Buffer.alloc(PAGE_BYTES), number, kind);
  let offset = PAGE_BYTES;
  nodes.forEach((node, index) => {
    offset -= sizeOf(node);
    page.writeUInt16LE(offset, PAGE_HEADER_BYTES + 2 * index);
    page.writeUIntLE(node.head, offset, 6);
    page.writeUInt16LE(node.key.length, offset + 6);
    page.set(node.key, offset + NODE_HEADER_BYTES);
    page.set(node.tail, offset + NODE_HEADER_BYTES + node.key.length);
  });
  page.writeUInt16LE(PAGE_HEADER_BYTES + 2 * nodes.length, 12);
  page.writeUInt16LE(offset, 14);
  return page;
}
