// onnxruntime for CUDA. Only "boxwood setup --cuda-models" installs it.
import { join } from 'node:path';
import { findConda, keyedFolder } from './places.js';
import { createCondaEnvironment } from './runtime.js';
import { ensureFolder, runProgram, SetupError } from './steps.js';

/**
 * The first must be the version of onnxruntime-node, whose binding then runs on it. That package's install script would
 * bring only the provider, without NVIDIA's libraries, and conda-forge lacks this version.
 */
export const CUDA_WHEELS = [
  'onnxruntime-gpu==1.30.0',
  'nvidia-cuda-runtime==13.5.76',
  'nvidia-cuda-nvrtc==13.5.79',
  'nvidia-cublas==13.11.0.59',
  'nvidia-curand==10.4.5.76',
  'nvidia-cudnn-cu13==9.29.0.40',
];

/** @returns {{ folder: string, runtime: string, libraries: string[] }} Libraries are in the order of loading. */
export function cudaModelFiles() {
  const folder = keyedFolder('cuda-models', CUDA_WHEELS);
  const toolkit = ['cudart.so.13', 'cublasLt.so.13', 'cublas.so.13', 'nvrtc.so.13', 'curand.so.10'];
  return {
    folder,
    runtime: join(folder, 'wheels/onnxruntime/capi', `libonnxruntime.so.${CUDA_WHEELS[0].split('==')[1]}`),
    libraries: [...toolkit.map((name) => `cu13/lib/lib${name}`), 'cudnn/lib/libcudnn.so.9'].map((file) =>
      join(folder, 'wheels/nvidia', file),
    ),
  };
}

/** @returns {void} */
export function ensureCudaModels() {
  ensureFolder(cudaModelFiles().folder, 'Installing onnxruntime for CUDA from PyPI (1.3 GB)', (prefix) => {
    const conda = findConda();
    if (!conda || process.platform !== 'linux' || process.arch !== 'x64') {
      throw new SetupError('Models on CUDA need x86-64 Linux, and micromamba, mamba or conda on PATH.');
    }
    // Python is only for pip, which knows the user's mirror and proxy.
    createCondaEnvironment(conda, prefix, ['python=3.12', 'pip']);
    const flags = ['--quiet', '--no-deps', '--no-cache-dir', '--no-compile', '--only-binary', ':all:'];
    const install = ['-m', 'pip', 'install', ...flags, '--target', join(prefix, 'wheels'), ...CUDA_WHEELS];
    runProgram(join(prefix, 'bin/python'), install);
  });
}
