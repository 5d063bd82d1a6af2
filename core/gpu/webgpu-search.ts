// Exact search on WebGPU. A quick pass over fp16 shortlists rows, and a bound on its error shows whether the shortlist
// holds every hit. The queries for which it may not get a careful pass over the original values, also on the GPU.
import { checkpoint } from '../base/context.ts';
import type { NdArray } from '../formats/ndarray.ts';
import { unfilledHits, type EngineMetric, type Hits, type Work } from '../indexes/hits.ts';
import { GpuMatrix } from './gpu-matrix.ts';
import type { Gpu } from './gpu.ts';
import { contenders, errorBound, gather, rescore, shortlistWidth } from './rescore.ts';
import { scoreOfKey } from './score-shaders.ts';
import { queriesPerPass, selectBest } from './select-best.ts';

interface Job {
  queries: Float32Array;
  k: number;
  hits: Hits;
  signal: AbortSignal;
}

export class WebGpuSearch {
  readonly vectors: NdArray;
  readonly metric: EngineMetric;
  /** How many queries have needed the careful pass. */
  repeatedQueries = 0;
  readonly #quick: GpuMatrix;
  /** Uploaded when it is first needed. */
  readonly #careful: GpuMatrix;

  constructor(gpu: Gpu, vectors: NdArray, metric: EngineMetric) {
    this.vectors = vectors;
    this.metric = metric;
    this.#quick = new GpuMatrix(gpu, vectors, 'float16');
    this.#careful = vectors.dtype === 'float16' ? this.#quick : new GpuMatrix(gpu, vectors, 'float32');
  }

  get isLost(): boolean {
    return this.#quick.gpu.isLost;
  }

  load({ signal }: Work): Promise<void> {
    const { gpu } = this.#quick;
    return gpu.run(() => this.#quick.load(signal).then(() => gpu.idle()));
  }

  async search(queries: Float32Array, k: number, { signal }: Work): Promise<Hits> {
    const [count, dim] = this.vectors.shape;
    const job = { queries, k, hits: unfilledHits(queries.length / dim, k, this.metric), signal };
    if (count === 0) return job.hits;
    const all = Array.from({ length: queries.length / dim }, (_, position) => position);
    await this.#quick.gpu.run(async () => {
      // Products with fp16 rows lose nothing that the careful pass would keep.
      if (this.#careful === this.#quick && this.metric === 'ip') return this.#carefulPass(job, all);
      const open = await this.#quickPass(job, all);
      this.repeatedQueries += open.length;
      await this.#carefulPass(job, open);
    });
    signal.throwIfAborted();
    return job.hits;
  }

  close(): void {
    this.#quick.close();
    this.#careful.close();
  }

  /** Gives the queries that it could not settle. */
  async #quickPass({ queries, k, hits, signal }: Job, positions: number[]): Promise<number[]> {
    const [count, dim] = this.vectors.shape;
    const width = Math.min(count, shortlistWidth(k));
    const form = this.metric === 'l2' ? 'expanded' : 'product';
    const open: number[] = [];
    for (const batch of batchesOf(positions, queriesPerPass(this.#quick, width))) {
      const entries = await selectBest(this.#quick, form, gather(queries, dim, batch), width, signal);
      const largestNorm = await this.#quick.largestNorm();
      for (const [index, position] of batch.entries()) {
        if (index % 64 === 0) await checkpoint({ signal });
        const query = queries.subarray(position * dim, (position + 1) * dim);
        const shortlist = {
          width,
          scoreAt: (rank: number): number => scoreOfKey(entries[(index * width + rank) * 2]),
          rowAt: (rank: number): number => entries[(index * width + rank) * 2 + 1],
        };
        const error = errorBound(query, largestNorm, this.metric, this.#careful === this.#quick ? 'nothing' : 'rows');
        const rows = contenders(shortlist, k, count, error);
        if (rows) rescore(this, query, rows, { hits, position, k });
        else open.push(position);
      }
    }
    return open;
  }

  async #carefulPass({ queries, k, hits, signal }: Job, positions: number[]): Promise<void> {
    const [count, dim] = this.vectors.shape;
    const width = Math.min(count, k);
    const form = this.metric === 'l2' ? 'difference' : 'product';
    for (const batch of batchesOf(positions, queriesPerPass(this.#careful, width))) {
      const entries = await selectBest(this.#careful, form, gather(queries, dim, batch), width, signal);
      batch.forEach((position, index) => {
        for (let rank = 0; rank < width && entries[(index * width + rank) * 2] !== 0; rank++) {
          const score = scoreOfKey(entries[(index * width + rank) * 2]);
          hits.scores[position * k + rank] = form === 'difference' ? Math.abs(score) : score;
          hits.labels[position * k + rank] = BigInt(entries[(index * width + rank) * 2 + 1]);
        }
      });
    }
  }
}

function* batchesOf(positions: number[], size: number): Generator<number[]> {
  for (let start = 0; start < positions.length; start += size) yield positions.slice(start, start + size);
}
