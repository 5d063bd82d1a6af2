// Which C++ compiler builds the addons: the user's, or else one from conda-forge.
import { spawnSync } from 'node:child_process';
import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { findConda, findProgram, isExecutable, keyedFolder } from './places.js';
import { createCondaEnvironment } from './runtime.js';
import { ensureFolder, isReady, SetupError } from './steps.js';
import { compilerInstallLine, GET_CONDA } from './system.js';

export const INSTALLING_COMPILER = 'Installing a C++ compiler from conda-forge';

const [CONDA_SUBDIR, CONDA_TRIPLE] =
  process.arch === 'x64' ? ['linux-64', 'x86_64-conda-linux-gnu'] : ['linux-aarch64', 'aarch64-conda-linux-gnu'];
/** With RHEL 8's C library as the sysroot, what it builds loads wherever Node 24 does. */
const PACKAGES = [`gxx_impl_${CONDA_SUBDIR}=13`, `sysroot_${CONDA_SUBDIR}=2.28`];
/** Systems whose own g++ is old install a later one under its number. */
const GCC_VERSIONS = [15, 14, 13, 12, 11];
/** The first needs g++ 11, and the second clang 16. */
const NEWEST_FEATURES = `#include <bit>
struct Pair { int a, b; };
float f(Pair pair) { auto [a, b] = pair; return [&] { return std::bit_cast<float>(a + b); }(); }`;

/** @type {Map<string, boolean>} */
const tried = new Map();

/** @returns {string[]} */
function installedCompilers() {
  return [
    ...['g++', 'clang++', 'c++', ...GCC_VERSIONS.map((version) => `g++-${version}`)].flatMap(
      (name) => findProgram(name) ?? [],
    ),
    ...GCC_VERSIONS.map((version) => `/opt/rh/gcc-toolset-${version}/root/usr/bin/g++`).filter(isExecutable),
  ];
}

/**
 * @param {string} compiler
 * @returns {boolean}
 */
function isNewEnough(compiler) {
  if (!tried.has(compiler)) {
    const flags = ['-std=c++20', '-fsyntax-only', '-x', 'c++', '-'];
    tried.set(compiler, spawnSync(compiler, flags, { input: NEWEST_FEATURES }).status === 0);
  }
  return Boolean(tried.get(compiler));
}

/** @returns {{ prefix: string, compiler: string }} */
function condaCompiler() {
  const prefix = keyedFolder('compiler', PACKAGES);
  return { prefix, compiler: join(prefix, 'bin', `${CONDA_TRIPLE}-g++`) };
}

/** @returns {string | undefined} `CXX` is taken on trust, since it may be a cross compiler. */
export function findCompiler() {
  const { prefix, compiler } = condaCompiler();
  return process.env.CXX || (installedCompilers().find(isNewEnough) ?? (isReady(prefix) ? compiler : undefined));
}

/** @returns {string | undefined} On a Mac, conda's compiler would still need Apple's SDK, which comes with Apple's. */
export function condaForCompiler() {
  return process.platform === 'linux' ? findConda() : undefined;
}

/** @returns {string} */
export function ensureCompiler() {
  const found = findCompiler();
  if (found) return found;
  const conda = condaForCompiler();
  if (!conda) throw new SetupError(noCompilerMessage());
  const { prefix, compiler } = condaCompiler();
  ensureFolder(prefix, INSTALLING_COMPILER, () => {
    createCondaEnvironment(conda, prefix, PACKAGES);
    // It only adds this folder to each link's rpath, without quotes, so that a space in the path fails the link.
    const gcc = join(prefix, 'lib/gcc', CONDA_TRIPLE);
    for (const version of readdirSync(gcc)) rmSync(join(gcc, version, 'specs'), { force: true });
  });
  return compiler;
}

/** @returns {string} */
export function noCompilerMessage() {
  const [unfit] = installedCompilers();
  const line = compilerInstallLine();
  const isLinux = process.platform === 'linux';
  return [
    isLinux
      ? 'Boxwood needs either a C++ compiler or conda, and found neither.'
      : 'Boxwood needs a C++ compiler, and found none.',
    ...(unfit ? [`${unfit} does not compile C++20, as g++ 11 and clang 16 do. A newer one can be named in CXX.`] : []),
    ...(line ? ['To install a compiler, run:', `  ${line}`] : []),
    ...(isLinux
      ? [`${line ? 'Or install' : 'Install'} micromamba, which needs no root and also brings FAISS:`, `  ${GET_CONDA}`]
      : []),
    'Then run this command again.',
  ].join('\n');
}
