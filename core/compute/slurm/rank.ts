// Which share of a split job this process does.
import { BoxwoodError } from '../../base/errors.ts';
import { isInSlurmShell, type Variables } from '../../base/threads/node-share.ts';

export interface Rank {
  /** From 0 to `world` - 1. */
  rank: number;
  world: number;
}

/** Flags come first, then torchrun's variables, then those of a Slurm step (`srun`). Otherwise it is rank 0 of 1. */
export function resolveRank(flags: Partial<Rank>, variables: Variables = process.env): Rank {
  const number = (name: string): number | undefined =>
    /^\d+$/.test(variables[name] ?? '') ? Number(variables[name]) : undefined;
  if (flags.world !== undefined) {
    // An array job counts as ranks only when --world asks: people also use arrays to run unrelated builds.
    const rank = flags.rank ?? number('SLURM_ARRAY_TASK_ID') ?? number('RANK') ?? number('SLURM_PROCID');
    if (rank === undefined && flags.world > 1) throw new BoxwoodError('usage', '--world needs --rank');
    return checked(rank ?? 0, flags.world);
  }
  if (flags.rank !== undefined) throw new BoxwoodError('usage', '--rank needs --world');
  // A batch script has SLURM_NTASKS too, though it is one process. Only a step has SLURM_STEP_NUM_TASKS.
  const ofStep = isInSlurmShell(variables) ? [] : ['SLURM_PROCID', 'SLURM_STEP_NUM_TASKS'];
  for (const names of [['RANK', 'WORLD_SIZE'], ofStep]) {
    const [rank, world] = names.map(number);
    if (rank !== undefined && world !== undefined) return checked(rank, world);
  }
  return { rank: 0, world: 1 };
}

function checked(rank: number, world: number): Rank {
  if (rank < world) return { rank, world };
  throw new BoxwoodError('usage', `Rank ${rank} is outside a world of ${world}: ranks count from 0`);
}

/** Blocks are dealt out in turn, by their number alone, so ranks that start at different times agree. */
export function ownsBlock({ rank, world }: Rank, block: number): boolean {
  return block % world === rank;
}
