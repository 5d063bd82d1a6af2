import { expect, test } from 'vitest';
import { resolveRank } from '../../../core/compute/slurm/rank.ts';

test.for([
  [{}, {}, 0, 1],
  [{ rank: 2, world: 3 }, { RANK: '0', WORLD_SIZE: '8' }, 2, 3],
  [{}, { RANK: '5', WORLD_SIZE: '8', SLURM_PROCID: '0', SLURM_STEP_NUM_TASKS: '2' }, 5, 8],
  [{}, { SLURM_PROCID: '1', SLURM_STEP_NUM_TASKS: '2' }, 1, 2],
  [{}, { SLURM_PROCID: '0', SLURM_NTASKS: '4', SLURM_ARRAY_TASK_ID: '3' }, 0, 1],
  [{ world: 4 }, { SLURM_PROCID: '0', SLURM_ARRAY_TASK_ID: '3' }, 3, 4],
])('%o with %o is rank %i of %i', ([flags, variables, rank, world]) => {
  expect(resolveRank(flags, variables)).toEqual({ rank, world });
});

test.for([{ rank: 1 }, { world: 2 }, { rank: 2, world: 2 }])('%o is wrong usage', (flags) => {
  expect(() => resolveRank(flags, {})).toThrow(expect.objectContaining({ code: 'usage' }));
});
