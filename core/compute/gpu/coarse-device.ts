// The GPU's part of an IVF build: training the centroids, and assigning vectors to their lists.
import type { Context } from '../../base/context.ts';
import type { CoarseDevice, CoarseShape } from '../faiss/engine.ts';
import type { Work } from '../vectors/hits.ts';
import { announce, engineFor, fallBack, gainsFromGpu, type GpuChoice } from './choice.ts';
import type { GpuEngine } from './engines.ts';
import type { GpuSearch } from './gpu-search.ts';
import { K_MEANS_ROUNDS, nearestLists, openCentroids, trainCentroids } from './k-means.ts';

export class GpuCoarseDevice implements CoarseDevice {
  /** As results name it: `cpu` unless a GPU has done some of the work, and has not failed. */
  device = 'cpu';
  readonly #choice: GpuChoice;
  readonly #context: Context;
  readonly #findEngine: typeof engineFor;
  #engine: GpuEngine | undefined;
  #hasFailed = false;
  #centroids: GpuSearch | undefined;
  /** Batches add up to a large job. */
  #vectorsSoFar = 0;

  constructor(choice: GpuChoice, context: Context, findEngine = engineFor) {
    this.#choice = choice;
    this.#context = context;
    this.#findEngine = findEngine;
  }

  async takes(step: 'centroids' | 'lists', count: number, { lists, dim }: CoarseShape, work: Work): Promise<boolean> {
    this.#vectorsSoFar += step === 'centroids' ? count * K_MEANS_ROUNDS : count;
    const values = this.#vectorsSoFar * dim;
    if (this.#hasFailed || (this.#choice === 'auto' && !gainsFromGpu(values * lists, values * 4, work.threads))) {
      return false;
    }
    this.#engine ??= await this.#findEngine(this.#choice);
    return this.#engine !== undefined;
  }

  findCentroids(vectors: Float32Array, shape: CoarseShape, work: { seed: number }): Promise<Float32Array | undefined> {
    return this.#onGpu((engine) => trainCentroids(engine, vectors, { ...shape, seed: work.seed }, this.#context));
  }

  findLists(
    vectors: Float32Array,
    centroids: Float32Array,
    shape: CoarseShape,
    work: Work,
  ): Promise<BigInt64Array | undefined> {
    return this.#onGpu(async (engine) => {
      this.#centroids ??= await openCentroids(engine, centroids, shape);
      return nearestLists(this.#centroids, vectors, work);
    });
  }

  close(): void {
    this.#centroids?.close();
  }

  async #onGpu<T>(step: (engine: GpuEngine) => Promise<T>): Promise<T | undefined> {
    const engine = this.#engine as GpuEngine;
    try {
      this.device = announce(engine, this.#context);
      return await step(engine);
    } catch (error) {
      fallBack(error, this.#choice, this.#context);
      [this.#hasFailed, this.device] = [true, 'cpu'];
      return undefined;
    }
  }
}
