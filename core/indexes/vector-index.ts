// An index as people see it: text ids, its own metric, and the facts from its build.
import { join } from 'node:path';
import { BoxwoodError, toBoxwoodError } from '../base/errors.ts';
import { counted } from '../base/wording.ts';
import { isCudaSetUp } from '../setup/cuda.js';
import { withFile } from '../storage/files.ts';
import { OpenCache } from '../storage/open-cache.ts';
import { readProvenance, resolveProvenance } from '../storage/provenance.ts';
import { integerId } from '../vectors/ids.ts';
import { requireChecksum } from './checksum.ts';
import { readExactLayout, type ExactLayout } from './exact-file.ts';
import { readFaissHeader, type FaissHeader } from './faiss-file.ts';
import type { DeviceChoice, Metric, Work } from './hits.ts';
import { ID_TABLE_FILE, readIdTable, type IdTable } from './id-table.ts';
import type { IndexFacts } from './index-folder.ts';
import { loadExact, loadWithEngine, type LoadedIndex } from './loaded-index.ts';
import { locateIndex, type IndexLocation } from './locate.ts';
import type { IndexProvenance } from './sources.ts';

export class VectorIndex {
  readonly location: IndexLocation;
  readonly header: FaissHeader;
  /** Set for an exact index. */
  readonly layout: ExactLayout | undefined;
  /** As stored: for its paths, use `provenance`. */
  readonly #facts: Partial<IndexFacts>;
  readonly #loaded = new Map<DeviceChoice, LoadedIndex>();
  #table: IdTable | undefined;
  #isVerified = false;
  #loading: Promise<unknown> = Promise.resolve();
  /** Whoever opened it, and each running `use`. */
  #holders = 1;

  /** Reads only headers. */
  constructor(path: string) {
    this.location = locateIndex(path);
    const { file, folder } = this.location;
    this.header = withFile(file, readFaissHeader);
    this.layout = withFile(file, readExactLayout);
    this.#facts = (folder === undefined ? undefined : readProvenance<IndexFacts>(folder))?.options ?? {};
  }

  /** Resolved anew each time, since a source may change while the index stays open. */
  get provenance(): IndexProvenance | undefined {
    const { folder } = this.location;
    return folder === undefined ? undefined : resolveProvenance<IndexFacts>(folder);
  }

  get metric(): Metric | 'other' {
    const { metric } = this.header;
    return metric === 'ip' && this.#facts.metric === 'cosine' ? 'cosine' : metric;
  }

  /** Undefined where labels are the ids themselves. */
  get idTable(): IdTable | undefined {
    if (this.#table || this.#facts.idType !== 'text') return this.#table;
    const path = join(this.location.folder as string, ID_TABLE_FILE);
    const table = readIdTable(path);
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

  /** Loads the index unless it is loaded, and keeps it so until `work` ends, even if it is closed meanwhile. */
  async use<T>(options: Work & { device: DeviceChoice }, work: (loaded: LoadedIndex) => Promise<T>): Promise<T> {
    this.#holders++;
    try {
      // Loads take turns, so that two callers share one, and a caller who cancels fails nobody else.
      const load = (): Promise<LoadedIndex> => this.#load(options.device, options);
      const loading = this.#loading.then(load, load);
      this.#loading = loading;
      return await work(await loading);
    } catch (error) {
      throw toBoxwoodError(error, { path: this.location.folder ?? this.location.file });
    } finally {
      this.close();
    }
  }

  close(): void {
    if (--this.#holders === 0) for (const loaded of this.#loaded.values()) loaded.close();
  }

  async #load(device: DeviceChoice, work: Work): Promise<LoadedIndex> {
    const { file } = this.location;
    this.verify();
    // Without CUDA the engine's indexes stay on the CPU, and a second copy could be gigabytes.
    const choice = device === 'auto' && !this.layout && !isCudaSetUp() ? 'cpu' : device;
    const loaded =
      this.#loaded.get(choice) ??
      (await (this.layout ? loadExact(file, this.layout, choice) : loadWithEngine(file, choice, work)));
    this.#loaded.set(choice, loaded);
    return loaded;
  }
}

const cache = new OpenCache((path) => new VectorIndex(path), 4);

/** Stays open for later calls. Do not close it, and start `use` before any `await`. */
export function cachedIndex(path: string): VectorIndex {
  const { file, folder } = locateIndex(path);
  return cache.get(folder ?? file);
}
