// A search that chooses its device when it sees the work, and says so when that is not the one asked for.
import { BoxwoodError } from '../base/errors.ts';
import { formatCount } from '../base/wording.ts';
import type { NdArray } from '../formats/ndarray.ts';
import type { ExactSearch } from '../indexes/exact-search.ts';
import type { EngineMetric, Hits, Work } from '../indexes/hits.ts';
import { threadCount } from '../parallel/pool.ts';
import { findGpuEngine, requireGpuEngine, type GpuEngine, type GpuSearch } from './engines.ts';
import { MAX_GPU_K } from './shortlists.ts';

// Round figures, which only have to tell a job of milliseconds from one of seconds.
const PRODUCTS_PER_CORE_SECOND = 25e9;
const GPU_START_SECONDS = 0.5;
const UPLOAD_BYTES_PER_SECOND = 2e9;

export interface GpuJob {
  dim: number;
  /** What the GPU would have to be sent. */
  bytes: number;
  productsPerQuery: number;
  open(engine: GpuEngine): Promise<GpuSearch | string>;
}

export function exactJob(vectors: NdArray, metric: EngineMetric): GpuJob {
  const [count, dim] = vectors.shape;
  const values = count * dim;
  return { dim, bytes: 2 * values, productsPerQuery: values, open: (engine) => engine.openExact(vectors, metric) };
}

/** Whether the CPU would take longer over these products than a GPU takes to get ready. */
export function gainsFromGpu(products: number, uploadBytes: number, threads: number | undefined): boolean {
  const cpuSeconds = products / (threadCount(threads) * PRODUCTS_PER_CORE_SECOND);
  return cpuSeconds > GPU_START_SECONDS + uploadBytes / UPLOAD_BYTES_PER_SECOND;
}

/** `auto` never takes a software adapter. */
export function engineFor(choice: 'auto' | 'gpu'): Promise<GpuEngine | undefined> {
  return choice === 'gpu' ? requireGpuEngine() : findGpuEngine('hardware');
}

export class DeviceSearch implements ExactSearch {
  device = 'cpu';
  readonly #job: GpuJob;
  readonly #cpu: Pick<ExactSearch, 'search' | 'close'>;
  readonly #choice: 'auto' | 'gpu';
  readonly #findEngine: typeof engineFor;
  #gpu: { engine: GpuEngine; search: GpuSearch } | undefined;
  /** Why the CPU does the work from now on. Empty if that needs no mention. */
  #refusal: string | undefined;
  /** Many small searches add up to a large job. */
  #queriesSoFar = 0;
  #turn: Promise<unknown> = Promise.resolve();
  /** A job's calls share a signal, and it hears each warning once. */
  readonly #told = new WeakMap<AbortSignal, Set<string>>();

  constructor(job: GpuJob, cpu: Pick<ExactSearch, 'search' | 'close'>, choice: 'auto' | 'gpu', findEngine = engineFor) {
    this.#job = job;
    this.#cpu = cpu;
    this.#choice = choice;
    this.#findEngine = findEngine;
  }

  async prepare(queryCount: number, k: number, work: Work): Promise<void> {
    await this.#onGpu(queryCount, k, work, async (gpu) => gpu.load?.(work));
  }

  async search(queries: Float32Array, k: number, work: Work): Promise<Hits> {
    const queryCount = queries.length / this.#job.dim;
    const hits = await this.#onGpu(queryCount, k, work, (gpu) => gpu.search(queries, k, work));
    this.#queriesSoFar += queryCount;
    if (hits) return hits;
    this.device = 'cpu';
    return this.#cpu.search(queries, k, work);
  }

  close(): void {
    this.#dropGpu();
    this.#cpu.close();
  }

  /** Undefined if the work is left to the CPU. Calls take turns, so that they share one upload. */
  #onGpu<T>(queryCount: number, k: number, work: Work, use: (gpu: GpuSearch) => Promise<T>): Promise<T | undefined> {
    const result = this.#turn.then(async () => {
      try {
        const gpu = await this.#choose(queryCount, k, work);
        return gpu && (await use(gpu));
      } catch (error) {
        if (!(error instanceof BoxwoodError && error.code === 'gpu-failed')) throw error;
        this.#dropGpu();
        if (this.#choice === 'gpu') throw error;
        this.#refusal = '';
        this.#warn(work, `Continuing on the CPU, because ${error.reason}`);
        return undefined;
      }
    });
    this.#turn = result.catch(() => {});
    return result;
  }

  async #choose(queryCount: number, k: number, work: Work): Promise<GpuSearch | undefined> {
    const isDemanded = this.#choice === 'gpu';
    if (isDemanded && this.#gpu?.search.isLost) this.#dropGpu();
    const { bytes, productsPerQuery } = this.#job;
    const products = (this.#queriesSoFar + queryCount) * productsPerQuery;
    if (!this.#gpu && !isDemanded && !gainsFromGpu(products, bytes, work.threads)) return undefined;
    if (this.#refusal === undefined) {
      const engine = this.#gpu?.engine ?? (await this.#findEngine(this.#choice));
      if (engine && k > MAX_GPU_K) return this.#refuseK(k, work);
      const search = this.#gpu?.search ?? (await (engine && this.#job.open(engine))) ?? '';
      if (engine && typeof search !== 'string') {
        this.#gpu = { engine, search };
        this.device = engine.device;
        if (engine.software) this.#warn(work, `${engine.device} emulates a GPU, and is far slower than --device cpu`);
        return search;
      }
      this.#refusal = search as string;
    }
    if (isDemanded) this.#warn(work, `This index stays on the CPU: ${this.#refusal}`);
    return undefined;
  }

  #refuseK(k: number, work: Work): undefined {
    const reason = `a GPU finds at most ${formatCount(MAX_GPU_K)} hits for a query, and k is ${formatCount(k)}`;
    if (this.#choice === 'gpu') throw new BoxwoodError('limit-exceeded', reason, {}, { hint: 'Use --device cpu.' });
    this.#warn(work, `Searching on the CPU, because ${reason}`);
    return undefined;
  }

  #warn(work: Work, message: string): void {
    const told = this.#told.get(work.signal) ?? new Set();
    if (!told.has(message)) work.warn?.(message);
    this.#told.set(work.signal, told.add(message));
  }

  #dropGpu(): void {
    this.#gpu?.search.close();
    this.#gpu = undefined;
  }
}
