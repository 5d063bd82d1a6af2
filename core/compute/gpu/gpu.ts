// One WebGPU device, and what every kernel needs from it.
import { BoxwoodError } from '../../base/errors.ts';

const USAGES = { storage: 0x80 | 0x8 | 0x4, uniform: 0x40 | 0x8, readback: 0x1 | 0x8 };
const MAP_READ = 1;
/** Enough to keep the GPU fed, and few enough that a cancel is prompt. */
const SUBMITS_BETWEEN_WAITS = 8;

export interface GpuSettings {
  /** The size of the largest buffer. */
  bufferBytes: number;
  /** How much all resident vectors may take. The rest is streamed. */
  residentBytes: number;
  /** Multiplications in one dispatch. Systems reset a GPU that is busy for two seconds. */
  dispatchProducts: number;
  f16: boolean;
  subgroups: boolean;
}

export interface Dispatch {
  code: string;
  /** By binding number. */
  buffers: (GPUBuffer | undefined)[];
  groups: [number, number?];
}

export function gpuFailure(reason: string, cause?: unknown): BoxwoodError {
  return new BoxwoodError('gpu-failed', reason, {}, { cause });
}

export class Gpu {
  readonly device: GPUDevice;
  readonly settings: GpuSettings;
  /** What resident vectors take now. */
  residentBytes = 0;
  #loss: string | undefined;
  readonly #pipelines = new Map<string, GPUComputePipeline>();
  readonly #scratch = new Map<string, GPUBuffer>();
  #turn: Promise<unknown> = Promise.resolve();
  #submits = 0;
  #earlierWork: Promise<unknown> | undefined;

  constructor(device: GPUDevice, settings: GpuSettings) {
    this.device = device;
    this.settings = settings;
    void device.lost.then(({ message }) => (this.#loss = message));
  }

  get isLost(): boolean {
    return this.#loss !== undefined;
  }

  /** Jobs take turns, since they share scratch buffers and error scopes. WebGPU's silent errors become `gpu-failed`. */
  run<T>(job: () => Promise<T>): Promise<T> {
    const result = this.#turn.then(() => this.#watch(job));
    this.#turn = result.catch(() => {});
    return result;
  }

  async #watch<T>(job: () => Promise<T>): Promise<T> {
    const filters = ['validation', 'internal', 'out-of-memory'] as const;
    for (const filter of filters) this.device.pushErrorScope(filter);
    const outcome = job();
    await outcome.catch(() => {});
    const errors = await Promise.all(filters.map(() => this.device.popErrorScope().catch(() => null)));
    if (this.isLost) throw gpuFailure(`the GPU was lost: ${this.#loss}`);
    const error = errors.find(Boolean);
    if (!error) return outcome;
    this.#dropScratch();
    throw gpuFailure(errors[0] ? 'the GPU ran out of memory' : `the GPU refused the work: ${error.message.trim()}`);
  }

  /** Undefined if the memory is not there. */
  async tryAllocate(size: number): Promise<GPUBuffer | undefined> {
    this.device.pushErrorScope('out-of-memory');
    const buffer = this.device.createBuffer({ size, usage: USAGES.storage });
    return (await this.device.popErrorScope()) ? undefined : buffer;
  }

  /** A buffer of at least this size, which the next job may overwrite. */
  scratch(name: string, size: number, usage: keyof typeof USAGES = 'storage'): GPUBuffer {
    const kept = this.#scratch.get(name);
    if (kept && kept.size >= size) return kept;
    kept?.destroy();
    const buffer = this.device.createBuffer({ size, usage: USAGES[usage] });
    this.#scratch.set(name, buffer);
    return buffer;
  }

  #dropScratch(): void {
    for (const buffer of this.#scratch.values()) buffer.destroy();
    this.#scratch.clear();
  }

  write(buffer: GPUBuffer, values: ArrayBufferView, offset = 0): GPUBuffer {
    this.device.queue.writeBuffer(buffer, offset, values.buffer as ArrayBuffer, values.byteOffset, values.byteLength);
    return buffer;
  }

  clear(buffer: GPUBuffer, size: number): GPUBuffer {
    this.#submit((encoder) => encoder.clearBuffer(buffer, 0, size));
    return buffer;
  }

  /** Queues the dispatches in order. It waits only when the GPU is far behind. */
  async dispatch(...dispatches: Dispatch[]): Promise<void> {
    this.#submit((encoder) => {
      const pass = encoder.beginComputePass();
      for (const { code, buffers, groups } of dispatches) {
        const pipeline = this.#pipeline(code);
        const entries = buffers.flatMap((buffer, binding) => (buffer ? [{ binding, resource: { buffer } }] : []));
        pass.setPipeline(pipeline);
        pass.setBindGroup(0, this.device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
        pass.dispatchWorkgroups(groups[0], groups[1] ?? 1);
      }
      pass.end();
    });
    if (++this.#submits % SUBMITS_BETWEEN_WAITS > 0) return;
    await this.#earlierWork;
    this.#earlierWork = this.idle();
  }

  async idle(): Promise<void> {
    // A lost device is reported by `run`.
    await this.device.queue.onSubmittedWorkDone().catch(() => {});
  }

  async read(buffer: GPUBuffer, size: number): Promise<ArrayBuffer> {
    const staging = this.scratch('readback', size, 'readback');
    this.#submit((encoder) => encoder.copyBufferToBuffer(buffer, 0, staging, 0, size));
    await staging.mapAsync(MAP_READ, 0, size).catch((cause: unknown) => {
      throw gpuFailure('the GPU gave no results', cause);
    });
    const bytes = staging.getMappedRange(0, size).slice(0);
    staging.unmap();
    return bytes;
  }

  #submit(record: (encoder: GPUCommandEncoder) => void): void {
    const encoder = this.device.createCommandEncoder();
    record(encoder);
    this.device.queue.submit([encoder.finish()]);
  }

  #pipeline(code: string): GPUComputePipeline {
    const pipeline =
      this.#pipelines.get(code) ??
      this.device.createComputePipeline({
        layout: 'auto',
        compute: { module: this.device.createShaderModule({ code }) },
      });
    this.#pipelines.set(code, pipeline);
    return pipeline;
  }
}
