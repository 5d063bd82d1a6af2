// This process's share of a machine on which a launcher has started several.
import { readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';

export type Variables = Record<string, string | undefined>;

/** The number with which a value starts, as in Slurm's `4(x2),3` and OpenMP's `4,2`. */
function leadingNumber(value: string | undefined): number | undefined {
  return /^\d/.test(value ?? '') ? parseInt(value as string) : undefined;
}

/** The shell of `srun -n4 --pty bash` is alone, though its step has four tasks: the others have no input, and end. */
export function isInSlurmShell({ SLURM_PTY_PORT, SLURM_TASK_PID }: Variables): boolean {
  // With `srun --pty boxwood`, the task is our launcher, and every task runs it.
  if (!SLURM_PTY_PORT || Number(SLURM_TASK_PID) === process.ppid) return false;
  try {
    // The tasks of an `srun` in that shell inherit the variable, but have no terminal.
    const [, , , , terminal] = readFileSync(`/proc/${SLURM_TASK_PID}/stat`, 'latin1').replace(/.*\) /s, '').split(' ');
    return terminal !== '0';
  } catch {
    return true;
  }
}

function slurmTasksHere(variables: Variables): number {
  return (!isInSlurmShell(variables) && leadingNumber(variables.SLURM_STEP_TASKS_PER_NODE)) || 1;
}

/** Its number among the ranks on this machine. Undefined if no launcher has started others beside it. */
export function localRank(variables: Variables): number | undefined {
  const rank = leadingNumber(variables.LOCAL_RANK);
  if (rank !== undefined && variables.LOCAL_WORLD_SIZE !== '1') return rank;
  return slurmTasksHere(variables) > 1 ? leadingNumber(variables.SLURM_LOCALID) : undefined;
}

/** `cores` already follows affinity and quota, but Slurm need not set either, and torchrun sets neither. */
export function ownCores(variables: Variables = process.env, cores = availableParallelism()): number {
  const count = (name: string): number | undefined => leadingNumber(variables[name]) || undefined;
  const ofTask = count('SLURM_CPUS_PER_TASK') ?? (count('SLURM_CPUS_ON_NODE') ?? Infinity) / slurmTasksHere(variables);
  const ranks = count('LOCAL_WORLD_SIZE') ?? 1;
  const asked = count('OMP_NUM_THREADS') ?? Infinity;
  // torchrun sets it to 1 for its ranks when the user has not set it.
  const most = ranks > 1 && asked === 1 ? Infinity : asked;
  return Math.max(1, Math.floor(Math.min(Math.min(cores, ofTask) / ranks, most)));
}
