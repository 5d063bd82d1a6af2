// A search that chooses its device when it sees the work, and says so when that is not the one asked for.
import { statSync } from 'node:fs';
import { BoxwoodError } from '../../base/errors.ts';
import { formatCount } from '../../base/wording.ts';
import type { NdArray } from '../../formats/arrays/ndarray.ts';
import type { BackendMetric } from '../../formats/faiss/metric.ts';
import type { IndexState } from '../faiss/backend.ts';
import type { GpuBackend } from '../gpu/backends.ts';
import { announce, backendFor, fallBack, gainsFromGpu, isGpuFailure, warnOnce, type GpuChoice } from '../gpu/choice.ts';
import type { GpuSearch } from '../gpu/gpu-search.ts';
import { MAX_GPU_K } from '../gpu/shortlists.ts';
import type { ExactSearch, Hits, CallOptions } from '../vectors/hits.ts';

export interface GpuJob {
  dim: number;
  /** What the GPU would have to be sent. */
  bytes: number;
  productsPerQuery: number;
  open(backend: GpuBackend): Promise<GpuSearch | string>;
}

export function exactJob(vectors: NdArray, metric: BackendMetric): GpuJob {
  const [count, dim] = vectors.shape;
  const values = count * dim;
  return { dim, bytes: 2 * values, productsPerQuery: values, open: (backend) => backend.openExact(vectors, metric) };
}

/** An approximate index, which only CUDA can hold, and only if it has lists. */
export function fileJob(path: string, dim: number, { count, lists, parameters }: IndexState): GpuJob {
  const { nprobe = 1 } = parameters;
  const productsPerQuery = lists ? (lists + (count * Math.min(nprobe, lists)) / lists) * dim : 0;
  const facts = { dim, savedProbes: nprobe };
  return { dim, bytes: statSync(path).size, productsPerQuery, open: (backend) => backend.openFile(path, facts) };
}

export class DeviceSearch implements ExactSearch {
  device = 'cpu';
  readonly #job: GpuJob;
  readonly #cpu: Pick<ExactSearch, 'search' | 'close'>;
  readonly #choice: GpuChoice;
  readonly #findBackend: typeof backendFor;
  #gpu: { backend: GpuBackend; search: GpuSearch } | undefined;
  /** Why the backend cannot hold this index. */
  #refusal: string | undefined;
  #hasFailed = false;
  /** Many small searches add up to a large job. */
  #queriesSoFar = 0;
  #turn: Promise<unknown> = Promise.resolve();

  constructor(job: GpuJob, cpu: Pick<ExactSearch, 'search' | 'close'>, choice: GpuChoice, findBackend = backendFor) {
    this.#job = job;
    this.#cpu = cpu;
    this.#choice = choice;
    this.#findBackend = findBackend;
  }

  async prepare(queryCount: number, k: number, work: CallOptions): Promise<void> {
    await this.#onGpu(queryCount, k, work, async (gpu) => gpu.load?.(work));
  }

  async search(queries: Float32Array, k: number, work: CallOptions): Promise<Hits> {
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
  #onGpu<T>(
    queryCount: number,
    k: number,
    work: CallOptions,
    use: (gpu: GpuSearch) => Promise<T>,
  ): Promise<T | undefined> {
    const result = this.#turn.then(async () => {
      try {
        const gpu = await this.#choose(queryCount, k, work);
        return gpu && (await use(gpu));
      } catch (error) {
        if (isGpuFailure(error)) this.#dropGpu();
        fallBack(error, this.#choice, work);
        this.#hasFailed = true;
        return undefined;
      }
    });
    this.#turn = result.catch(() => {});
    return result;
  }

  async #choose(queryCount: number, k: number, work: CallOptions): Promise<GpuSearch | undefined> {
    if (this.#hasFailed) return undefined;
    const isDemanded = this.#choice === 'gpu';
    if (isDemanded && this.#gpu?.search.isLost) this.#dropGpu();
    const { bytes, productsPerQuery } = this.#job;
    const products = (this.#queriesSoFar + queryCount) * productsPerQuery;
    if (!this.#gpu && !isDemanded && !gainsFromGpu(products, bytes, work.threads)) return undefined;
    const backend = this.#gpu?.backend ?? (await this.#findBackend(this.#choice));
    if (!backend) return undefined;
    if (k > MAX_GPU_K) return this.#refuseK(k, work);
    const search = this.#gpu?.search ?? this.#refusal ?? (await this.#job.open(backend));
    if (typeof search === 'string') {
      this.#refusal = search;
      warnOnce(work, `This index stays on the CPU: ${search}`);
      return undefined;
    }
    this.#gpu = { backend, search };
    this.device = announce(backend, work);
    return search;
  }

  #refuseK(k: number, work: CallOptions): undefined {
    const reason = `a GPU finds at most ${formatCount(MAX_GPU_K)} hits for a query, and k is ${formatCount(k)}`;
    if (this.#choice === 'gpu') throw new BoxwoodError('limit-exceeded', reason, {}, { hint: 'Use --device cpu.' });
    warnOnce(work, `Searching on the CPU, because ${reason}`);
    return undefined;
  }

  #dropGpu(): void {
    this.#gpu?.search.close();
    this.#gpu = undefined;
  }
}
