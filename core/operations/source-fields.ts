import * as z from 'zod';
import { TEXT_TASKS } from '../data/text/tasks.ts';
import { ADVANCED, common, field, positiveInteger } from './fields.ts';

function columnField(help: string, label: string, defaultText = 'guessed'): z.ZodOptional<z.ZodString> {
  return field(z.string().min(1).optional(), help, { label, defaultText, valueName: 'COLUMN', advanced: true });
}

/** What a user can say about a file of annotations. */
export const sourceFields = {
  task: field(z.enum(TEXT_TASKS).optional(), 'What the files hold (default: told by their content)', ADVANCED),
  idField: columnField("The column of ids, by name or number, or # for the row's number", 'Id column'),
  textField: columnField('The column of texts, several with commas, or a path such as qas[].question', 'Text column'),
  imageField: columnField('The column of image names or ids; for NLVR2 also LEFT,RIGHT', 'Image column'),
  targetField: columnField('The column of labels or answers', 'Target column', 'guessed, or none'),
  perImage: field(
    positiveInteger.optional(),
    'Where no column names the images: how many lines in a row describe one',
    {
      label: 'Lines per image',
      advanced: true,
    },
  ),
  encoding: common.encoding,
};
