// The FAISS CUDA backend. It is 1.8 GB, so only "boxwood setup --cuda" installs it.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { ensureAddon, linkFrom, ownRecipe } from './compiler.js';
import { findConda, findProgram, keyedFolder } from './places.js';
import { createCondaEnvironment } from './runtime.js';
import { ensureFolder, isReady, SetupError } from './steps.js';

const CUDA_VERSION = '12.9';
const PACKAGES = ['libfaiss=1.10.0=cuda129_openblas*', 'cuda-cudart-dev', 'libcublas-dev'];

/** @returns {string} */
function cudaPrefix() {
  return keyedFolder('cuda', PACKAGES);
}

/** @returns {boolean} */
export function isCudaSetUp() {
  return isReady(cudaPrefix());
}

/** @returns {boolean} */
export function hasNvidiaDriver() {
  return existsSync('/proc/driver/nvidia/version') || findProgram('nvidia-smi') !== undefined;
}

/** @returns {string} The environment's folder. */
function ensureCudaEnvironment() {
  return ensureFolder(cudaPrefix(), 'Installing FAISS for CUDA from conda-forge (1.8 GB)', (prefix) => {
    const conda = findConda();
    if (!conda || process.platform !== 'linux' || process.arch !== 'x64') {
      throw new SetupError('The CUDA backend needs x86-64 Linux, and micromamba, mamba or conda on PATH.');
    }
    // The override lets a login node without a driver set up for the nodes that have one.
    createCondaEnvironment(conda, prefix, PACKAGES, { ...process.env, CONDA_OVERRIDE_CUDA: CUDA_VERSION });
  });
}

/** @returns {string} The addon's file. */
export function ensureCudaAddon() {
  const prefix = ensureCudaEnvironment();
  return ensureAddon(
    ownRecipe('cuda', 'Compiling the CUDA backend', {
      compileFlags: ['-O1', `-I${join(prefix, 'include')}`, `-I${join(prefix, 'targets/x86_64-linux/include')}`],
      linkFlags: linkFrom(prefix, 'faiss', 'cudart'),
    }),
  );
}
