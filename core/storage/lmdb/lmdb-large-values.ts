// Writes a new LMDB 0.9 file in one pass, for values of some kilobytes or more, with keys in any order. Each value goes
// straight to pages of its own, and the tree is built over the sorted keys at the end. The library would hold each
// value in a transaction first, and leave pages half empty where keys come out of order.
import { join } from 'node:path';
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
import { checkKey, type LmdbWriter } from './lmdb-writer.ts';

/** Small values wait in memory for their leaves. Beyond this they get pages of their own too, which LMDB allows. */
const MOST_WAITING_BYTES = 64 << 20;
/** A program that opens the file without a map size of its own can add this much. */
const ROOM_TO_GROW_BYTES = 1 << 30;
const NO_PAGE = 0xffff_ffff_ffff_ffffn;
const ZEROS = Buffer.alloc(2 * PAGE_BYTES);

/** A node as a page holds it. */
interface TreeNode {
  key: Buffer;
  /** A leaf's value size and flags, or a branch's child page. */
  head: number;
  /** A small value, or the first page of a large one. */
  tail: Uint8Array;
}

/** Like `writeLmdb`, but it holds every key in memory, and no key may be put twice. */
export async function writeLargeValueLmdb<T>(folder: string, fill: (writer: LmdbWriter) => T | Promise<T>): Promise<T> {
  const file = new Appender(join(folder, LMDB_DATA_FILE));
  try {
    const builder = new Builder(file);
    const result = await fill(builder);
    await file.finish(builder.writeTree());
    return result;
  } finally {
    await file.close();
  }
}

class Builder implements LmdbWriter {
  readonly #file: Appender;
  readonly #entries: TreeNode[] = [];
  readonly #pageCounts = { [PAGE_KIND.branch]: 0, [PAGE_KIND.leaf]: 0, [PAGE_KIND.value]: 0 };
  #waitingBytes = 0;

  constructor(file: Appender) {
    this.#file = file;
    file.append(ZEROS);
  }

  put(name: string | Buffer, value: Uint8Array): void {
    checkKey(name);
    const key = Buffer.from(name);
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
    const entries = this.#entries.sort((a, b) => a.key.compare(b.key));
    const repeated = entries.find(({ key }, index) => index > 0 && key.equals(entries[index - 1].key));
    if (repeated) throw new Error(`The key ${repeated.key.toString()} was put twice`);
    let level = this.#writeLevel(entries, PAGE_KIND.leaf);
    let depth = Math.min(1, level.length);
    for (; level.length > 1; depth++) level = this.#writeLevel(level, PAGE_KIND.branch);
    return Buffer.concat([0, 1].map((page) => this.#metaPage(page, depth, level.at(0)?.head)));
  }

  #nextPage(): number {
    return this.#file.size / PAGE_BYTES;
  }

  /** Returns the nodes of the level above. */
  #writeLevel(nodes: TreeNode[], kind: typeof PAGE_KIND.leaf | typeof PAGE_KIND.branch): TreeNode[] {
    const parents: TreeNode[] = [];
    for (let start = 0, end = 0; start < nodes.length; start = end) {
      let free = PAGE_BYTES - PAGE_HEADER_BYTES;
      while (end < nodes.length && (free -= 2 + sizeOf(nodes[end])) >= 0) end++;
      // A branch needs two children.
      if (kind === PAGE_KIND.branch && end === nodes.length - 1) end--;
      const held = nodes.slice(start, end);
      parents.push({ key: held[0].key, head: this.#nextPage(), tail: ZEROS.subarray(0, 0) });
      // A branch's first node has no key: it takes everything below the second.
      if (kind === PAGE_KIND.branch) held[0] = { ...held[0], key: ZEROS.subarray(0, 0) };
      this.#file.append(treePage(this.#nextPage(), kind, held));
      this.#pageCounts[kind]++;
    }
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
    put(120, this.#entries.length);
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
