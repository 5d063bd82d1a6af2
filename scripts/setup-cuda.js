// `npm run setup:cuda`: installs FAISS for CUDA, compiles the engine, and asks it what it finds.
import { findCudaDevices } from '../core/gpu/cuda.ts';
import { ensureCudaAddon } from '../core/setup/cuda.js';
import { SetupError } from '../core/setup/steps.js';

try {
  ensureCudaAddon();
} catch (error) {
  if (!(error instanceof SetupError)) throw error;
  console.error(`error: ${error.message}`);
  process.exit(1);
}
const { names, problem } = await findCudaDevices();
console.log(`The CUDA engine is set up${problem ? `, but cannot run here: ${problem}` : ` for ${names.join(', ')}`}.`);
