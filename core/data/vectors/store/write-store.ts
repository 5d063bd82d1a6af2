import { appendFileSync, closeSync, openSync, renameSync, rmSync, writeFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { inSteps, type Context } from '../../../base/context.ts';
import { isFile } from '../../../base/files.ts';
import { stepwise, type Steps } from '../../../base/steps.ts';
import { sliceRows } from '../../../formats/arrays/ndarray.ts';
import { encodeNpyHeader } from '../../../formats/arrays/npy.ts';
import { fileAt } from '../../../formats/bytes/file-source.ts';
import type { OutputSpec } from '../../../storage/atomic-output.ts';
import { ID_TABLE_FILE, IdTableWriter } from '../../../storage/id-table.ts';
import { asFaissIds, type Ids } from '../../../storage/ids.ts';
import { appendJsonLines, JsonLines, lineStarts } from '../../../storage/json-lines.ts';
import { LAYOUTS } from '../../../storage/layouts.ts';
import type { Link } from '../../../storage/links.ts';
import { writeProvenance } from '../../../storage/provenance.ts';
import { without, type CheckedBlock } from '../read-vectors.ts';
import type { Metadata } from '../sources/source.ts';
import { INTEGER_IDS_FILE, METADATA_FILE, STORE_KIND, VECTORS_FILE, type StoreFacts } from './vector-store.ts';

/** One `Map` holds no more than 2^24 entries. */
const IDS_PER_MAP = 2 ** 23;
const CHECKED_BYTES = 4 << 20;

export function storeOutput(path: string, force: boolean, sources: string[]): OutputSpec {
  return { path, force, sources, folder: LAYOUTS.store };
}

/** One `writeSync` may write less than it was given. */
export function writeAt(descriptor: number, bytes: Uint8Array, position: number): void {
  for (let done = 0; done < bytes.length;)
    done += writeSync(descriptor, bytes, done, bytes.length - done, position + done);
}

function* crcOfFile(path: string, start: number): Steps<number> {
  const file = fileAt(path);
  let crc = 0;
  for (let offset = start; offset < file.size; offset += CHECKED_BYTES) {
    crc = crc32(file.read(offset, Math.min(CHECKED_BYTES, file.size - offset)), crc);
    yield;
  }
  return crc;
}

/** Fills a staged folder. Rows are float16 and checked; ids are distinct unless `overwrites`. */
export class StoreWriter {
  count = 0;
  overwritten = 0;
  readonly #folder: string;
  readonly #dim: number;
  readonly #descriptor: number;
  readonly #dataOffset: number;
  /** Those that wait for it to be known whether any id is text. */
  readonly #integers: BigInt64Array[] = [];
  #table?: IdTableWriter;
  readonly #rowsById?: Map<string, number>[];
  readonly #laterMetadata = new Map<number, Metadata>();
  #metadataRows = 0;
  #rowsCrc = 0;

  constructor(folder: string, dim: number, overwrites = false) {
    this.#folder = folder;
    this.#dim = dim;
    this.#descriptor = openSync(join(folder, VECTORS_FILE), 'w');
    // The header's length does not depend on the count.
    this.#dataOffset = encodeNpyHeader('float16', [0, dim]).length;
    if (overwrites) this.#rowsById = [new Map<string, number>()];
  }

  /** An overwritten row keeps its position, as in Megatron. */
  add(block: CheckedBlock): void {
    const known = this.#knownRows(block.ids);
    const { vectors, ids, metadata } = known.size > 0 ? without(new Set(known.keys()), block) : block;
    this.#writeRows(this.count, vectors.bytes);
    if (vectors.bytes.length > 0) this.#rowsCrc = crc32(vectors.bytes, this.#rowsCrc);
    if (ids.length > 0) this.#addIds(ids);
    if (metadata) this.#appendMetadata(Array.from(ids as ArrayLike<unknown>, (_, row) => metadata[row] ?? {}));
    this.count += ids.length;
    for (const [index, row] of known) {
      this.#writeRows(row, sliceRows(block.vectors, index, index + 1).bytes);
      if (block.metadata) this.#laterMetadata.set(row, block.metadata[index] ?? {});
    }
    this.overwritten += known.size;
  }

  async finish(
    sources: string[],
    facts: StoreFacts,
    context: Pick<Context, 'signal'>,
    carried: readonly Link[] = [],
  ): Promise<void> {
    writeAt(this.#descriptor, encodeNpyHeader('float16', [this.count, this.#dim]), 0);
    await stepwise(this.#writeIds(), context);
    if (this.#metadataRows > 0 || this.#laterMetadata.size > 0) this.#appendMetadata([]);
    if (this.#laterMetadata.size > 0) await this.#replaceMetadata(context);
    const checksum = await stepwise(this.#checksum(), context);
    writeProvenance(this.#folder, { kind: STORE_KIND, sources, options: { ...facts, checksum } }, carried);
  }

  close(): void {
    closeSync(this.#descriptor);
  }

  #addIds(ids: Ids): void {
    const integers = !this.#table && (Array.isArray(ids) ? asFaissIds(ids) : ids);
    if (integers) return void this.#integers.push(integers);
    this.#table ??= new IdTableWriter(join(this.#folder, ID_TABLE_FILE));
    for (const piece of [...this.#integers.splice(0), ids]) this.#table.add(piece);
  }

  *#writeIds(): Steps<void> {
    if (this.#table) return this.#table.finish();
    const path = join(this.#folder, INTEGER_IDS_FILE);
    writeFileSync(path, encodeNpyHeader('int64', [this.count]));
    for (const piece of this.#integers) yield appendFileSync(path, new Uint8Array(piece.slice().buffer));
  }

  *#checksum(): Steps<string> {
    const vectors = join(this.#folder, VECTORS_FILE);
    const crcs = [this.overwritten > 0 ? yield* crcOfFile(vectors, this.#dataOffset) : this.#rowsCrc];
    const others = [INTEGER_IDS_FILE, ID_TABLE_FILE, METADATA_FILE].map((name) => join(this.#folder, name));
    for (const file of others.filter(isFile)) crcs.push(yield* crcOfFile(file, 0));
    return crcs.map((crc) => crc.toString(16).padStart(8, '0')).join('');
  }

  #writeRows(row: number, bytes: Uint8Array): void {
    writeAt(this.#descriptor, bytes, this.#dataOffset + row * this.#dim * 2);
  }

  /** For each id that the store has already: its row in the block, mapped to its row in the store. */
  #knownRows(ids: Ids): Map<number, number> {
    const [known, maps] = [new Map<number, number>(), this.#rowsById];
    for (let index = 0; maps && index < ids.length; index++) {
      const id = String(ids[index]);
      const row = maps.find((map) => map.has(id))?.get(id);
      if (row !== undefined) known.set(index, row);
      else if (maps[0].set(id, this.count + index - known.size).size === IDS_PER_MAP) maps.unshift(new Map());
    }
    return known;
  }

  /** Earlier rows without metadata each get an empty entry. */
  #appendMetadata(rows: Metadata[]): void {
    const path = join(this.#folder, METADATA_FILE);
    appendFileSync(path, Buffer.alloc(3 * (this.count - this.#metadataRows), '{}\n'));
    appendJsonLines(path, rows);
    this.#metadataRows = this.count + rows.length;
  }

  async #replaceMetadata(context: Pick<Context, 'signal'>): Promise<void> {
    const path = join(this.#folder, METADATA_FILE);
    const earlier = `${path}.earlier`;
    renameSync(path, earlier);
    const lines = new JsonLines(earlier, await stepwise(lineStarts(earlier), context));
    const replaced = (from: number, to: number): unknown[] =>
      lines.slice(from, to).map((metadata, row) => this.#laterMetadata.get(from + row) ?? metadata);
    await inSteps(lines.count, context, (from, to) => appendJsonLines(path, replaced(from, to)), 1024);
    rmSync(earlier);
  }
}
