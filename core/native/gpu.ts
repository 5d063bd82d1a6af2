import { addonLoader } from './load.ts';

/** The C++ in `core/native/gpu`. */
export interface GpuAddon {
  /** The GPU that the Vulkan layer shows. An empty UUID shows them all. */
  keepOnly(uuid: Buffer): void;
  /** Whether Vulkan has asked the layer for GPUs since. */
  hasHidden(): boolean;
  /** Keeps back all that native code writes to stderr, until `releaseStderr` gives it. */
  holdStderr(): void;
  releaseStderr(): string;
}

export const gpuAddon: () => GpuAddon = addonLoader('gpu');
