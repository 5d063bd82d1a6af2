import * as z from 'zod';
import { formatPassedOver } from '../../base/passed-over.ts';
import { counted, formatFacts, formatTable } from '../../base/wording.ts';
import { ADVANCED, field, path, positiveInteger } from '../fields.ts';
import { defineOperation } from '../operation.ts';
import { sourceFields } from '../source-fields.ts';

export const preview = defineOperation({
  name: 'text preview',
  title: 'Preview annotations',
  summary: "Show a file's columns and first rows, and which columns a build would use",
  examples: ['boxwood text preview photos.csv', 'boxwood text preview photos.csv --text-field description'],
  mode: 'query',
  positionals: ['file'],
  input: z.object({
    file: field(path, 'A table or another file of annotations', {
      role: 'input',
      pick: 'file',
      label: 'Annotations',
      accepts: ['annotations'],
    }),
    ...sourceFields,
    rows: field(positiveInteger.max(50).default(10), 'How many rows to show', ADVANCED),
  }),
  run: async (input, context) => (await import('../../data/text/preview.ts')).previewFile(input.file, input, context),
  present({ format, mapping, problem, columns, rows, passedOver, badRows, rowsChecked }) {
    const facts = formatFacts([
      ['Format', format],
      ['Id', mapping.id],
      ['Text', mapping.text],
      ['Image', mapping.image],
      ['Target', mapping.target],
      ['Passed over', formatPassedOver(passedOver)],
      [
        'Unreadable',
        badRows.length > 0 ? `${counted(badRows.length, 'row')}. The first: ${badRows[0].reason}` : undefined,
      ],
      ['Checked', rowsChecked ? `the first ${counted(rowsChecked, 'row')}` : undefined],
      ['Problem', problem && `${problem.message}\n${problem.hint ?? ''}`.trim()],
    ]);
    const short = (cell: string): string => cell.replace(/[\s\p{Cc}]+/gu, ' ').replace(/^(.{39}).{2,}/, '$1…');
    return `${facts}\n\n${formatTable([columns, ...rows].map((row) => row.map(short)))}`;
  },
});
