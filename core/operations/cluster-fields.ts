// The inputs of work that splits over ranks. `resolveRank` in core/compute/slurm reads them.
import * as z from 'zod';
import { ADVANCED, field, flag, positiveInteger } from './fields.ts';

export const rankFields = {
  rank: field(z.int('must be a whole number').min(0).optional(), "This process's number, from 0", ADVANCED),
  world: field(positiveInteger.optional(), 'How many processes share the work', {
    defaultText: 'from srun or torchrun',
    advanced: true,
  }),
};

/** An operation with these passes its input to `submitOperation` when `slurm` is set. */
export const slurmFields = {
  slurm: flag('Run as Slurm jobs, and wait for them', { label: 'Run on Slurm', advanced: true }),
  sbatch: field(
    z.array(z.string()).optional(),
    'An option for sbatch, as in --sbatch=--partition=gpu; may be repeated',
    {
      label: 'Options for sbatch',
      valueName: 'OPTION',
      advanced: true,
    },
  ),
};
