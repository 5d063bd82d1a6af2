// A matrix in a GPU's memory, in shards that each fit a buffer. Shards that find no room are uploaded for each pass.
import { checkpoint } from '../../base/context.ts';
import { toFloat16 } from '../../formats/arrays/array-values.ts';
import { DTYPES, sliceRows, type NdArray } from '../../formats/arrays/ndarray.ts';
import { gpuFailure, type Gpu } from './gpu.ts';
import { DIM_STEP, NORM_ROWS, normShader, SWEEP_ROWS, type Storage } from './score-shaders.ts';

const MAX_GROUPS = 65535;
const UPLOAD_BYTES = 16 << 20;
/** When memory runs out, this many shards make way for the buffers of a search. */
const SHARDS_GIVEN_BACK = 4;

export interface Shard {
  firstRow: number;
  count: number;
  rows: GPUBuffer;
  /** Squared. */
  norms: GPUBuffer;
}

/** The shaders' `Params`, in their order. */
export function writeParams(gpu: Gpu, ...values: number[]): GPUBuffer {
  return gpu.write(gpu.scratch('params', 32, 'uniform'), Uint32Array.from(values));
}

/** Each row lengthened with zeros. */
export function padRows(bytes: Uint8Array, rowBytes: number, paddedBytes: number): Uint8Array {
  if (rowBytes === paddedBytes) return bytes;
  const count = bytes.length / rowBytes;
  const padded = new Uint8Array(count * paddedBytes);
  for (let row = 0; row < count; row++) {
    padded.set(bytes.subarray(row * rowBytes, (row + 1) * rowBytes), row * paddedBytes);
  }
  return padded;
}

/** Call its methods inside `gpu.run`. */
export class GpuMatrix {
  readonly gpu: Gpu;
  readonly vectors: NdArray;
  readonly storage: Storage;
  readonly paddedDim: number;
  readonly #rowBytes: number;
  readonly #shardRows: number;
  readonly #resident: Shard[] = [];
  #isLoaded = false;
  #largest: GPUBuffer | undefined;
  #largestNorm: number | undefined;

  constructor(gpu: Gpu, vectors: NdArray, storage: Storage) {
    this.gpu = gpu;
    this.vectors = vectors;
    this.storage = storage;
    this.paddedDim = Math.ceil(vectors.shape[1] / DIM_STEP) * DIM_STEP;
    this.#rowBytes = this.paddedDim * DTYPES[storage].size;
    this.#shardRows = Math.min(Math.floor(gpu.settings.bufferBytes / this.#rowBytes), MAX_GROUPS * SWEEP_ROWS);
    if (this.paddedDim * 4 > gpu.settings.bufferBytes) throw gpuFailure("one vector is larger than the GPU's buffers");
  }

  /** Makes as many shards resident as there is room for. */
  async load(signal: AbortSignal): Promise<void> {
    const { gpu } = this;
    this.#largest ??= await gpu.tryAllocate(4);
    if (!this.#largest) throw gpuFailure('the GPU ran out of memory');
    while (!this.#isLoaded) {
      const firstRow = this.#resident.length * this.#shardRows;
      const count = this.#countFrom(firstRow);
      if (count <= 0 || gpu.residentBytes + count * this.#rowBytes > gpu.settings.residentBytes) break;
      const [rows, norms] = [await gpu.tryAllocate(count * this.#rowBytes), await gpu.tryAllocate(count * 4)];
      const release = (): void => [rows, norms].forEach((buffer) => buffer?.destroy());
      if (!rows || !norms) {
        release();
        this.#evict(SHARDS_GIVEN_BACK);
        break;
      }
      const shard = { firstRow, count, rows, norms };
      await this.#upload(shard, signal).catch((error: unknown) => {
        release();
        throw error;
      });
      this.#resident.push(shard);
      gpu.residentBytes += rows.size;
    }
    this.#isLoaded = true;
  }

  /** In row order. A streamed shard lasts until the next is asked for. */
  async *shards(signal: AbortSignal): AsyncGenerator<Shard> {
    await this.load(signal);
    yield* this.#resident;
    for (let firstRow = this.#resident.length * this.#shardRows; ; firstRow += this.#shardRows) {
      const count = this.#countFrom(firstRow);
      if (count <= 0) return;
      const rows = this.gpu.scratch('streamed rows', count * this.#rowBytes);
      const shard = { firstRow, count, rows, norms: this.gpu.scratch('streamed norms', count * 4) };
      await this.#upload(shard, signal);
      yield shard;
    }
  }

  /** Of the rows as stored, once every shard has been seen. Not finite if a value overflowed fp16. */
  async largestNorm(): Promise<number> {
    this.#largestNorm ??= Math.sqrt(new Float32Array(await this.gpu.read(this.#largest as GPUBuffer, 4))[0]);
    return this.#largestNorm;
  }

  close(): void {
    this.#evict(this.#resident.length);
    this.#largest?.destroy();
  }

  #countFrom(firstRow: number): number {
    return Math.min(this.#shardRows, this.vectors.shape[0] - firstRow);
  }

  #evict(count: number): void {
    for (const { rows, norms } of this.#resident.splice(-count, count)) {
      this.gpu.residentBytes -= rows.size;
      rows.destroy();
      norms.destroy();
    }
  }

  async #upload({ firstRow, count, rows, norms }: Shard, signal: AbortSignal): Promise<void> {
    const { gpu, storage, vectors } = this;
    // Writes wait in the host's memory until the GPU takes them.
    await gpu.idle();
    const step = Math.ceil(UPLOAD_BYTES / this.#rowBytes);
    for (let row = 0; row < count; row += step) {
      await checkpoint({ signal });
      const block = sliceRows(vectors, firstRow + row, firstRow + Math.min(count, row + step));
      const { bytes } = storage === 'float16' ? toFloat16(block) : block;
      gpu.write(rows, padRows(bytes, vectors.shape[1] * DTYPES[storage].size, this.#rowBytes), row * this.#rowBytes);
    }
    await gpu.dispatch({
      code: normShader({ storage, f16: gpu.settings.f16 }),
      buffers: [writeParams(gpu, 0, count, firstRow, this.paddedDim / 8), rows, norms, this.#largest],
      groups: [Math.ceil(count / NORM_ROWS)],
    });
  }
}
