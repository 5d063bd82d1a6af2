// Searches on the CUDA backend.
import { batchesOf } from '../../base/threads/pool.ts';
import { formatCount } from '../../base/wording.ts';
import { LARGEST_FLOAT16, toFloat32 } from '../../formats/arrays/array-values.ts';
import { sliceRows, type NdArray } from '../../formats/arrays/ndarray.ts';
import type { BackendMetric } from '../../formats/faiss/metric.ts';
import { cpuSearch } from '../vectors/cpu-search.ts';
import { emptyHits, type Hits, type SearchParameters, type CallOptions } from '../vectors/hits.ts';
import { squaredNorm } from '../vectors/score-range.ts';
import { CudaProcess, findCudaDevices, type PqCodes } from './cuda.ts';
import type { FileFacts, GpuSearch } from './gpu-search.ts';
import { gpuFailure } from './gpu.ts';
import {
  errorBound,
  gather,
  MAX_GPU_K,
  searchJob,
  settle,
  shortlistWidth,
  type SearchJob,
  type Shortlists,
} from './shortlists.ts';

const MAX_PROBES = 2048;
/** Node's messages cannot pass 4 GiB, and a short one makes a cancel prompt. */
const VALUES_PER_MESSAGE = 4 << 20;
const PQ_PARTS = [1, 2, 3, 4, 8, 12, 16, 20, 24, 28, 32, 40, 48, 56, 64, 96];
const SMALLEST_NORMAL_HALF = 2 ** -14;
/** Squared norm over squared distance. Beyond it, rounding to fp16 moves a vector by several % of a distance. */
const FAR = 2 ** 14;

interface FlatCopy {
  cuda: CudaProcess;
  largestNorm: number;
}

/**
 * Shortlists on an fp16 copy. Queries whose shortlist may lack a hit go on to a float32 copy, made when first needed.
 * FAISS computes distances from products even there, so those that are still in doubt go on to the CPU.
 */
export class CudaFlatSearch implements GpuSearch {
  vectors: NdArray;
  readonly metric: BackendMetric;
  readonly #start: () => CudaProcess;
  readonly #copies = new Map<boolean, FlatCopy>();
  /** By whether they hold fp16. They outlast the copies. */
  readonly #processes = new Map<boolean, CudaProcess>();

  constructor(vectors: NdArray, metric: BackendMetric, start = (): CudaProcess => new CudaProcess()) {
    this.vectors = vectors;
    this.metric = metric;
    this.#start = start;
  }

  get isLost(): boolean {
    return this.#processes.values().some((cuda) => cuda.isLost);
  }

  async load({ signal }: CallOptions): Promise<void> {
    if (this.vectors.shape[0] > 0) await this.#copy(true, signal);
  }

  async search(queries: Float32Array, k: number, work: CallOptions): Promise<Hits> {
    const { job, positions } = searchJob(this, queries, k, work);
    for (const batch of batchesOf(positions, queriesPerMessage(this.vectors.shape[1], shortlistWidth(k)))) {
      work.signal.throwIfAborted();
      await this.#searchBatch(job, batch);
    }
    return job.hits;
  }

  replace(vectors: NdArray): void {
    this.vectors = vectors;
    this.#copies.clear();
  }

