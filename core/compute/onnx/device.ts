// What `--device` means for a model.
import type { Context } from '../../base/context.ts';
import { cudaModelFiles } from '../../setup/cuda-models.js';
import { findAdapter, withoutDawnWarnings } from '../gpu/adapter.ts';
import { whyNoGpu } from '../gpu/allotment.ts';
import { cudaBackend, noGpuFound, webGpuBackend } from '../gpu/backends.ts';
import { announce, fallBack, warnOnce } from '../gpu/choice.ts';
import { gpuFailure } from '../gpu/gpu.ts';
import { preloadLibrary } from '../gpu/shared-library.ts';
import { useDriver } from '../gpu/vulkan.ts';
import type { DeviceChoice } from '../vectors/hits.ts';
import { findCudaGpu } from './cuda-provider.ts';
import { Graph } from './graph.ts';
import { openSession, type Provider } from './session.ts';

export interface ModelGpu {
  provider: Provider;
  /** As results name it. */
  device: string;
  software: boolean;
  withheld?: string;
  /** The file of a Vulkan driver that the system does not list. */
  driver?: string;
}

/** CUDA comes first, since whoever set it up means to use it. This needs no onnxruntime. */
export async function findModelGpu(accepts: 'hardware' | 'any'): Promise<ModelGpu | undefined> {
  const name = findCudaGpu()?.name;
  if (name) return { provider: 'cuda', device: cudaBackend([name]).device, software: false };
  // onnxruntime for Linux on Arm has no provider but the CPU.
  if (process.platform === 'linux' && process.arch !== 'x64') return undefined;
  const adapter = await findAdapter(accepts);
  if (adapter) {
    const { device, software, withheld } = webGpuBackend(adapter);
    return { provider: 'webgpu', device, software, withheld, driver: adapter.driver };
  }
  if (process.platform !== 'darwin' || (accepts === 'hardware' && whyNoGpu())) return undefined;
  return { provider: 'coreml', device: 'Core ML', software: false };
}

/** Call it on the main thread, before any worker opens a session. */
export async function chooseProvider(device: DeviceChoice, context: Context, find = findModelGpu): Promise<Provider> {
  if (device === 'cpu') return 'cpu';
  const problem = findCudaGpu()?.problem;
  if (problem && device === 'gpu') warnOnce(context, `CUDA is set up for models, but ${problem}`);
  const gpu = await find(device === 'gpu' ? 'any' : 'hardware');
  if (!gpu && device === 'gpu') throw await noGpuFound();
  if (!gpu) return 'cpu';
  try {
    await (gpu.provider === 'webgpu' ? withoutDawnWarnings(() => start(gpu)) : start(gpu));
  } catch (error) {
    fallBack(error, device, context);
    return 'cpu';
  }
  announce(gpu, context);
  return gpu.provider;
}

/** Under `auto`, a GPU that fails leaves the rest to a second call of `work`, with the CPU. */
export async function onProvider<T>(
  device: DeviceChoice,
  context: Context,
  work: (provider: Provider) => Promise<T>,
  find = findModelGpu,
): Promise<T> {
  const provider = await chooseProvider(device, context, find);
  try {
    return await work(provider);
  } catch (error) {
    if (device === 'cpu' || provider === 'cpu') throw error;
    fallBack(error, device, context);
    return work('cpu');
  }
}

/** As a result's `device` names it. */
export async function deviceOf(provider: Provider): Promise<string> {
  return provider === 'cpu' ? provider : ((await findModelGpu('any'))?.device ?? provider);
}

/** One product shows that the provider works, before anything large is loaded. */
async function start({ provider, driver }: ModelGpu): Promise<void> {
  if (driver) useDriver(driver);
  if (provider === 'cuda') {
    // Otherwise products are rounded to 10 bits, and the results depend on the device.
    process.env.NVIDIA_TF32_OVERRIDE ??= '0';
    const problem = cudaModelFiles().libraries.map(preloadLibrary).find(Boolean);
    if (problem) throw gpuFailure(`CUDA cannot be loaded: ${problem}`);
  }
  const graph = new Graph();
  const matrix = graph.input('matrix', [2, 2]);
  graph.output('square', graph.op('MatMul', [matrix, matrix]));
  const session = await openSession(graph.build(), { provider, threads: 1 });
  await session.run({ matrix: { data: new Float32Array(4), dims: [2, 2] } }).finally(() => session.close());
}
