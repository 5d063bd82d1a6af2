// A vector store: a folder with float16 rows in vectors.npy, their ids, and perhaps a line of metadata for each.
import { join } from 'node:path';
import type { Context } from '../../../base/context.ts';
import { at, BoxwoodError } from '../../../base/errors.ts';
import { isFile } from '../../../base/files.ts';
import { atOnce, stepwise, type Steps } from '../../../base/steps.ts';
import { counted, formatArrayType } from '../../../base/wording.ts';
import type { EmbeddingModel } from '../../../compute/models/model.ts';
import { valuesOf } from '../../../formats/arrays/array-values.ts';
import type { NdArray } from '../../../formats/arrays/ndarray.ts';
import { decodeNpy } from '../../../formats/arrays/npy.ts';
import { fileAt } from '../../../formats/bytes/file-source.ts';
import { ID_TABLE_FILE, idLines, readingIdTable, type IdTable } from '../../../storage/id-table.ts';
import { integerId, type Ids } from '../../../storage/ids.ts';
import { JsonLines, lineStarts } from '../../../storage/json-lines.ts';
import { mapFile } from '../../../storage/map-file.ts';
import { readProvenance, resolveProvenance } from '../../../storage/provenance.ts';
import { integerFinder, type RowFinder } from '../../../storage/row-finder.ts';
import { storedNpy } from '../../../formats/arrays/npy.ts';
import type { MadeFrom } from '../../datasets/made-from.ts';
import type { Metadata } from '../sources/source.ts';

export const VECTORS_FILE = 'vectors.npy';
/** Where every id is an int64. Otherwise they are in `ID_TABLE_FILE`. */
export const INTEGER_IDS_FILE = 'ids.npy';
export const METADATA_FILE = 'metadata.jsonl';
export const STORE_KIND = 'vector-store';

export interface StoreFacts {
  /** Whether the ids are only row numbers, because the vectors came without any. */
  numbered?: boolean;
  model?: EmbeddingModel;
  /** In place of `model`, where other rows are of unknown origin. */
  partialModel?: EmbeddingModel;
  /** Of the model and the items that were embedded. */
  fingerprint?: string;
  /** The number that the next row without an id gets, where skipped rows make it more than the count. */
  nextNumber?: number;
  /** CRC-32 of the rows, the ids and the metadata, by which a link sees any change. */
  checksum?: string;
  samples?: MadeFrom;
}

export function isStore(path: string): boolean {
  return isFile(join(path, VECTORS_FILE)) && readProvenance(path)?.kind === STORE_KIND;
}

function mapNpy(path: string): NdArray {
  return at({ path }, () => decodeNpy(new Uint8Array(mapFile(path))));
}

/** Each part is opened when first needed, and unmapped when it is collected. */
export class VectorStore {
  readonly path: string;
  readonly count: number;
  readonly dim: number;
  #facts?: StoreFacts;
  #vectors?: NdArray;
  #ids?: BigInt64Array | IdTable;
  #finder?: RowFinder<bigint>;
  #metadata?: JsonLines<Metadata>;

  constructor(path: string) {
    if (!isStore(path)) throw new BoxwoodError('unknown-format', 'not a vector store', { path });
    const file = join(path, VECTORS_FILE);
    const array = at({ path: file }, () => storedNpy(fileAt(file)));
    if (array.dtype !== 'float16' || array.shape.length !== 2) {
      throw new BoxwoodError('corrupt', `a store holds a float16 matrix, not ${formatArrayType(array)}`, {
        path: file,
      });
    }
    this.path = path;
    [this.count, this.dim] = array.shape;
  }

  /** With a model's folder at its present place. */
  get facts(): StoreFacts {
    return (this.#facts ??= resolveProvenance<StoreFacts>(this.path)?.options ?? {});
  }

  /** Mapped. */
  get vectors(): NdArray {
    return (this.#vectors ??= mapNpy(join(this.path, VECTORS_FILE)));
  }

  get metadata(): JsonLines<Metadata> | undefined {
    return this.#metadata ?? atOnce(this.#readMetadata());
  }

  /** Opens the ids and the metadata now, in steps that can be cancelled. */
  async load(context: Pick<Context, 'signal'>, withMetadata = true): Promise<void> {
    if (!this.#ids) await stepwise(this.#readIds(), context);
    if (!this.#metadata && withMetadata) await stepwise(this.#readMetadata(), context);
  }

  ids(start: number, end: number): Ids {
    const ids = this.#openIds();
    if (ids instanceof BigInt64Array) return ids.slice(start, end);
    return Array.from({ length: Math.min(end, this.count) - start }, (_, row) => ids.idAt(start + row));
  }

  /** As an id table would list them. */
  idLines(start: number, end: number): Buffer {
    const ids = this.#openIds();
    return ids instanceof BigInt64Array ? idLines(ids.subarray(start, end)) : ids.lines(start, end);
  }

  /** Before many calls of `findRow`. */
  async prepare(context: Pick<Context, 'signal'>): Promise<void> {
    await this.load(context, false);
    const ids = this.#openIds();
    return (ids instanceof BigInt64Array ? (this.#finder ??= integerFinder(ids)) : ids).prepare(context);
  }

  findRow(id: string): number | undefined {
    const [ids, integer] = [this.#openIds(), integerId(id)];
    if (!(ids instanceof BigInt64Array)) return ids.labelOf(id);
    if (integer === undefined || ids.length === 0) return undefined;
    // Most integer ids count up from the first.
    const guess = Number(integer - ids[0]);
    return ids[guess] === integer ? guess : (this.#finder ??= integerFinder(ids)).find(integer);
  }

  rowOf(id: string): number {
    const row = this.findRow(id);
    if (row !== undefined) return row;
    throw new BoxwoodError('unknown-key', `no such vector among ${counted(this.count, 'row')}`, {
      path: this.path,
      key: id,
    });
  }

  #openIds(): BigInt64Array | IdTable {
    return this.#ids ?? atOnce(this.#readIds());
  }

  *#readMetadata(): Steps<JsonLines<Metadata> | undefined> {
    const path = join(this.path, METADATA_FILE);
    if (!isFile(path)) return undefined;
    const lines = new JsonLines<Metadata>(path, yield* lineStarts(path));
    this.#requireCount(lines.count, path);
    return (this.#metadata = lines);
  }

  *#readIds(): Steps<BigInt64Array | IdTable> {
    const isText = isFile(join(this.path, ID_TABLE_FILE));
    const path = join(this.path, isText ? ID_TABLE_FILE : INTEGER_IDS_FILE);
    const ids = isText ? yield* readingIdTable(path) : valuesOf(mapNpy(path));
    if (!(ids instanceof BigInt64Array || 'idAt' in ids))
      throw new BoxwoodError('corrupt', 'the ids must be int64', { path });
    this.#requireCount(ids instanceof BigInt64Array ? ids.length : ids.count, path);
    return (this.#ids = ids);
  }

  #requireCount(count: number, path: string): void {
    if (count === this.count) return;
    throw new BoxwoodError('corrupt', `it has ${counted(count, 'row')} for ${counted(this.count, 'vector')}`, { path });
  }
}