  close(): void {
    for (const cuda of this.#processes.values()) cuda.close();
  }

  async #searchBatch(job: SearchJob, positions: number[]): Promise<void> {
    const { largestNorm } = await this.#copy(true, job.work.signal);
    const errorOf = (query: Float32Array): number =>
      largestNorm <= LARGEST_FLOAT16 && query.every(isHalfSized)
        ? errorBound(query, largestNorm, this.metric, 'both')
        : Infinity;
    const open = await settle(job, await this.#shortlist(job, positions, true), errorOf);
    if (open.length === 0) return;
    const unsettled = await settle(job, await this.#shortlist(job, open, false), (query) =>
      errorBound(query, largestNorm, this.metric, 'nothing'),
    );
    if (unsettled.length > 0) await scanOnCpu(job, unsettled);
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
    const copy = { cuda: this.#processes.get(fp16) ?? this.#start(), largestNorm: 0 };
    this.#processes.set(fp16, copy.cuda);
    try {
      await copy.cuda.call('clear');
      for (let row = 0; row < count; row += step) {
        signal.throwIfAborted();
        const rows = toFloat32(sliceRows(this.vectors, row, Math.min(count, row + step)));
        copy.largestNorm = Math.max(copy.largestNorm, await copy.cuda.call('append', rows, dim, this.metric === 'l2'));
      }
      await copy.cuda.call('toGpus', fp16, (await findCudaDevices()).numbers);
    } catch (error) {
      copy.cuda.close();
      this.#processes.delete(fp16);
      throw error;
    }
    this.#copies.set(fp16, copy);
    return copy;
  }
}

function queriesPerMessage(dim: number, k: number): number {
  return Math.ceil(VALUES_PER_MESSAGE / Math.max(dim, k));
}

async function scanOnCpu({ vectors, metric, queries, k, hits, work }: SearchJob, positions: number[]): Promise<void> {
  const { scores, labels } = await cpuSearch(vectors, metric).search(
    gather(queries, vectors.shape[1], positions),
    k,
    work,
  );
  positions.forEach((position, index) => {
    hits.scores.set(scores.subarray(index * k, (index + 1) * k), position * k);
    hits.labels.set(labels.subarray(index * k, (index + 1) * k), position * k);
  });
}

/** The GPU holds an IVF index's vectors and tables as fp16. Gives why that spoils these hits, if it does. */
function whyBeyondHalves(queries: Float32Array, k: number, { scores, labels }: Hits): string | undefined {
  if (!queries.every(isHalfSized) || scores.some((score, slot) => labels[slot] >= 0 && !Number.isFinite(score)))
    return 'too large';
  const count = labels.length / k;
  const dim = queries.length / count;
  const norms = Array.from({ length: count }, (_, query) => squaredNorm(queries, query, dim));
  const holdsForMost = (test: (norm: number, query: number) => boolean): boolean =>
    norms.filter(test).length > count / 2;
  if (holdsForMost((norm) => norm > 0 && norm < dim * SMALLEST_NORMAL_HALF ** 2)) return 'too small';
  // The first hit may be the query itself.
  const isFar = (norm: number, query: number): boolean => k > 1 && Math.abs(scores[query * k + 1]) * FAR < norm;
  return holdsForMost(isFar) ? 'too far from the origin' : undefined;
}

function isHalfSized(value: number): boolean {
  return Math.abs(value) <= LARGEST_FLOAT16;
}

/** On one GPU FAISS refuses these. On several it aborts, or takes codes for residuals that are none. */
function whyNotPq({ parts, bits, byResidual, polysemous }: PqCodes): string | undefined {
  if (bits !== 8) return `CUDA needs PQ codes of 8 bits a part, and these have ${bits}`;
  if (!PQ_PARTS.includes(parts)) return `CUDA needs PQ codes of ${PQ_PARTS.join(', ')} bytes, and these have ${parts}`;
  if (!byResidual) return 'CUDA needs PQ codes of residuals';
  return polysemous ? 'CUDA cannot filter by polysemous codes' : undefined;
}

/** An IVF index file on the GPUs, or why it cannot go there. The file itself stays a CPU index. */
export async function cloneToCuda(
  path: string,
  { dim, savedProbes }: FileFacts,
  cuda = new CudaProcess(),
): Promise<GpuSearch | string> {
  const refusal = await cuda
    .call('read', path)
    .then((found) => (typeof found === 'object' ? whyNotPq(found) : found))
    .then(async (reason) => reason ?? (await cuda.call('toGpus', true, (await findCudaDevices()).numbers)))
    // FAISS has further limits, such as on the types of scalar codes, and finds them as it clones.
    .catch((error: Error) => error.message);
  if (typeof refusal === 'string') {
    cuda.close();
    return refusal;
  }
  return {
    get isLost(): boolean {
      return cuda.isLost;
    },
    async search(queries: Float32Array, k: number, work: CallOptions & SearchParameters): Promise<Hits> {
      const { nprobe = savedProbes } = work;
      if (nprobe > MAX_PROBES) throw gpuFailure(`CUDA probes at most ${formatCount(MAX_PROBES)} lists`);
      const [count, step] = [queries.length / dim, queriesPerMessage(dim, k)];
      const hits = emptyHits(count, k);
      for (let first = 0; first < count; first += step) {
        work.signal.throwIfAborted();
        const { scores, labels } = await cuda.call(
          'search',
          queries.subarray(first * dim, (first + step) * dim),
          k,
          nprobe,
        );
        hits.scores.set(scores, first * k);
        hits.labels.set(labels, first * k);
      }
      const fault = whyBeyondHalves(queries, k, hits);
      if (fault) throw gpuFailure(`the vectors are ${fault} for the float16 lists that CUDA searches`);
      return hits;
    },
    close: () => cuda.close(),
  };
}
