// The backend on the package faiss-node, for machines without a libfaiss. Its calls block, and copy every number.
import { writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { checkpoint } from '../../base/context.ts';
import { at, BoxwoodError, type ErrorCode } from '../../base/errors.ts';
import { batchesOf } from '../../base/threads/pool.ts';
import { withFile } from '../../formats/bytes/file-source.ts';
import { readFaissHeader } from '../../formats/faiss/faiss-file.ts';
import type { BackendMetric } from '../../formats/faiss/metric.ts';
import { findStoredParameter, type StoredParameter } from '../../formats/faiss/stored-parameter.ts';
import { ensureFaissNodeAddon } from '../../setup/faiss-node.js';
import { NO_HIT } from '../../storage/ids.ts';
import { temporaryFolder } from '../../storage/temporary-folder.ts';
import { emptyHits, parametersIn, type Hits, type SearchParameters, type CallOptions } from '../vectors/hits.ts';
import { squaredNorm, tooLongError } from '../vectors/score-range.ts';
import { faissRefusal, requireFinite } from './backend-errors.ts';
import type { CreateOptions, IndexState, BackendIndex, FaissBackend } from './backend.ts';
import { withCheckedFile } from './checked-file.ts';

interface NodeIndex {
  ntotal(): number;
  getDimension(): number;
  isTrained(): boolean;
  train(values: number[]): void;
  add(values: number[]): void;
  search(values: number[], k: number): { distances: number[]; labels: number[] };
  toBuffer(): Buffer;
}

interface NodeIndexes {
  fromFactory(dim: number, factory: string, metric: number): NodeIndex;
  read(path: string): NodeIndex;
}

const LIBRARY = 'faiss-node';
/** A JavaScript array of numbers ends a little above this. */
const MAX_VALUES = 100_000_000;
/** For more at once, FAISS computes distances from products, which cancel far from the origin. */
const ROWS_BY_DIFFERENCES = 19;
/** A ratio of squared norm to squared distance. */
const FAR = 2 ** 10;
const LARGEST_SQUARED_NORM = 2 ** 125;

export function portableBackend(): FaissBackend | undefined {
  const addon = ensureFaissNodeAddon();
  if (!addon) return undefined;
  const indexes = (createRequire(import.meta.url)(addon) as { Index: NodeIndexes }).Index;
  return {
    name: 'portable',
    library: LIBRARY,
    holdsIds: false,

    async create(factory: string, dim: number, metric: BackendMetric, work: CreateOptions): Promise<BackendIndex> {
      if (work.efConstruction) throw refusal('set efConstruction');
      if (factory.includes('IDMap')) throw refusal('fill an IDMap');
      const index = call('bad-value', () => indexes.fromFactory(dim, factory, Number(metric === 'l2')));
      return new PortableIndex(indexes, index);
    },

    async read(path: string): Promise<BackendIndex> {
      withFile(path, readFaissHeader);
      const index = await withCheckedFile(path, LIBRARY, (checked) => call('corrupt', () => indexes.read(checked)));
      return new PortableIndex(indexes, index, { parameter: withFile(path, findStoredParameter) });
    },
  };
}

class PortableIndex implements BackendIndex {
  readonly dim: number;
  readonly #indexes: NodeIndexes;
  #index: NodeIndex;
  /** What is known of the index as a file. faiss-node leaks a copy each time it is asked for the bytes. */
  #stored: { bytes?: Buffer; parameter?: StoredParameter } | undefined;
  #hasLists: boolean | undefined;

  constructor(indexes: NodeIndexes, index: NodeIndex, stored?: { parameter?: StoredParameter }) {
    this.#indexes = indexes;
    this.#index = index;
    this.#stored = stored;
    this.dim = index.getDimension();
  }

  describe(): IndexState {
    const parameter = this.#parameter();
    const parameters = parameter ? { [parameter.name]: parameter.value } : {};
    return { count: this.#index.ntotal(), trained: this.#index.isTrained(), lists: parameter?.lists, parameters };
  }

  async train(vectors: Float32Array, work: CallOptions): Promise<void> {
    const values = await this.#values(vectors, work);
    this.#stored = undefined;
    call('bad-value', () => this.#index.train(values));
  }

  async add(vectors: Float32Array, ids: BigInt64Array | undefined, work: CallOptions): Promise<void> {
    const count = this.#index.ntotal();
    if (ids?.some((id, row) => id !== BigInt(count + row))) throw refusal('store ids other than row numbers');
    const values = await this.#values(vectors, work);
    this.#stored = undefined;
    for (const piece of this.#pieces(vectors, values)) call('bad-value', () => this.#index.add(piece));
  }

  encode = (): Promise<never> => Promise.reject(refusal('encode blocks'));
  addCodes = (): Promise<never> => Promise.reject(refusal('add codes'));
  reconstruct = (): Promise<never> => Promise.reject(refusal('reconstruct the vectors of an approximate index'));
  ids = (): Promise<never> => Promise.reject(refusal('list the ids of an approximate index'));

  /** faiss-node has no setter, so the value is changed in the file's bytes, which are then read again. */
  async configure(parameters: SearchParameters): Promise<void> {
    for (const [name, value] of Object.entries(parametersIn(parameters))) {
      const parameter = this.#parameter();
      if (name !== parameter?.name) throw refusal(`set ${name} for this type of index`);
      if (value === parameter.value) continue;
      parameter.value = Math.min(value, parameter.lists ?? Infinity);
      const bytes = this.#bytes();
      bytes.writeInt32LE(parameter.value, parameter.offset);
      const folder = temporaryFolder();
      try {
        writeFileSync(join(folder.path, 'index'), bytes);
        this.#index = call('internal', () => this.#indexes.read(join(folder.path, 'index')));
      } finally {
        folder.remove();
      }
    }
  }

  async search(queries: Float32Array, k: number, work: CallOptions & SearchParameters): Promise<Hits> {
    const values = await this.#values(queries, work);
    const hits = emptyHits(queries.length / this.dim, k);
    hits.labels.fill(NO_HIT);
    const found = Math.min(k, this.#index.ntotal());
    if (found === 0) return hits;
    const saved = this.describe().parameters;
    // `configure` works synchronously, so no other search can run between these calls.
    const configured = this.configure(work);
    const answers = this.#pieces(queries, values).map((piece) =>
      call('unsupported-format', () => this.#index.search(piece, found)),
    );
    const distances = answers.flatMap((answer) => answer.distances);
    const labels = answers.flatMap((answer) => answer.labels);
    await Promise.all([configured, this.configure(saved)]);
    labels.forEach((label, at) => {
      if (!Number.isSafeInteger(label)) throw refusal('return ids beyond 2^53');
      const slot = Math.floor(at / found) * k + (at % found);
      hits.labels[slot] = BigInt(label);
      hits.scores[slot] = distances[at];
    });
    return hits;
  }

  /** faiss-node's own `write` aborts the process when it fails. */
  async write(path: string): Promise<void> {
    at({ path }, () => writeFileSync(path, this.#bytes()));
  }

  close(): void {}

  #bytes(): Buffer {
    this.#parameter();
    return ((this.#stored ??= {}).bytes ??= this.#index.toBuffer());
  }

  #parameter(): StoredParameter | undefined {
    if (!this.#stored) {
      const bytes = this.#index.toBuffer();
      const read = (offset: number, length: number): Buffer => bytes.subarray(offset, offset + length);
      this.#stored = { bytes, parameter: findStoredParameter({ size: bytes.length, read }) };
    }
    return this.#stored.parameter;
  }

  /** Splits rows into calls. For an IVF index far from the origin, small calls keep FAISS's distances exact. */
  #pieces(vectors: Float32Array, values: number[]): number[][] {
    const { dim } = this;
    const first = vectors.subarray(0, dim);
    const reach = squaredNorm(first, 0, dim) / FAR;
    const isClose = (row: number): boolean => {
      const distance = first.reduce((sum, value, column) => sum + (value - vectors[row * dim + column]) ** 2, 0);
      return distance > 0 && distance < reach;
    };
    const rows = Array.from({ length: Math.min(256, vectors.length / dim) }, (_, row) => row);
    const isFar = rows.some(isClose) && (this.#hasLists ??= Boolean(this.#parameter()?.lists));
    return isFar ? [...batchesOf(values, ROWS_BY_DIFFERENCES * dim)] : [values];
  }

  async #values(vectors: Float32Array, work: CallOptions): Promise<number[]> {
    await checkpoint(work);
    requireFinite(vectors, this.dim);
    if (vectors.length > MAX_VALUES) throw refusal('take more than 100 million values in one call');
    for (let row = 0; row < vectors.length / this.dim; row++) {
      if (squaredNorm(vectors, row, this.dim) > LARGEST_SQUARED_NORM) throw tooLongError();
    }
    return Array.from(vectors);
  }
}

function refusal(what: string): BoxwoodError {
  const hint = 'The native backend can: put micromamba, mamba or conda on PATH, and leave BOXWOOD_ENGINE unset.';
  return new BoxwoodError('unavailable', `the portable backend cannot ${what}`, {}, { hint });
}

function call<T>(code: ErrorCode, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw faissRefusal(error as Error, code);
  }
}
