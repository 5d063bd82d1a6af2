// Which part each node goes to. With every method, the parts' sizes differ by at most one.
import { crc32 } from 'node:zlib';
import { Random } from '../../base/random.ts';
import type { Book } from './graph.ts';

export type Method = 'random' | 'range' | 'hash' | 'cluster';

/** Consecutive runs, the longer ones first. */
export function byRange(count: number, parts: number): Book {
  const book = new Uint32Array(count);
  for (let part = 0, start = 0; part < parts; part++) {
    const size = Math.floor(count / parts) + Number(part < count % parts);
    book.fill(part, start, (start += size));
  }
  return book;
}

export function atRandom(count: number, parts: number, seed: number): Book {
  return new Random(seed).shuffle(byRange(count, parts));
}

/** Even cuts of the ids in the order of their hashes: no seed and no input order matters, and growth moves few nodes. */
export function byHash(ids: string[], parts: number): Book {
  const hashes = Uint32Array.from(ids, (id) => new Random(crc32(id)).uint32());
  const order = Uint32Array.from(ids.keys()).sort((a, b) => hashes[a] - hashes[b] || (ids[a] < ids[b] ? -1 : 1));
  const book = new Uint32Array(ids.length);
  byRange(ids.length, parts).forEach((part, position) => (book[order[position]] = part));
  return book;
}
