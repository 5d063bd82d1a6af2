// Searches on the CUDA engine.
import { LARGEST_FLOAT16, toFloat32 } from '../formats/array-values.ts';
import { sliceRows, type NdArray } from '../formats/ndarray.ts';
import { unfilledHits, type EngineMetric, type Hits, type Work } from '../indexes/hits.ts';
import { NO_HIT } from '../vectors/ids.ts';
import { CudaProcess } from './cuda.ts';
import type { GpuSearch } from './engines.ts';
import { contenders, errorBound, gather, MAX_GPU_K, rescore, shortlistWidth } from './rescore.ts';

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

  async search(queries: Float32Array, k: number, { signal }: Work): Promise<Hits> {
    const [count, dim] = this.vectors.shape;
    const hits = unfilledHits(queries.length / dim, k, this.metric);
    const width = Math.min(count, shortlistWidth(k), MAX_GPU_K);
    const scale = this.metric === 'l2' ? -0.5 : 1;
    let open = Array.from({ length: count > 0 ? queries.length / dim : 0 }, (_, position) => position);
    for (const fp16 of [true, false]) {
      if (open.length === 0) break;
      const { cuda, largestNorm } = await this.#copy(fp16, signal);
      const { scores, labels } = await cuda.call('search', gather(queries, dim, open), width);
      signal.throwIfAborted();
      open = open.filter((position, index) => {
        const query = queries.subarray(position * dim, (position + 1) * dim);
        const listed = Array.from(
          labels.subarray(index * width, (index + 1) * width).filter((row) => row !== NO_HIT),
          Number,
        );
        const scoreAt = (rank: number): number => scale * scores[index * width + rank];
        const fits = listed.length === width && largestNorm <= LARGEST_FLOAT16 && query.every(isHalfSized);
        const error = fits ? errorBound(query, largestNorm, this.metric, 'both') : Infinity;
        const rows = fp16 ? contenders({ width, scoreAt, rowAt: (rank) => listed[rank] }, k, count, error) : listed;
        if (rows) rescore(this, query, rows, { hits, position, k });
        return !rows;
      });
    }
    return hits;
  }

  close(): void {
    for (const { cuda } of this.#copies.values()) cuda.close();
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
export async function cloneToCuda(path: string, cuda = new CudaProcess()): Promise<GpuSearch | string> {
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
    search: (queries, k) => cuda.call('search', queries, k),
    close: () => cuda.close(),
  };
}
