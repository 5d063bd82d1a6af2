// Runs an operation as Slurm jobs, each of which is an ordinary command.
import { join } from 'node:path';
import type { Context } from '../base/context.ts';
import { BoxwoodError } from '../base/errors.ts';
import { runOnSlurm, type SlurmStage } from '../compute/slurm/slurm.ts';
import { packageRoot } from '../setup/places.js';
import { collectingJobReads } from './job-reads.ts';
import { describeOperation, type Operation } from './operation.ts';
import { commandArguments, shellQuote } from './spec.ts';

const DEFAULT_TASKS = 4;

export interface OperationStage {
  name: string;
  /** What differs from the operation's input. */
  input?: Record<string, unknown>;
  /** An array job with a task for each rank. Only such a stage is given `--world`. */
  ranks?: boolean;
}

/** `input` has absolute paths, and may hold the fields of `slurmFields` and `rankFields`. Returns the last result. */
export function submitOperation(
  operation: Operation,
  input: Record<string, unknown> & { world?: number; rank?: number; sbatch?: string[] },
  { beside, stages }: { beside: string; stages: OperationStage[] },
  context: Context,
): Promise<unknown> {
  const { slurm: _slurm, sbatch, rank, world = DEFAULT_TASKS, ...shared } = input;
  if (rank !== undefined) throw new BoxwoodError('usage', '--slurm numbers the ranks itself; give only --world');
  const spec = describeOperation(operation);
  const jobFor = (stage: OperationStage, prefix: string[]): SlurmStage => {
    const tasks = stage.ranks ? world : undefined;
    const words = commandArguments(spec, { ...shared, ...stage.input, world: tasks });
    const command = [...prefix, process.execPath, join(packageRoot, 'bin', 'boxwood.js'), '--json', ...words];
    return { name: stage.name, command: command.map(shellQuote).join(' '), tasks };
  };
  return collectingJobReads(beside, (prefix) =>
    runOnSlurm({ beside, stages: stages.map((stage) => jobFor(stage, prefix)), sbatch }, context),
  );
}
