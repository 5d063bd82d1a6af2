import * as z from 'zod';

const name = z.string().min(1);

/** As `SourceChoice`. */
export const sourceChoice = z.strictObject({
  sources: z.array(name).min(1),
  photos: name.optional(),
  idField: name.optional(),
  textField: name.optional(),
  imageField: name.optional(),
  skipBad: z.boolean().optional(),
});
