import * as z from 'zod';
import { field, path } from './fields.ts';

export const datasetField = field(path, 'The dataset', {
  role: 'input',
  pick: 'folder',
  label: 'Dataset',
  accepts: ['dataset'],
});

/** Which of a dataset's samples a command takes. */
export const sampleChoiceFields = {
  where: field(z.string().optional(), "A filter on a dataset's samples, such as \"width >= 200 AND has_tag('good')\"", {
    label: 'Filter',
    valueName: 'EXPR',
  }),
  top: field(
    z.string().optional(),
    'Of what the filter keeps, the share that is highest in a field, such as score:30%',
    {
      label: 'Top share',
      valueName: 'FIELD:SHARE',
    },
  ),
};
