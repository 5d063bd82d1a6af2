// What this operating system has, and how its user gets what it lacks.
import { spawnSync } from 'node:child_process';
import { findProgram } from './places.js';

/** It needs no root, and puts micromamba in ~/.local/bin, where `findConda` looks. */
export const GET_CONDA = 'bash <(curl -L https://micro.mamba.pm/install.sh)';

/** What the binaries of better-sqlite3 and Dawn need. */
export const PREBUILT_GLIBC = '2.34';
/** What Node 24, sharp and onnxruntime need. The other prebuilt binaries need less. */
export const OLDEST_GLIBC = '2.28';

/** @returns {string | undefined} Undefined on a system with another C library. */
export function glibcVersion() {
  return /^glibc (\S+)/.exec(spawnSync('getconf', ['GNU_LIBC_VERSION'], { encoding: 'utf8' }).stdout ?? '')?.[1];
}

/**
 * @param {string} wanted
 * @returns {boolean}
 */
export function isGlibcBelow(wanted) {
  return (glibcVersion() ?? wanted).localeCompare(wanted, 'en', { numeric: true }) < 0;
}

/** @returns {{ detail: string, remedy: string } | undefined} What this C library costs, since Dawn cannot be built here. */
export function glibcLoss() {
  if (!isGlibcBelow(PREBUILT_GLIBC)) return undefined;
  return {
    detail: `WebGPU needs glibc ${PREBUILT_GLIBC}, and this system has ${glibcVersion()}, so exact search and k-means use a GPU only through CUDA`,
    remedy: 'For an NVIDIA GPU, run "boxwood setup --cuda".',
  };
}

/** @returns {string | undefined} The line that installs a compiler which is new enough, if the system has one. */
export function compilerInstallLine() {
  if (process.platform === 'darwin') return 'xcode-select --install';
  // glibc 2.34 and g++ 11 came in the same releases.
  const isOld = isGlibcBelow(PREBUILT_GLIBC);
  const lines = {
    apt: isOld ? undefined : 'sudo apt install g++',
    dnf: `sudo dnf install ${isOld ? 'gcc-toolset-13-gcc-c++' : 'gcc-c++'}`,
    zypper: 'sudo zypper install gcc13-c++',
    pacman: 'sudo pacman -S gcc',
  };
  return Object.entries(lines).find(([manager]) => findProgram(manager))?.[1];
}
