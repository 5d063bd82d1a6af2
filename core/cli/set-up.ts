// `boxwood setup`. The launcher has already set up what every command needs.
import { findCudaDevices } from '../compute/gpu/cuda.ts';
import { findCudaGpu } from '../compute/onnx/cuda-provider.ts';
import { ensureCudaModels } from '../setup/cuda-models.js';
import { ensureCudaAddon } from '../setup/cuda.js';
import { ensureElectron } from '../setup/electron.js';
import { cacheFolder } from '../setup/places.js';
import { ensureTransformers } from '../setup/transformers.js';
import { ensureWindowBundle } from '../setup/window-bundle.js';
import type { Terminal } from './terminal.ts';

export async function setUp(
  parts: { window: boolean; embedding: boolean; cuda: boolean; cudaModels: boolean },
  json: boolean,
  terminal: Terminal,
): Promise<void> {
  if (parts.window) {
    ensureElectron();
    ensureWindowBundle();
  }
  if (parts.embedding || parts.cudaModels) ensureTransformers();
  if (parts.cudaModels) {
    ensureCudaModels();
    const { name, problem } = findCudaGpu() ?? {};
    terminal.note(`CUDA for models is set up${problem ? `, but cannot run here: ${problem}` : ` for ${name}`}.`);
  }
  if (parts.cuda) {
    ensureCudaAddon();
    const { names, problem } = await findCudaDevices();
    terminal.note(
      `The CUDA backend is set up${problem ? `, but cannot run here: ${problem}` : ` for ${names.join(', ')}`}.`,
    );
  }
  if (json) terminal.printJson({ cache: cacheFolder() });
  else terminal.print(`Boxwood is set up. Its cache is ${cacheFolder()}`);
}
