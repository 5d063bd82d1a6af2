// `__keys__` and the nbb file, for work on all of a DB's images, however many there are.
import { appendFileSync, writeFileSync } from 'node:fs';
import { Column } from '../../base/columns.ts';
import { checkpoint, inSteps, type Context } from '../../base/context.ts';
import { at, BoxwoodError } from '../../base/errors.ts';
import { batchesOf } from '../../base/threads/pool.ts';
import type { ByteSource } from '../../formats/bytes/byte-source.ts';
import { parsePlainJson, stringifyPythonJson } from '../../formats/json/python-json.ts';
import { keyAt, KeyTable, packKeys, type PackedKeys } from '../../formats/text/key-table.ts';
import type { LmdbReader } from '../../storage/lmdb/lmdb-reader.ts';
import { readNbbPieces } from './nbb-file.ts';
import { KEYS_ENTRY } from './record.ts';

const PIECE_BYTES = 1 << 20;
const KEYS_PER_PIECE = 1 << 13;
/** A quote after one of these may open a key or lie inside one. */
const UNSAFE_BEFORE_QUOTE = Buffer.from('\\[, \t\r\n');

type Cancellable = Pick<Context, 'signal'>;

export function parseListedKeys(text: string): string[] {
  const keys = parsePlainJson(text);
  if (Array.isArray(keys) && keys.every((key) => typeof key === 'string')) return keys;
  throw new BoxwoodError('corrupt', 'this must be a JSON list of keys');
}

/** The keys in the value of `__keys__`, some thousands at a time. */
export async function* listedKeyPieces(
  value: ByteSource,
  path: string,
  context: Cancellable,
  pieceBytes = PIECE_BYTES,
): AsyncGenerator<PackedKeys> {
  for (let start = 0, wanted = pieceBytes; ;) {
    await checkpoint(context);
    const bytes = value.read(start, Math.min(wanted, value.size - start));
    const isLast = start + bytes.length === value.size;
    const end = isLast ? bytes.length : endOfLastKey(bytes);
    if (end === 0 && !isLast) {
      wanted *= 2;
      continue;
    }
    // A later piece starts at a comma, so it gets a key to follow.
    const text = `${start > 0 ? '[""' : ''}${bytes.toString('utf8', 0, end)}${isLast ? '' : ']'}`;
    yield packKeys(at({ path, key: KEYS_ENTRY }, () => parseListedKeys(text)).slice(Number(start > 0)));
    if (isLast) return;
    start += end;
  }
}

/** 0 if no key is sure to end here. */
function endOfLastKey(bytes: Buffer): number {
  let quote = bytes.lastIndexOf('",');
  while (quote > 0 && UNSAFE_BEFORE_QUOTE.includes(bytes[quote - 1])) quote = bytes.lastIndexOf('",', quote - 1);
  return quote > 0 ? quote + 1 : 0;
}

/** Writes the value of `__keys__` that lists these rows to a file. */
export async function writeListedKeys(
  path: string,
  keys: KeyTable,
  rows: Uint32Array,
  context: Cancellable,
): Promise<void> {
  writeFileSync(path, '[');
  await inSteps(rows.length, context, (from, to) => {
    const packed = keys.packRows(rows.subarray(from, to));
    const list = stringifyPythonJson(Array.from(packed.ends, (_, index) => keyAt(packed, index)));
    appendFileSync(path, `${from > 0 ? ', ' : ''}${list.slice(1, -1)}`);
  });
  appendFileSync(path, ']');
}

export class ImageListing {
  /** The listed keys, by row. */
  readonly keys = new KeyTable();
  /** How many are listed. */
  count = 0;
  /** One more than each box count, so that 0 means none. */
  readonly #counts = new Column();
  /** Keys that have a box count but are not listed, and those counts. */
  readonly #unlisted = { keys: new KeyTable(), counts: new Column() };

  /** In the order of `__keys__`, or in key order where that entry is missing. */
  async readKeys(lmdb: LmdbReader, path: string, context: Cancellable): Promise<void> {
    const listed = lmdb.sourceOf(KEYS_ENTRY);
    for await (const piece of listed ? listedKeyPieces(listed, path, context) : storedKeyPieces(lmdb)) {
      this.keys.pushAll(piece);
      await checkpoint(context);
    }
    this.count = this.keys.count;
    await this.keys.index(context);
  }

  async readCounts(nbbFile: string, context: Cancellable): Promise<void> {
    for await (const { keys, counts } of readNbbPieces(nbbFile, context)) {
      this.keys.findAll(keys).forEach((row, index) => {
        if (row < 0) this.set(keyAt(keys, index), counts[index]);
        else this.setCount(row, counts[index]);
      });
    }
  }

  /** -1 if it is not listed. */
  rowOf(key: string): number {
    return this.keys.indexOf(key);
  }

  countAt(row: number): number | undefined {
    return this.#counts.get(row) > 0 ? this.#counts.get(row) - 1 : undefined;
  }

  setCount(row: number, count: number): void {
    this.#counts.set(row, count + 1);
  }

  /** With `set`, what `ImageDb` needs of a `Map` of box counts. */
  get(key: string): number | undefined {
    const row = this.keys.indexOf(key);
    if (row >= 0) return this.countAt(row);
    const other = this.#unlisted.keys.indexOf(key);
    return other < 0 ? undefined : this.#unlisted.counts.get(other);
  }

  set(key: string, count: number): void {
    const row = this.keys.indexOf(key);
    if (row >= 0) this.setCount(row, count);
    else this.#unlisted.counts.set(this.#unlisted.keys.add(key), count);
  }

  close(): void {
    this.keys.close();
    this.#counts.close();
    this.#unlisted.keys.close();
  }
}

function* storedKeyPieces(lmdb: LmdbReader): Generator<PackedKeys> {
  for (const entries of batchesOf(lmdb.entries(), KEYS_PER_PIECE))
    yield packKeys(entries.map(({ key }) => key.toString()));
}
