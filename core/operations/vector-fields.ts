// Inputs that the commands which read or compare vectors share.
import * as z from 'zod';
import { common, field, flag, path } from './fields.ts';

export const metricChoice = z.enum(['ip', 'cosine', 'l2']);

export const deviceField = field(z.enum(['auto', 'cpu', 'gpu']).default('auto'), 'Where to compute', {
  advanced: true,
});

export const mixModelsField = flag('Allow vectors that different models made, if they share one space', {
  advanced: true,
});

export function idsField(whose: string): z.ZodOptional<z.ZodString> {
  const notes = { role: 'input', pick: 'file', advanced: true } as const;
  return field(path.optional(), `An id for each ${whose}: lines of text, a JSON list or npy`, notes);
}

export function nameField(help: string): z.ZodOptional<z.ZodString> {
  return field(z.string().optional(), help, { valueName: 'NAME', advanced: true });
}

export const layoutFields = {
  column: nameField('The column, array or tensor that holds the vectors, where a file has several'),
  idColumn: nameField('The one that holds the ids: a name, first, last or none (default: detected)'),
  encoding: common.encoding,
};
