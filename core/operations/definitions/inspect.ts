import * as z from 'zod';
import { formatFacts } from '../../base/wording.ts';
import { presentRecord } from '../../data/present-record.ts';
import { field, path } from '../fields.ts';
import { defineOperation } from '../operation.ts';
import { variantFields } from '../variant-fields.ts';
import { layoutFields } from '../vector-fields.ts';

const inspect = defineOperation({
  name: 'inspect',
  title: 'Inspect',
  summary: 'Describe anything Boxwood can read, or one record of it',
  examples: [
    'boxwood inspect img_db/coco_train2014',
    'boxwood inspect img_db/coco_train2014 --key coco_train2014_000000084002.npz',
  ],
  mode: 'query',
  positionals: ['path'],
  input: z.object({
    path: field(path, 'A database, index, package or source; its content tells which', {
      role: 'input',
      asGiven: false,
    }),
    key: field(z.string().optional(), 'Show this record', { valueName: 'KEY' }),
    ...layoutFields,
    ...variantFields(true),
  }),
  run: async (input, context) =>
    (await import('../../tools/inspection/inspect.ts')).inspectPath(input.path, input, context),
  present: ({ title, path, facts, key, record }) =>
    key === undefined ? formatFacts([[title, path], ...facts]) : `${key}\n${presentRecord(record)}`,
  next(found) {
    const isSource =
      ['samples', 'annotations', 'image-db', 'text-db'].includes(found.kind) ||
      'samples' in found ||
      ('format' in found && found.format === 'clip-retrieval');
    const step = { label: 'Make a dataset of it', operation: 'dataset create', input: { sources: [found.path] } };
    return isSource && found.key === undefined ? [step] : [];
  },
});

export const inspectOperations = [inspect] as const;
