// The inputs of work that splits over ranks. `resolveRank` in core/cluster reads them.
import * as z from 'zod';
import { field, positiveInteger } from './fields.ts';

export const rankFields = {
  rank: field(z.int('must be a whole number').min(0).optional(), "This process's number, from 0", { advanced: true }),
  world: field(positiveInteger.optional(), 'How many processes share the work (default: from srun or torchrun)', {
    advanced: true,
  }),
};
