// Writes a new LMDB 0.9 file in one pass. Each large value goes straight to pages of its own, and the tree is built over
// the sorted keys at the end. The library would hold each value in a transaction first, and leave pages half empty
// where keys come out of order.
import { join } from 'node:path';
import { Column } from '../../base/columns.ts';
import { checkpoint, silentContext, type Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { ByteWriter } from '../../formats/bytes/byte-writer.ts';
import { KeyTable } from '../../formats/text/key-table.ts';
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
const NO_PAGE = 0xffff_ffff_ffff_ffffn;
const ZEROS = Buffer.alloc(2 * PAGE_BYTES);
const NOTHING = new Uint8Array();
const HEAD_BYTES = 6;
const NODES_PER_STEP = 1 << 13;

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

/** For keys that come in bytewise order, so that none need wait in memory. */
export function writeSortedLmdb<T>(folder: string, fill: Fill<T>): Promise<T> {
  return writeLmdb(folder, fill, true);
}

/** `folder` should be a staged output: its `commit` is what makes the data durable. */
export async function writeLmdb<T>(
  folder: string,
  fill: Fill<T>,
  keysAscend = false,
  context: Pick<Context, 'signal'> = silentContext(),
): Promise<T> {
  const waiting = keysAscend ? undefined : new WaitingNodes();
  const file = new Appender(join(folder, LMDB_DATA_FILE));
  try {
    const writer = new LmdbWriter(file, waiting);
    const result = await fill(writer);
    await file.finish(await writer.writeTree(context));
    return result;
  } finally {
    waiting?.close();
    await file.close();
  }
}

/** The entries that wait to be sorted. As objects, tens of millions would not fit the heap. */
class WaitingNodes {
  tailBytes = 0;
  readonly #keys = new KeyTable();
  /** Each node's head and tail. */
  readonly #rests = new ByteWriter();
  readonly #ends = new Column();

  push({ key, head, tail }: TreeNode): void {
    const rests = this.#rests;
    this.#keys.pushAll({ bytes: key, ends: Uint32Array.of(key.length) });
    rests.length = rests.reserve(HEAD_BYTES).writeUIntLE(head, rests.length, HEAD_BYTES);
    rests.append(tail);
    this.#ends.push(rests.length);
    this.tailBytes += tail.length;
  }

  /** Some thousands at a time. */
  async *sorted(context: Pick<Context, 'signal'>): AsyncGenerator<TreeNode[]> {
    const [order, rests] = [await this.#keys.order(context), this.#rests.bytes];
    for (let from = 0; from < order.length; from += NODES_PER_STEP) {
      const rows = order.subarray(from, from + NODES_PER_STEP);
      const { bytes, ends } = this.#keys.packRows(rows);
      yield Array.from(rows, (row, index) => {
        const start = row > 0 ? this.#ends.get(row - 1) : 0;
        return {
          key: bytes.subarray(index > 0 ? ends[index - 1] : 0, ends[index]),
          head: rests.readUIntLE(start, HEAD_BYTES),
          tail: rests.subarray(start + HEAD_BYTES, this.#ends.get(row)),
        };
      });
      await checkpoint(context);
    }
  }

  close(): void {
    this.#keys.close();
    this.#ends.close();
  }
}

class LmdbWriter {
  readonly #file: Appender;
  readonly #leaves: Level;
  /** Undefined where the keys come in order. */
  readonly #waiting: WaitingNodes | undefined;
  #lastKey: Uint8Array = NOTHING;
  #count = 0;
  #valuePages = 0;
  #branchPages = 0;

  constructor(file: Appender, waiting: WaitingNodes | undefined) {
    this.#file = file;
    this.#leaves = new Level(file, PAGE_KIND.leaf);
    this.#waiting = waiting;
    file.append(ZEROS);
  }

  /**
   * Copies the value, but keeps a key that is given as bytes. No key may be put twice. Returns where in the file the value
   * starts, unless it is small and waits for its leaf.
   */
  put(name: string | Buffer, value: Uint8Array): number | undefined {
    const key = typeof name === 'string' ? Buffer.from(name) : name;
    checkKey(key);
    const isSmall = NODE_HEADER_BYTES + key.length + value.length <= LARGEST_NODE_BYTES;
    const isInLeaf = isSmall && (this.#waiting?.tailBytes ?? 0) < MOST_WAITING_BYTES;
    const offset = isInLeaf ? undefined : this.#file.size + PAGE_HEADER_BYTES;
    const node = isInLeaf ? { key, head: value.length, tail: value } : this.#onOwnPages(key, value);
    if (this.#waiting) this.#waiting.push(node);
    else this.#addEntry(node);
    return offset;
  }

  /** Copies an entry from another file's leaf, unless `put` would store it differently. The caller sees to the order. */
  putNode(page: Buffer, start: number, end: number): boolean {
    const keyBytes = page.readUInt16LE(start + 6);
    if (this.#waiting || end - start > LARGEST_NODE_BYTES || keyBytes === 0 || keyBytes > MAX_KEY_BYTES) return false;
    this.#leaves.addStored(page, start, end);
    this.#count++;
    return true;
  }

  /** See `Appender.dropsSynced`. */
  dropSynced(): void {
    this.#file.dropsSynced = true;
  }

  /** See `Appender.writesDirectly`. */
  writeDirectly(): void {
    this.#file.writesDirectly = true;
  }

  /** See `Appender.startSync`. */
  startSync(): void {
    this.#file.startSync();
  }

  /** See `Appender.keepUp`. */
  keepUp(): Promise<void> {
    return this.#file.keepUp();
  }

  /** Returns the two meta pages. */
  async writeTree(context: Pick<Context, 'signal'>): Promise<Buffer> {
    for await (const nodes of this.#waiting?.sorted(context) ?? []) {
      for (const node of nodes) this.#addEntry(node);
      await this.keepUp();
    }
    let level = this.#leaves.finish();
    let depth = Math.min(1, level.pages);
    for (; level.pages > 1; depth++) {
      const branches = new Level(this.#file, PAGE_KIND.branch);
      const nodes = level.parents();
      for (let left = level.pages; left > 2; left--) branches.add(nodes.next().value as TreeNode);
      // A branch needs two children, so the last two stay together.
      const [last, next] = nodes;
      branches.add(last, next);
      branches.add(next);
      level = branches.finish();
      this.#branchPages += level.pages;
    }
    const [root] = level.parents();
    return Buffer.concat([0, 1].map((page) => this.#metaPage(page, depth, (root as TreeNode | undefined)?.head)));
  }

  #onOwnPages(key: Buffer, value: Uint8Array): TreeNode {
    const pages = Math.ceil((PAGE_HEADER_BYTES + value.length) / PAGE_BYTES);
    const header = startPage(Buffer.allocUnsafe(PAGE_HEADER_BYTES).fill(0), nextPage(this.#file), PAGE_KIND.value);
    header.writeUInt32LE(pages, 12);
    this.#file.append(header);
    this.#file.append(value);
    this.#file.append(ZEROS.subarray(0, pages * PAGE_BYTES - PAGE_HEADER_BYTES - value.length));
    this.#valuePages += pages;
    return { key, head: value.length + VALUE_ON_OWN_PAGES * 2 ** 32, tail: header.subarray(0, 8) };
  }

  #addEntry(node: TreeNode): void {
    if (Buffer.compare(node.key, this.#lastKey) <= 0) {
      throw new BoxwoodError('corrupt', 'the key comes twice, or out of order', {
        key: Buffer.from(node.key).toString(),
      });
    }
    this.#lastKey = node.key;
    this.#leaves.add(node);
    this.#count++;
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
    put(96, this.#branchPages);
    put(104, this.#leaves.pages);
    put(112, this.#valuePages);
    put(120, this.#count);
    put(128, root ?? NO_PAGE);
    put(136, nextPage(this.#file) - 1);
    put(144, number); // the transaction
    return page;
  }
}

function nextPage(file: Appender): number {
  return file.size / PAGE_BYTES;
}

function startPage(page: Buffer, number: number, kind: number): Buffer {
  page.writeUIntLE(number, 0, 6);
  page.writeUInt16LE(kind, 10);
  return page;
}

function sizeOf({ key, tail }: TreeNode): number {
  return 2 * Math.ceil((NODE_HEADER_BYTES + key.length + tail.length) / 2);
}

/** The pages of one level of the tree. The nodes' offsets follow a page's header, and the nodes fill it from its end. */
class Level {
  /** How many have been written. */
  pages = 0;
  /** For each, a node's header and its first key. */
  readonly #parents = new ByteWriter(PAGE_BYTES);
  readonly #file: Appender;
  readonly #kind: number;
  readonly #page = Buffer.alloc(PAGE_BYTES);
  /** Where the header for the page that is being filled lies in `#parents`. */
  #parentStart = 0;
  #freeStart = PAGE_HEADER_BYTES;
  #freeEnd = PAGE_BYTES;

  constructor(file: Appender, kind: number) {
    this.#file = file;
    this.#kind = kind;
  }

  /** Starts a new page unless this one has room for the node, and for `next` too. */
  add(node: TreeNode, next?: TreeNode): void {
    if (2 + sizeOf(node) + (next ? 2 + sizeOf(next) : 0) > this.#freeEnd - this.#freeStart) this.#writePage();
    if (this.#freeEnd === PAGE_BYTES) {
      this.#startPage(node.key);
      // A branch's first node has no key: it takes everything below the second.
      if (this.#kind === PAGE_KIND.branch) node = { ...node, key: NOTHING };
    }
    const offset = (this.#freeEnd -= sizeOf(node));
    this.#freeStart = this.#page.writeUInt16LE(offset, this.#freeStart);
    this.#page.writeUIntLE(node.head, offset, HEAD_BYTES);
    this.#page.writeUInt16LE(node.key.length, offset + 6);
    this.#page.set(node.key, offset + NODE_HEADER_BYTES);
    this.#page.set(node.tail, offset + NODE_HEADER_BYTES + node.key.length);
  }

  /** The same for a leaf's node that is laid out already. */
  addStored(source: Buffer, start: number, end: number): void {
    const size = (end - start + 1) & ~1;
    if (2 + size > this.#freeEnd - this.#freeStart) this.#writePage();
    if (this.#freeEnd === PAGE_BYTES) {
      const keyStart = start + NODE_HEADER_BYTES;
      this.#startPage(source.subarray(keyStart, keyStart + source.readUInt16LE(start + 6)));
    }
    this.#freeStart = this.#page.writeUInt16LE((this.#freeEnd -= size), this.#freeStart);
    source.copy(this.#page, this.#freeEnd, start, end);
  }

  finish(): this {
    if (this.#freeEnd < PAGE_BYTES) this.#writePage();
    return this;
  }

  /** A node for each page. */
  *parents(): Generator<TreeNode> {
    const { bytes, length } = this.#parents;
    for (let start = 0; start < length;) {
      const end = start + NODE_HEADER_BYTES + bytes.readUInt16LE(start + 6);
      yield { key: bytes.subarray(start + NODE_HEADER_BYTES, end), head: bytes.readUIntLE(start, 6), tail: NOTHING };
      start = end;
    }
  }

  #startPage(firstKey: Uint8Array): void {
    const parents = this.#parents;
    this.#parentStart = parents.length;
    parents.length = parents.reserve(NODE_HEADER_BYTES).writeUInt16LE(firstKey.length, parents.length + 6);
    parents.append(firstKey);
  }

  #writePage(): void {
    const page = startPage(this.#page, nextPage(this.#file), this.#kind);
    page.writeUInt16LE(this.#freeStart, 12);
    page.writeUInt16LE(this.#freeEnd, 14);
    this.#parents.bytes.writeUIntLE(nextPage(this.#file), this.#parentStart, 6);
    this.pages++;
    this.#file.append(page);
    page.fill(0);
    this.#freeStart = PAGE_HEADER_BYTES;
    this.#freeEnd = PAGE_BYTES;
  }
}
