import * as z from 'zod';

/** Its rules are the window's `FilterRule`s. */
export const savedView = z.object({
  name: z.string().min(1),
  rules: z.array(z.object({ key: z.string(), label: z.string(), sql: z.string(), value: z.unknown().optional() })),
  sort: z.object({ field: z.string(), descending: z.boolean() }).optional(),
});

export type SavedView = z.output<typeof savedView>;
