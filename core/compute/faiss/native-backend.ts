// The backend on our own addon over libfaiss.
import { closeSync, openSync } from 'node:fs';
import { BoxwoodError, toBoxwoodError, type ErrorCode } from '../../base/errors.ts';
import { outOfMemory } from '../../base/out-of-memory.js';
import { threadCount } from '../../base/threads/pool.ts';
import { withFile } from '../../formats/bytes/file-source.ts';
import { readFaissHeader } from '../../formats/faiss/faiss-file.ts';
import type { BackendMetric } from '../../formats/faiss/metric.ts';
import { faissAddon, type JobTail, type NativeIndex } from '../../native/faiss.ts';
import { runJob } from '../../native/job.ts';
import { numberedIds } from '../../storage/ids.ts';
import { beyondHalvesError } from '../vectors/half-range.ts';
import { emptyHits, PARAMETER_NAMES, parametersIn } from '../vectors/hits.ts';
import type { Hits, SearchParameters, CallOptions } from '../vectors/hits.ts';
import { tooLongError } from '../vectors/score-range.ts';
import { faissRefusal, requireFinite } from './backend-errors.ts';
import type {
  BuildStepOptions,
  CoarseShape,
  CreateOptions,
  IndexState,
  BackendIndex,
  FaissBackend,
} from './backend.ts';
import { withCheckedFile } from './checked-file.ts';

export function nativeBackend(): FaissBackend | undefined {
  const addon = faissAddon();
  if (!addon) return undefined;
  const library = `FAISS ${addon.version}`;
  return {
    name: 'native',
    library,
    holdsIds: true,

    async create(factory: string, dim: number, metric: BackendMetric, work: CreateOptions): Promise<BackendIndex> {
      const native = new addon.Index();
      await call(work, 'bad-value', (...job) =>
        native.create(factory, dim, metric === 'l2', work.efConstruction ?? 0, ...job),
      );
      return new NativeBackendIndex(native, dim, metric);
    },

    async read(path: string, work: CallOptions): Promise<BackendIndex> {
      const { dim, metric } = withFile(path, readFaissHeader);
      const native = new addon.Index();
      await withCheckedFile(path, library, (checked) =>
        withDescriptor(checked, 'r', (file) => call(work, 'corrupt', (...job) => native.read(file, ...job))),
      );
      return new NativeBackendIndex(native, dim, metric === 'ip' ? 'ip' : 'l2');
    },
  };
}

class NativeBackendIndex implements BackendIndex {
  readonly dim: number;
  readonly #native: NativeIndex;
  /** Set where a `CoarseDevice` can serve. */
  readonly #coarse: CoarseShape | undefined;
  #centroids: Float32Array | undefined;

  constructor(native: NativeIndex, dim: number, metric: BackendMetric) {
    this.#native = native;
    this.dim = dim;
    const { lists, centroidDim } = native.describe();
    this.#coarse = centroidDim > 0 ? { lists, dim: centroidDim, metric } : undefined;
  }

  describe(): IndexState {
    const { count, trained, lists, codeSize, ...parameters } = this.#native.describe();
    return {
      count,
      trained,
      lists: lists || undefined,
      codeSize: codeSize || undefined,
      parameters: parametersIn(parameters),
    };
  }

