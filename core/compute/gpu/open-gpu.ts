// A device on an adapter, with the settings that it allows.
import { usableMemory } from '../../base/memory.ts';
import { requestAdapter, type Adapter } from './adapter.ts';
import { floatFault } from './float-probe.ts';
import { Gpu, gpuFailure, type GpuSettings } from './gpu.ts';

const MIB = 2 ** 20;

export async function openGpu(adapter: Adapter, overrides: Partial<GpuSettings> = {}): Promise<Gpu> {
  const gpu = await openDevice(adapter, overrides);
  const fault = await floatFault(gpu);
  if (!fault) return gpu;
  gpu.device.destroy();
  // Without the extension, other instructions widen the values.
  if (gpu.settings.f16) return openGpu(adapter, { ...overrides, f16: false });
  throw gpuFailure(`the GPU ${fault}, so its hits could be wrong`);
}

async function openDevice({ dawn, software }: Adapter, overrides: Partial<GpuSettings>): Promise<Gpu> {
  const adapter = await requestAdapter(dawn);
  if (!adapter) throw gpuFailure('the GPU is gone');
  const settings: GpuSettings = {
    // Every adapter allows this much, and larger buffers gain nothing.
    bufferBytes: 128 * MIB,
    // WebGPU does not tell a GPU's memory, and one that shares the machine's would take it all.
    residentBytes: Number(process.env.BOXWOOD_GPU_MIB) * MIB || usableMemory() / 2,
    dispatchProducts: software ? 2 ** 27 : 2 ** 33,
    f16: adapter.features.has('shader-f16'),
    subgroups: adapter.features.has('subgroups') && dawn.wgslLanguageFeatures.has('subgroup_id'),
    ...overrides,
  };
  const requiredFeatures: GPUFeatureName[] = [];
  if (settings.f16) requiredFeatures.push('shader-f16');
  if (settings.subgroups) requiredFeatures.push('subgroups');
  const device = await adapter.requestDevice({ requiredFeatures }).catch((cause: Error) => {
    throw gpuFailure(`the GPU could not be opened: ${cause.message}`, cause);
  });
  return new Gpu(device, settings);
}

const shared = new Map<Adapter, Promise<Gpu>>();

/** The process's device on this adapter. A lost one is replaced. */
export function sharedGpu(adapter: Adapter): Promise<Gpu> {
  const open = (): Promise<Gpu> => openGpu(adapter);
  const gpu = shared.get(adapter)?.then((kept) => (kept.isLost ? open() : kept), open) ?? open();
  shared.set(adapter, gpu);
  return gpu;
}
