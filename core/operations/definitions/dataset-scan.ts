import * as z from 'zod';
import { counted, formatCount, formatFacts } from '../../base/wording.ts';
import { PROBLEMS, type Problem } from '../../tools/scanning/problems.ts';
import { datasetField, sampleChoiceFields } from '../dataset-fields.ts';
import { common, field, path } from '../fields.ts';
import { defineOperation } from '../operation.ts';

const scan = defineOperation({
  name: 'dataset scan',
  title: 'Scan photos',
  summary: 'Decode every photo, and find broken samples, duplicates and leaks',
  examples: ['boxwood dataset scan pets', 'boxwood dataset scan train --against test'],
  mode: 'job',
  inPlace: true,
  positionals: ['dataset'],
  input: z.object({
    dataset: datasetField,
    against: field(path.optional(), 'Another dataset, such as a test set; samples that it has too get the field leak', {
      role: 'input',
      pick: 'folder',
      label: 'Test set',
      valueName: 'DATASET',
      accepts: ['dataset'],
    }),
    ...sampleChoiceFields,
    threads: common.threads,
  }),
  run: async (input, context) => (await import('../../tools/scanning/scan.ts')).scanDataset(input, context),
  present({ count, unscanned, read, problemsByCode, duplicates, duplicateGroups, leaks }, { against }) {
    const problems = Object.entries(problemsByCode).map(
      ([code, samples]) => `${formatCount(samples)} ${code}: ${PROBLEMS[code as Problem]}`,
    );
    return formatFacts([
      ['Scanned', `${counted(count, 'sample')}; ${counted(read, 'file')} had to be read`],
      ['Not scanned', unscanned > 0 ? counted(unscanned, 'sample') : undefined],
      ['Problems', problems.join('\n') || 'none'],
      ['Duplicates', duplicates > 0 ? `${formatCount(duplicates)}, in ${counted(duplicateGroups, 'group')}` : 'none'],
      ['Leaks', leaks > 0 ? formatCount(leaks) : against && 'none'],
    ]);
  },
  next({ path: dataset, problems, duplicates, leaks }) {
    const found = Object.entries({ problem: problems, duplicate_of: duplicates, leak: leaks });
    const fields = found.flatMap(([name, count]) => (count > 0 ? name : []));
    const where = fields.map((name) => `${name} IS NOT NULL`).join(' OR ');
    return [
      where
        ? { label: 'See what was found', operation: 'dataset list', input: { dataset, where } }
        : { label: 'See the smallest photos', operation: 'dataset list', input: { dataset, sort: 'width' } },
    ];
  },
});

export const datasetScanOperations = [scan] as const;
