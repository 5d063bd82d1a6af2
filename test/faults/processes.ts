// Runs the real command line with a fault planted in it. tripwire.cc says how.
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { vi } from 'vitest';
import { describeOperation } from '../../core/operations/operation.ts';
import { commandArguments } from '../../core/operations/spec.ts';
import { findProgram, keyedFolder } from '../../core/setup/places.js';
import { ensureFolder } from '../../core/setup/steps.js';
import { ensureCompiler } from '../../core/setup/toolchain.js';
import { launcher } from '../support/cli.ts';
import { tempFolder } from '../support/files.ts';
import { findOperation } from '../support/operations.ts';
import { need } from '../support/prerequisites.ts';

/** How many random moments, or random flaws, each case gets. */
export const rounds = (usual) => usual * Number(process.env.BOXWOOD_FAULT_ROUNDS ?? 1);
vi.setConfig({ testTimeout: rounds(300_000) });

/** Root passes every permission check, unless it gives up the right to. */
const UNPRIVILEGED =
  process.getuid() === 0 ? ['setpriv', '--inh-caps=-all', '--bounding-set=-dac_override,-dac_read_search,-fowner'] : [];

export function needFaults(context) {
  need(context, process.platform === 'linux', 'faults are planted only on Linux');
  need(context, process.getuid() !== 0 || findProgram('setpriv'), 'root needs setpriv to obey permissions');
}

/** Compiles one of the C++ files in this folder. */
export function preloadable(name) {
  const source = join(import.meta.dirname, `${name}.cc`);
  const folder = ensureFolder(keyedFolder(name, [readFileSync(source)]), undefined, (target) => {
    mkdirSync(target, { recursive: true });
    // Linked statically, or the system's libstdc++ would be loaded in the place of the runtime's newer one.
    const linking = ['-shared', '-fPIC', '-static-libstdc++', '-static-libgcc', '-Wl,--exclude-libs,ALL,-z,now'];
    const flags = ['-std=c++17', '-O1', '-fvisibility-inlines-hidden', ...linking];
    execFileSync(ensureCompiler(), [...flags, source, '-o', join(target, `${name}.so`), '-ldl']);
  });
  return join(folder, `${name}.so`);
}

export function argumentsOf(operation, input) {
  return [...commandArguments(describeOperation(findOperation(operation)), input), '--json'];
}

/** Starts a command that obeys permissions, in a process group of its own, as a shell would. */
export function start(args, { watch = '/nowhere', fault = '', step = 0, call = '', preload = '', env = {} } = {}) {
  const log = join(tempFolder(), 'log');
  const planted = {
    LD_PRELOAD: `${preloadable('tripwire')} ${preload}`.trim(),
    TRIP_FOLDER: watch,
    TRIP_LOG: log,
    TRIP_FAULT: fault,
    TRIP_STEP: step,
    TRIP_CALL: call,
  };
  const [program, ...words] = [...UNPRIVILEGED, process.execPath, launcher, ...args];
  const child = spawn(program, words, { env: { ...process.env, ...planted, ...env }, detached: true });
  const output = { stdout: '', stderr: '' };
  for (const name in output) child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
  const lines = () => (existsSync(log) ? readFileSync(log, 'utf8').split('\0').slice(0, -1) : []);
  // The pipes close only when the engine too has gone.
  const ended = once(child, 'close').then(([status, signal]) => ({
    status: status ?? signal,
    ...output,
    error: output.stdout.startsWith('{"error"') ? JSON.parse(output.stdout.split('\n')[0]).error : undefined,
    /** Each call that changed a file, as `name path`. */
    steps: lines().filter((line) => line.includes(' ')),
    tripped: lines().includes('tripped'),
    survived: lines().includes('survived'),
  }));
  const engine = () =>
    Number(
      lines()
        .find((line) => line.startsWith('pid='))
        ?.slice(4),
    );
  return {
    ended,
    isPaused: () => engine() > 0 && /\) T /.test(readFileSync(`/proc/${engine()}/stat`, 'utf8')),
    kill: () => process.kill(engine(), 'SIGKILL'),
    resume: () => process.kill(engine(), 'SIGCONT'),
  };
}

export const run = (args, options) => start(args, options).ended;

export function chmodTree(mode, path) {
  spawnSync('chmod', ['-R', mode, path]);
}
