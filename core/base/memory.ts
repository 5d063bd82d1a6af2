// The memory that this process may use. Every budget is a share of it.
import { readFileSync } from 'node:fs';
import { totalmem } from 'node:os';
import { dirname, join } from 'node:path';

const MIB = 2 ** 20;
/** Versions 2 and 1 of Linux's cgroups: the line that names this process's group, where groups lie, and the limit. */
const CGROUPS: [RegExp, string, string][] = [
  [/^0::(\/.*)/m, 'sys/fs/cgroup', 'memory.max'],
  [/^\d+:(?:\w+,)*memory(?:,\w+)*:(\/.*)/m, 'sys/fs/cgroup/memory', 'memory.limit_in_bytes'],
];

/** In bytes: the least of the machine's memory, and the limits of a container, a login or a Slurm job. */
export function usableMemory(variables = process.env, root = '/'): number {
  // Slurm need not use cgroups. It then kills a job that it finds above these.
  const ofJob = Number(variables.SLURM_MEM_PER_NODE) * MIB;
  const ofCores = Number(variables.SLURM_MEM_PER_CPU) * Number(variables.SLURM_CPUS_ON_NODE) * MIB;
  return Math.min(...[totalmem(), ofJob || ofCores, ...cgroupLimits(root)].filter((bytes) => bytes > 0));
}

/** `process.constrainedMemory` reads only the innermost group. Slurm and systemd put their limits on one above it. */
function cgroupLimits(root: string): number[] {
  const groups = textOf(join(root, 'proc/self/cgroup'));
  return CGROUPS.flatMap(([line, folder, file]) =>
    withParents(line.exec(groups)?.[1] ?? '/').map((group) => Number(textOf(join(root, folder, group, file)))),
  );
}

function withParents(group: string): string[] {
  return group === dirname(group) ? [group] : [group, ...withParents(dirname(group))];
}

function textOf(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return '';
  }
}