  async train(vectors: Float32Array, work: BuildStepOptions & { seed?: number }): Promise<void> {
    requireFinite(vectors, this.dim);
    const { seed = 0, coarse } = work;
    const train = (transformsOnly: boolean, centroids: Float32Array = new Float32Array()): Promise<void> =>
      call(work, 'bad-value', (...job) => this.#native.train(vectors, seed, transformsOnly, centroids, ...job));
    if (!this.#coarse || !(await coarse?.takes('centroids', vectors.length / this.dim, this.#coarse, work)))
      return train(false);
    await train(true);
    const transformed = await this.#transformed(vectors, this.#coarse, work);
    await train(false, await coarse?.findCentroids(transformed, this.#coarse, { ...work, seed }));
  }

  async add(vectors: Float32Array, given: BigInt64Array | undefined, work: BuildStepOptions): Promise<void> {
    const { count, codeSize } = this.describe();
    const ids = given ?? numberedIds(count, vectors.length / this.dim);
    if (codeSize) return this.addCodes(await this.encode(vectors, work), ids, work);
    requireFinite(vectors, this.dim);
    await call(work, 'bad-value', (...job) => this.#native.add(vectors, ids, ...job));
  }

  async encode(vectors: Float32Array, work: BuildStepOptions): Promise<Uint8Array> {
    requireFinite(vectors, this.dim);
    const codes = new Uint8Array((vectors.length / this.dim) * this.#native.describe().codeSize);
    const lists = await this.#listsFromDevice(vectors, work);
    await call(work, 'bad-value', (...job) => this.#native.encode(vectors, lists, codes, ...job));
    return codes;
  }

  addCodes(codes: Uint8Array, ids: BigInt64Array, work: CallOptions): Promise<void> {
    return call(work, 'corrupt', (...job) => this.#native.addCodes(codes, ids, ...job));
  }

  async ids(work: CallOptions): Promise<BigInt64Array> {
    const ids = new BigInt64Array(this.describe().count);
    await call(work, 'internal', (...job) => this.#native.ids(ids, ...job));
    return ids;
  }

  configure(parameters: SearchParameters, work: CallOptions): Promise<void> {
    return call(work, 'bad-value', (...job) => this.#native.configure(packed(parameters), ...job));
  }

  async search(queries: Float32Array, k: number, work: CallOptions & SearchParameters): Promise<Hits> {
    requireFinite(queries, this.dim);
    const { scores, labels } = emptyHits(queries.length / this.dim, k);
    await call(work, 'unsupported-format', (...job) =>
      this.#native.search(queries, k, scores, labels, packed(work), ...job),
    );
    return { scores, labels };
  }

  async reconstruct(ids: BigInt64Array, work: CallOptions): Promise<Float32Array> {
    const vectors = new Float32Array(ids.length * this.dim);
    await call(work, 'unsupported-format', (...job) => this.#native.reconstruct(ids, vectors, ...job));
    return vectors;
  }

  write(path: string, work: CallOptions): Promise<void> {
    return withDescriptor(path, 'w', (file) =>
      call(work, 'unsupported-format', (...job) => this.#native.write(file, ...job)),
    );
  }

  close(): void {
    this.#native.close();
  }

  /** Empty if the addon is to find them. */
  async #listsFromDevice(vectors: Float32Array, work: BuildStepOptions): Promise<BigInt64Array> {
    const shape = this.#coarse;
    const none = new BigInt64Array();
    if (!shape || !(await work.coarse?.takes('lists', vectors.length / this.dim, shape, work))) return none;
    if (!this.#centroids) {
      const centroids = new Float32Array(shape.lists * shape.dim);
      await call(work, 'internal', (...job) => this.#native.centroids(centroids, ...job));
      this.#centroids = centroids;
    }
    const transformed = await this.#transformed(vectors, shape, work);
    return (await work.coarse?.findLists(transformed, this.#centroids, shape, work)) ?? none;
  }

  async #transformed(vectors: Float32Array, { dim }: CoarseShape, work: CallOptions): Promise<Float32Array> {
    const transformed = new Float32Array((vectors.length / this.dim) * dim);
    await call(work, 'internal', (...job) => this.#native.transform(vectors, transformed, ...job));
    return transformed;
  }
}

function packed(parameters: SearchParameters): Float64Array {
  return Float64Array.from(PARAMETER_NAMES, (name) => parameters[name] ?? 0);
}

async function withDescriptor(path: string, flags: string, use: (descriptor: number) => Promise<void>): Promise<void> {
  try {
    const descriptor = openSync(path, flags);
    await use(descriptor).finally(() => closeSync(descriptor));
  } catch (error) {
    throw toBoxwoodError(error, { path });
  }
}

function call(work: CallOptions, refusal: ErrorCode, start: (...job: JobTail) => Promise<void>): Promise<void> {
  return runJob(work.signal, (cancel) =>
    start(threadCount(work.threads), cancel).catch((error: NodeJS.ErrnoException) => {
      throw translate(error, refusal);
    }),
  );
}

const ADDON_CODES: ErrorCode[] = ['truncated', 'corrupt', 'non-finite', 'internal'];

function translate(cause: NodeJS.ErrnoException, refusal: ErrorCode): Error {
  const { code, message } = cause;
  if (code === 'unknown-key') return new BoxwoodError(code, 'the index has no such id', { key: message });
  if (code === 'too-long') return tooLongError();
  if (code === 'beyond-fp16') return beyondHalvesError();
  if (ADDON_CODES.includes(code as ErrorCode)) return new BoxwoodError(code as ErrorCode, message);
  if (code === 'ENOMEM') return outOfMemory('refused');
  return code ? Object.assign(cause, { syscall: 'io' }) : faissRefusal(cause, refusal);
}
