// Exact search on WebGPU. A quick pass over fp16 shortlists rows, and a bound on its error shows whether the shortlist
// holds every hit. The queries for which it may not get a careful pass over the original values, also on the GPU.
import { batchesOf } from '../../base/threads/pool.ts';
import type { NdArray } from '../../formats/arrays/ndarray.ts';
import type { BackendMetric } from '../../formats/faiss/metric.ts';
import type { Hits, CallOptions } from '../vectors/hits.ts';
import { GpuMatrix } from './gpu-matrix.ts';
import type { Gpu } from './gpu.ts';
import { queriesPerPass, selectBest } from './select-best.ts';
import { errorBound, gather, NO_ROW, searchJob, settle, shortlistWidth, type SearchJob } from './shortlists.ts';

export class WebGpuSearch {
  readonly vectors: NdArray;
  readonly metric: BackendMetric;
  /** How many queries have needed the careful pass. */
  repeatedQueries = 0;
  readonly #quick: GpuMatrix;
  /** Uploaded when it is first needed. */
  readonly #careful: GpuMatrix;

  constructor(gpu: Gpu, vectors: NdArray, metric: BackendMetric) {
    this.vectors = vectors;
    this.metric = metric;
    this.#quick = new GpuMatrix(gpu, vectors, 'float16');
    this.#careful = vectors.dtype === 'float16' ? this.#quick : new GpuMatrix(gpu, vectors, 'float32');
  }

  get isLost(): boolean {
    return this.#quick.gpu.isLost;
  }

  load({ signal }: CallOptions): Promise<void> {
    const { gpu } = this.#quick;
    return gpu.run(() => this.#quick.load(signal).then(() => gpu.idle()));
  }

  async search(queries: Float32Array, k: number, work: CallOptions): Promise<Hits> {
    const { job, positions } = searchJob(this, queries, k, work);
    // Inner products with rows that are fp16 already would be no more exact in the careful pass.
    const isLossless = this.#careful === this.#quick && this.metric === 'ip';
    await this.#quick.gpu.run(async () =>
      this.#carefulPass(job, isLossless ? positions : await this.#quickPass(job, positions)),
    );
    work.signal.throwIfAborted();
    return job.hits;
  }

  /** Centroids are few and points many, so checking shortlists on the host would cost more than fp16 saves. */
  async nearest(points: Float32Array, work: CallOptions): Promise<BigInt64Array> {
    const { job, positions } = searchJob(this, points, 1, work);
    await this.#careful.gpu.run(() => this.#carefulPass(job, positions));
    return job.hits.labels;
  }

  close(): void {
    this.#quick.close();
    this.#careful.close();
  }

  /** Gives the queries that it could not settle. */
  async #quickPass(job: SearchJob, all: number[]): Promise<number[]> {
    const [count, dim] = this.vectors.shape;
    const width = Math.min(count, shortlistWidth(job.k));
    const form = this.metric === 'l2' ? 'expanded' : 'product';
    const rounded = this.#careful === this.#quick ? 'nothing' : 'rows';
    const open: number[] = [];
    for (const positions of batchesOf(all, queriesPerPass(this.#quick, width))) {
      const best = await selectBest(this.#quick, form, gather(job.queries, dim, positions), width, job.work.signal);
      const largestNorm = await this.#quick.largestNorm();
      const errorOf = (query: Float32Array): number => errorBound(query, largestNorm, this.metric, rounded);
      open.push(...(await settle(job, { positions, ...best }, errorOf)));
    }
    this.repeatedQueries += open.length;
    return open;
  }

  async #carefulPass({ queries, k, hits, work }: SearchJob, all: number[]): Promise<void> {
    const [count, dim] = this.vectors.shape;
    const width = Math.min(count, k);
    const form = this.metric === 'l2' ? 'difference' : 'product';
    for (const positions of batchesOf(all, queriesPerPass(this.#careful, width))) {
      const { scores, rows } = await selectBest(
        this.#careful,
        form,
        gather(queries, dim, positions),
        width,
        work.signal,
      );
      positions.forEach((position, index) => {
        for (let rank = 0, slot = index * width; rank < width && rows[slot] !== NO_ROW; rank++, slot++) {
          hits.scores[position * k + rank] = form === 'difference' ? Math.abs(scores[slot]) : scores[slot];
          hits.labels[position * k + rank] = BigInt(rows[slot]);
        }
      });
    }
  }
}
