// What an index's files say: its text ids, its own metric, and the facts from its build.
import { join } from 'node:path';
import type { Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { atOnce, type Steps } from '../../base/steps.ts';
import { counted } from '../../base/wording.ts';
import type { EmbeddingModel } from '../../compute/models/model.ts';
import { withFile, type FileSource } from '../../formats/bytes/file-source.ts';
import { readExactLayout, type ExactLayout } from '../../formats/faiss/exact-file.ts';
import { readFaissHeader, type FaissHeader } from '../../formats/faiss/faiss-file.ts';
import type { Metric } from '../../formats/faiss/metric.ts';
import { ID_TABLE_FILE, readingIdTable, type IdTable } from '../../storage/id-table.ts';
import { integerId } from '../../storage/ids.ts';
import { readProvenance, resolveProvenance, type ResolvedProvenance } from '../../storage/provenance.ts';
import { cloneFor, readChecksum, requireChecksum, type Checksum, type Shared } from './checksum.ts';
import { locateIndex, type IndexLocation } from './locate.ts';

const MOST_BYTES_MAPPED = 256 << 20;

/** Those of the options in an index's boxwood.json that reading it needs. */
export interface StoredFacts {
  metric: Metric;
  /** Text ids are in ids.json. */
  idType: 'integer' | 'text';
  checksum: Checksum;
  model?: EmbeddingModel;
  /** In place of `model`, where it made only some of the vectors. */
  partialModel?: EmbeddingModel;
}

export class StoredIndex<Facts extends StoredFacts = StoredFacts> {
  readonly location: IndexLocation;
  readonly header: FaissHeader;
  /** Set for an exact index. */
  readonly layout: ExactLayout | undefined;
  /** As stored: for its paths, use `provenance`. */
  readonly #facts: Partial<Facts>;
  #table: IdTable | undefined;
  #isVerified = false;

  /** Reads only headers. */
  constructor(path: string) {
    this.location = locateIndex(path);
    const { file, folder } = this.location;
    this.header = withFile(file, readFaissHeader);
    this.layout = withFile(file, readExactLayout);
    this.#facts = (folder === undefined ? undefined : readProvenance<Facts>(folder))?.options ?? {};
  }

  /** Resolved anew each time, since a source may change while the index stays open. */
  get provenance(): ResolvedProvenance<Facts> | undefined {
    const { folder } = this.location;
    return folder === undefined ? undefined : resolveProvenance<Facts>(folder);
  }

  get metric(): Metric | 'other' {
    const { metric } = this.header;
    return metric === 'ip' && this.#facts.metric === 'cosine' ? 'cosine' : metric;
  }

  /** Undefined where labels are the ids themselves. */
  get idTable(): IdTable | undefined {
    return this.#table ?? (this.#facts.idType === 'text' ? atOnce(this.readIds()) : undefined);
  }

  /** `idTable`, in steps. */
  *readIds(): Steps<IdTable | undefined> {
    if (this.#table || this.#facts.idType !== 'text') return this.#table;
    const path = join(this.location.folder as string, ID_TABLE_FILE);
    const table = yield* readingIdTable(path);
    if (table.count === this.header.count) return (this.#table = table);
    const reason = `it has ${counted(table.count, 'id')}, but the index has ${counted(this.header.count, 'vector')}`;
    throw new BoxwoodError('shape-mismatch', reason, { path });
  }

  idOf(label: bigint): string {
    const table = this.idTable;
    if (!table) return String(label);
    if (label >= 0 && label < table.count) return table.idAt(Number(label));
    throw new BoxwoodError('corrupt', `the index holds the id ${label}, which ${ID_TABLE_FILE} does not list`);
  }

  labelOf(id: string): bigint {
    const table = this.idTable;
    const label = table ? table.labelOf(id) : integerId(id);
    if (label !== undefined) return BigInt(label);
    const like = table?.count ? `; its first is ${JSON.stringify(table.idAt(0))}` : '';
    throw new BoxwoodError('unknown-key', `the index has no such id${like}`, { key: id });
  }

  /** Reads the whole file, once, if its build recorded a checksum. */
  verify(): void {
    if (!this.#isVerified) requireChecksum(this.location.file, this.#facts.checksum);
    this.#isVerified = true;
  }

  /**
   * Clones an exact index to `path`, so that rows can be added without copying those that it has. `file` is its own. Without
   * an id map, one may have to go before the rows.
   */
  async cloneRows(file: FileSource, path: string): Promise<Shared | undefined> {
    const { rowsOffset = 0, idsOffset } = this.layout ?? {};
    return idsOffset ? cloneFor(file, this.#facts.checksum, [rowsOffset, idsOffset - 8], path) : undefined;
  }

  /** As `verify`, but it can be cancelled. Damage in what is `shared` stays, and fails the clone's checksum too. */
  async verifyInJob(context: Context, shared?: Shared): Promise<void> {
    const [{ file }, { checksum }] = [this.location, this.#facts];
    if (checksum) requireChecksum(file, checksum, await readChecksum(file, context, shared));
  }

  /** `verify`, which for a large file can be cancelled and keeps none of it in memory. */
  async verifyAnySize(context: Context): Promise<void> {
    if (this.#isVerified || (this.#facts.checksum?.bytes ?? 0) <= MOST_BYTES_MAPPED) return this.verify();
    await this.verifyInJob(context);
    this.#isVerified = true;
  }
}
