import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { packageRoot } from '../../core/setup/places.js';

export const launcher = join(packageRoot, 'bin/boxwood.js');

/** Runs the real command line. Most tests should call `runOperation` instead, which is much quicker. */
export function boxwood(args, options = {}) {
  const env = { ...process.env, ...options.env };
  const run = spawnSync(process.execPath, [launcher, ...args], {
    ...options,
    env,
    encoding: 'utf8',
    maxBuffer: 1 << 30,
  });
  return { status: run.status, stdout: run.stdout, stderr: run.stderr };
}

/** The JSON that a successful command prints. */
export function boxwoodJson(args, options) {
  const { status, stdout, stderr } = boxwood([...args, '--json'], options);
  if (status !== 0) throw new Error(`boxwood ${args.join(' ')} exited with ${status}:\n${stderr}`);
  return JSON.parse(stdout);
}
