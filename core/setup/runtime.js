import { delimiter, dirname, join } from 'node:path';
import { findProgram, keyedFolder } from './places.js';
import { ensureFolder, isReady, runProgram, SetupError } from './steps.js';

/**
 * @typedef {object} Runtime
 * @property {string} node The Node that runs engines.
 * @property {string} [prefix] The conda environment with libfaiss and libdeflate, where there is one.
 */

// libfaiss 1.7.4 is the newest conda-forge build with SIMD: 1.10 is about 13 times slower on fp16 indexes.
const PACKAGES = [
  'nodejs=24',
  'libfaiss=1.7.4=*cpu',
  ...(process.arch === 'x64' ? ['libfaiss-avx2=1.7.4=*cpu'] : []),
  'libopenblas=*=*openmp*',
  'libdeflate',
];

/** The first Node that runs TypeScript without a flag. */
const OLDEST_OWN_NODE = { major: 22, minor: 18 };

/** @returns {string | undefined} */
export function findConda() {
  return findProgram('micromamba', 'mamba', 'conda');
}

/**
 * @param {string} conda
 * @param {string} prefix
 * @param {string[]} packages
 * @param {NodeJS.ProcessEnv} [env]
 * @returns {void}
 */
export function createCondaEnvironment(conda, prefix, packages, env = process.env) {
  runProgram(conda, ['create', '-y', '-q', '-p', prefix, '--override-channels', '-c', 'conda-forge', ...packages], {
    env,
  });
}

/**
 * The conda environment, made on first use; without conda, the user's own Node.
 * @returns {Runtime}
 */
export function ensureRuntime() {
  const prefix = keyedFolder('runtime', PACKAGES);
  if (!isReady(prefix)) {
    const conda = findConda();
    if (!conda) return ownRuntime();
    ensureFolder(prefix, 'Installing Node 24 and FAISS from conda-forge', () =>
      createCondaEnvironment(conda, prefix, PACKAGES),
    );
  }
  return { node: join(prefix, 'bin', 'node'), prefix };
}

/** @returns {Runtime} */
function ownRuntime() {
  const node = process.env.BOXWOOD_NODE ?? process.execPath;
  const [major, minor] = process.versions.node.split('.').map(Number);
  if (major > OLDEST_OWN_NODE.major || (major === OLDEST_OWN_NODE.major && minor >= OLDEST_OWN_NODE.minor)) {
    return { node };
  }
  throw new SetupError(
    `This is Node ${process.versions.node} and no conda was found. Put micromamba, mamba or conda on PATH ` +
      `(https://mamba.readthedocs.io), or use Node ${OLDEST_OWN_NODE.major}.${OLDEST_OWN_NODE.minor} or later.`,
  );
}

/**
 * An environment in which `node` and `npm` are the engine's.
 * @param {Runtime} runtime
 * @returns {NodeJS.ProcessEnv}
 */
export function toolEnvironment(runtime) {
  return { ...process.env, PATH: `${dirname(runtime.node)}${delimiter}${process.env.PATH ?? ''}` };
}
