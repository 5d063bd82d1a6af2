import { createRequire } from 'node:module';
import { join } from 'node:path';
import { cudaModelFiles } from '../../setup/cuda-models.js';
import { isReady } from '../../setup/steps.js';
import { ensureTransformers, transformersFolder } from '../../setup/transformers.js';
import { preloadLibrary } from '../gpu/shared-library.ts';
import { findCudaGpu } from './cuda-provider.ts';

// onnxruntime would report to its maker. Native code sees only what the main thread sets, so engines also start with it.
process.env.ORT_DISABLE_TELEMETRY = '1';

/** A package that is installed on the first use of a model, and so has no types here. */
export function runtimePackage<Package>(name: string): Package {
  // A process holds one build of onnxruntime. The one for CUDA serves the CPU too.
  if (findCudaGpu()?.name) preloadLibrary(cudaModelFiles().runtime);
  return createRequire(join(ensureTransformers(), 'package.json'))(name) as Package;
}

/** Why onnxruntime does not load, if it is installed and does not. */
export function runtimeProblem(): string | undefined {
  try {
    if (isReady(transformersFolder())) runtimePackage('onnxruntime-node');
    return undefined;
  } catch (error) {
    return (error as Error).message.split('\n')[0];
  }
}
