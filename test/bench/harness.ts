// Runs Boxwood and its Python peer one after the other, on the same files and all cores.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { kernels } from '../../core/native/kernels.ts';
import { cacheFolder, packageRoot } from '../../core/setup/places.js';
import { ensureFolder, runProgram } from '../../core/setup/steps.js';
import { ensurePython } from '../../scripts/python.js';
import { launcher } from '../support/cli.ts';

// Some machines set these. The first two slow current OpenBLAS builds, and the last slows every start of Node 20.
const {
  OPENBLAS_CORETYPE: _core,
  OPENBLAS_L2_SIZE: _cache,
  NODE_EXTRA_CA_CERTS: _certificates,
  ...environment
} = process.env;

/**
 * Generated inputs are kept in the cache. Change the name when the generator changes. They are flushed and read once,
 * so that whichever side runs first does not pay for the disk.
 */
export function cachedInput(name, generate) {
  const input = ensureFolder(join(cacheFolder(), 'bench', name), `Generating ${name}`, (folder) => {
    mkdirSync(folder);
    generate(folder);
  });
  runProgram('sh', ['-c', 'sync; find . -type f -exec cat {} + > /dev/null'], { cwd: input });
  return input;
}

/** The OpenBLAS in faiss's wheel takes CPUs that it does not know for a Pentium 4, and is then five times slower. */
const PEER_BLAS = { avx512: ['OPENBLAS_CORETYPE=SkylakeX'], avx2: ['OPENBLAS_CORETYPE=Haswell'] };

export function peerCommand(script, args, pythonEnvironment = 'base') {
  return [
    'env',
    ...(PEER_BLAS[kernels().simd] ?? []),
    ensurePython(pythonEnvironment),
    join(packageRoot, 'test/bench/peers', script),
    ...args.map(String),
  ];
}

/** The Node that ran npm, as it would run the `boxwood` command. This script runs on the engine's. */
export const usersNode = process.env.npm_node_execpath ?? process.execPath;

export function boxwoodCommand(args) {
  return [usersNode, launcher, ...args.map(String), '--json'];
}

/** Wall time from start to exit, and the peak memory of the process tree without mapped files (Linux only). */
export async function measure([program, ...args], env = {}) {
  const started = performance.now();
  const child = spawn(program, args, { env: { ...environment, ...env }, stdio: ['ignore', 'pipe', 'pipe'] });
  let peakBytes = 0;
  const sampler = setInterval(() => (peakBytes = Math.max(peakBytes, anonymousBytes(child.pid))), 50);
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')]);
  clearInterval(sampler);
  if (status !== 0) throw new Error(`${program} ${args.join(' ')} failed:\n${stderr}`);
  return { seconds: (performance.now() - started) / 1000, peakBytes, stdout };
}

function anonymousBytes(pid) {
  try {
    const own = Number(/RssAnon:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) * 1024;
    const children = readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').split(' ').filter(Boolean);
    return children.reduce((sum, child) => sum + anonymousBytes(child), own);
  } catch {
    return 0;
  }
}

/** Seconds from a SIGTERM to the exit. Undefined if the command ended before it. */
export async function stopDelay([program, ...args], afterSeconds) {
  const child = spawn(program, args, { stdio: 'ignore' });
  const exit = once(child, 'exit');
  await setTimeout(1000 * afterSeconds);
  const sent = performance.now();
  child.kill('SIGTERM');
  const [status] = await exit;
  return status === 0 ? undefined : (performance.now() - sent) / 1000;
}

/** The run with the median time. */
export async function medianOf(runs, run) {
  const results = [];
  for (let index = 0; index < runs; index++) results.push(await run());
  return results.sort((a, b) => a.seconds - b.seconds)[Math.floor(runs / 2)];
}

/** The median of each, from turns that alternate, so that a change in the machine's speed touches all alike. */
export async function inTurns(turns, sides) {
  const results = sides.map(() => []);
  for (let turn = 0; turn < turns; turn++) for (const [side, run] of sides.entries()) results[side].push(await run());
  return Promise.all(results.map((runs) => medianOf(turns, () => runs.pop())));
}

/** Measures a command whose output must not exist yet. The disk first finishes what earlier runs left it. */
export function afresh(out, command) {
  return () => {
    rmSync(out, { recursive: true, force: true });
    runProgram('sync', []);
    return measure(command);
  };
}

/** How near a build comes to reading its source while it copies its finished output to the disk. */
export async function shareOfCopying(ours, source, output, scratch) {
  const [copy, read] = [join(scratch, 'copy'), 'find -L "$1" -type f -exec cat {} + > /dev/null'];
  runProgram('sh', ['-c', read, 'sh', output]);
  const script = `${read} & cp -R --reflink=never "$2" "$3" && sync -f "$3" && wait $!`;
  const { seconds } = await medianOf(3, afresh(copy, ['sh', '-c', script, 'sh', source, output, copy]));
  rmSync(copy, { recursive: true });
  return `plain copying takes ${Math.round((100 * seconds) / ours.seconds)}% of our time`;
}
