// Searches on the CUDA engine.
import { formatCount } from '../base/wording.ts';
import { LARGEST_FLOAT16, toFloat32 } from '../formats/array-values.ts';
import { sliceRows, type NdArray } from '../formats/ndarray.ts';
import type { EngineMetric, Hits, SearchParameters, Work } from '../indexes/hits.ts';
import { CudaProcess } from './cuda.ts';
import type { GpuSearch } from './engines.ts';
import { gpuFailure } from './gpu.ts';
import {
  errorBound,
  gather,
  MAX_GPU_K,
  rescore,
  searchJob,
  settle,
  shortlistWidth,
  type SearchJob,
  type Shortlists,
} from './shortlists.ts';

const MAX_PROBES = 2048;
const VALUES_PER_MESSAGE = 4 << 20;

interface FlatCopy {
  cuda: CudaProcess;
  largestNorm: number;
}

/** Shortlists on an fp16 copy. Queries whose shortlist may lack a hit go on to a float32 copy, made when first needed. */
export class CudaFlatSearch implements GpuSearch {
  readonly vectors: NdArray;
  readonly metric: EngineMetric;
  readonly #start: () => CudaProcess;
  readonly #copies = new Map<boolean, FlatCopy>();

  constructor(vectors: NdArray, metric: EngineMetric, start = (): CudaProcess => new CudaProcess()) {
    this.vectors = vectors;
    this.metric = metric;
    this.#start = start;
  }

  get isLost(): boolean {
    return this.#copies.values().some(({ cuda }) => cuda.isLost);
  }

  async load({ signal }: Work): Promise<void> {
    if (this.vectors.shape[0] > 0) await this.#copy(true, signal);
  }

  async search(queries: Float32Array, k: number, work: Work): Promise<Hits> {
    const { job, positions } = searchJob(this, queries, k, work);
    if (positions.length === 0) return job.hits;
    const { largestNorm } = await this.#copy(true, work.signal);
    const errorOf = (query: Float32Array): number =>
      largestNorm <= LARGEST_FLOAT16 && query.every(isHalfSized)
        ? errorBound(query, largestNorm, this.metric, 'both')
        : Infinity;
    const open = await settle(job, await this.#shortlist(job, positions, true), errorOf);
    if (open.length > 0) await rescore(job, await this.#shortlist(job, open, false));
    return job.hits;
  }

  close(): void {
    for (const { cuda } of this.#copies.values()) cuda.close();
  }

  async #shortlist({ queries, k, work }: SearchJob, positions: number[], fp16: boolean): Promise<Shortlists> {
    const [count, dim] = this.vectors.shape;
    const { cuda } = await this.#copy(fp16, work.signal);
    const width = Math.min(count, shortlistWidth(k), MAX_GPU_K);
    const { scores, labels } = await cuda.call('search', gather(queries, dim, positions), width, 0);
    // FAISS's label for no hit, -1, wraps to NO_ROW.
    const rows = Uint32Array.from(labels, Number);
    return { positions, rows, scores: this.metric === 'l2' ? scores.map((distance) => -distance / 2) : scores };
  }

  async #copy(fp16: boolean, signal: AbortSignal): Promise<FlatCopy> {
    const kept = this.#copies.get(fp16);
    if (kept) return kept;
    const [count, dim] = this.vectors.shape;
    const step = Math.ceil(VALUES_PER_MESSAGE / dim);
    const copy = { cuda: this.#start(), largestNorm: 0 };
    try {
      for (let row = 0; row < count; row += step) {
        signal.throwIfAborted();
        const rows = toFloat32(sliceRows(this.vectors, row, Math.min(count, row + step)));
        copy.largestNorm = Math.max(copy.largestNorm, await copy.cuda.call('append', rows, dim, this.metric === 'l2'));
      }
      await copy.cuda.call('toGpus', fp16);
    } catch (error) {
      copy.cuda.close();
      throw error;
    }
    this.#copies.set(fp16, copy);
    return copy;
  }
}

function isHalfSized(value: number): boolean {
  return Math.abs(value) <= LARGEST_FLOAT16;
}

/** An IVF index file on the GPUs, or why it cannot go there. The file itself stays a CPU index. */
export async function cloneToCuda(
  path: string,
  savedProbes: number,
  cuda = new CudaProcess(),
): Promise<GpuSearch | string> {
  const refusal = await cuda
    .call('read', path)
    .then(async (reason) => reason ?? (await cuda.call('toGpus', true)))
    // FAISS has further limits, such as on the sizes of PQ codes, and finds them as it clones.
    .catch((error: Error) => error.message);
  if (typeof refusal === 'string') {
    cuda.close();
    return refusal;
  }
  return {
    get isLost(): boolean {
      return cuda.isLost;
    },
    async search(queries: Float32Array, k: number, { nprobe = savedProbes }: SearchParameters): Promise<Hits> {
      if (nprobe > MAX_PROBES) throw gpuFailure(`CUDA probes at most ${formatCount(MAX_PROBES)} lists`);
      return cuda.call('search', queries, k, nprobe);
    },
    close: () => cuda.close(),
  };
}
