// An index that can be searched. It is loaded on first use, and shared by those who use it.
import { toBoxwoodError } from '../../base/errors.ts';
import type { DeviceChoice, CallOptions } from '../../compute/vectors/hits.ts';
import { isCudaSetUp } from '../../setup/cuda.js';
import { OpenCache } from '../../storage/open-cache.ts';
import { locateIndex } from '../index-files/locate.ts';
import { StoredIndex } from '../index-files/stored-index.ts';
import type { IndexFacts } from './index-folder.ts';
import { loadExact, loadWithBackend, type LoadedIndex } from './loaded-index.ts';

export class VectorIndex extends StoredIndex<IndexFacts> {
  readonly #loaded = new Map<DeviceChoice, LoadedIndex>();
  #loading: Promise<unknown> = Promise.resolve();
  /** Whoever opened it, and each running `use`. */
  #holders = 1;

  /** Loads the index unless it is loaded, and keeps it so until `work` ends, even if it is closed meanwhile. */
  async use<T>(options: CallOptions & { device: DeviceChoice }, work: (loaded: LoadedIndex) => Promise<T>): Promise<T> {
    this.#holders++;
    try {
      // Loads take turns, so that two callers share one, and a caller who cancels fails nobody else.
      const load = (): Promise<LoadedIndex> => this.#load(options.device, options);
      const loading = this.#loading.then(load, load);
      this.#loading = loading;
      return await work(await loading);
    } catch (error) {
      throw toBoxwoodError(error, { path: this.location.folder ?? this.location.file });
    } finally {
      this.close();
    }
  }

  close(): void {
    if (--this.#holders === 0) for (const loaded of this.#loaded.values()) loaded.close();
  }

  async #load(device: DeviceChoice, work: CallOptions): Promise<LoadedIndex> {
    const { file } = this.location;
    this.verify();
    // Without CUDA the backend's indexes stay on the CPU, and a second copy could be gigabytes.
    const choice = device === 'auto' && !this.layout && !isCudaSetUp() ? 'cpu' : device;
    const loaded =
      this.#loaded.get(choice) ??
      (await (this.layout ? loadExact(file, this.layout, choice) : loadWithBackend(file, choice, work)));
    this.#loaded.set(choice, loaded);
    return loaded;
  }
}

const cache = new OpenCache((path) => new VectorIndex(path), 4);

/** Stays open for later calls. Do not close it, and start `use` before any `await`. */
export function cachedIndex(path: string): VectorIndex {
  const { file, folder } = locateIndex(path);
  return cache.get(folder ?? file);
}
