// The GPU's part of an IVF build: training the centroids, and assigning vectors to their lists.
import type { Context } from '../../base/context.ts';
import type { CoarseDevice, CoarseShape } from '../faiss/backend.ts';
import type { CallOptions } from '../vectors/hits.ts';
import type { GpuBackend } from './backends.ts';
import { announce, backendFor, fallBack, gainsFromGpu, type GpuChoice } from './choice.ts';
import type { GpuSearch } from './gpu-search.ts';
import { K_MEANS_ROUNDS, nearestLists, openCentroids, trainCentroids } from './k-means.ts';

export class GpuCoarseDevice implements CoarseDevice {
  /** As results name it: `cpu` unless a GPU has done some of the work, and has not failed. */
  device = 'cpu';
  readonly #choice: GpuChoice;
  readonly #context: Context;
  readonly #findBackend: typeof backendFor;
  #backend: GpuBackend | undefined;
  #hasFailed = false;
  #centroids: GpuSearch | undefined;
  /** Batches add up to a large job. */
  #vectorsSoFar = 0;

  constructor(choice: GpuChoice, context: Context, findBackend = backendFor) {
    this.#choice = choice;
    this.#context = context;
    this.#findBackend = findBackend;
  }

  async takes(
    step: 'centroids' | 'lists',
    count: number,
    { lists, dim }: CoarseShape,
    work: CallOptions,
  ): Promise<boolean> {
    this.#vectorsSoFar += step === 'centroids' ? count * K_MEANS_ROUNDS : count;
    const values = this.#vectorsSoFar * dim;
    if (this.#hasFailed || (this.#choice === 'auto' && !gainsFromGpu(values * lists, values * 4, work.threads))) {
      return false;
    }
    this.#backend ??= await this.#findBackend(this.#choice);
    return this.#backend !== undefined;
  }

  findCentroids(vectors: Float32Array, shape: CoarseShape, work: { seed: number }): Promise<Float32Array | undefined> {
    return this.#onGpu((backend) => trainCentroids(backend, vectors, { ...shape, seed: work.seed }, this.#context));
  }

  findLists(
    vectors: Float32Array,
    centroids: Float32Array,
    shape: CoarseShape,
    work: CallOptions,
  ): Promise<BigInt64Array | undefined> {
    return this.#onGpu(async (backend) => {
      this.#centroids ??= await openCentroids(backend, centroids, shape);
      return nearestLists(this.#centroids, vectors, work);
    });
  }

  close(): void {
    this.#centroids?.close();
  }

  async #onGpu<T>(step: (backend: GpuBackend) => Promise<T>): Promise<T | undefined> {
    const backend = this.#backend as GpuBackend;
    try {
      this.device = announce(backend, this.#context);
      return await step(backend);
    } catch (error) {
      fallBack(error, this.#choice, this.#context);
      this.#hasFailed = true;
      this.device = 'cpu';
      return undefined;
    }
  }
}
