// Inputs that the commands which read or compare vectors share.
import * as z from 'zod';
import { ADVANCED, common, extraFile, field, flag } from './fields.ts';

export const metricChoice = z.enum(['ip', 'cosine', 'l2']);

const device = z.enum(['auto', 'cpu', 'gpu']).default('auto');
export const deviceField = field(device, 'Where to compute', ADVANCED);
export const modelDeviceField = field(device, 'Where the model runs', ADVANCED);
export const neighbourDeviceField = field(device, 'Where neighbours are searched', ADVANCED);

export const mixModelsField = flag('Allow vectors that different models made, if they share one space', ADVANCED);

export function idsField(whose: string): z.ZodOptional<z.ZodString> {
  return extraFile(`An id for each ${whose}: lines of text, a JSON list or npy`);
}

export function nameField(help: string, defaultText?: string): z.ZodOptional<z.ZodString> {
  return field(z.string().optional(), help, { defaultText, valueName: 'NAME', advanced: true });
}

export const columnField = nameField('The array that holds the vectors, where a file has several');

export const layoutFields = {
  column: nameField('The column, array or tensor that holds the vectors, where a file has several'),
  idColumn: nameField('The one that holds the ids: a name, first, last or none', 'detected'),
  encoding: common.encoding,
};
