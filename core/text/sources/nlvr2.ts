// NLVR2: a statement about a pair of images, which is true or false.
import { BoxwoodError } from '../../base/errors.ts';
import type { PyValue } from '../../formats/python-json.ts';
import { columnNamed, mapColumns, USUAL_NAMES } from './columns.ts';
import { idIn, shown, textIn } from './items.ts';
import { openTables, rowReader, type TableBatch } from './rows.ts';
import type { TextFormat } from './source.ts';

const NAMES = { id: ['identifier', ...USUAL_NAMES.id], text: USUAL_NAMES.text, target: ['label'] };

export const nlvr2: TextFormat<undefined, TableBatch> = {
  name: 'NLVR2',
  task: 'nlvr2',
  piecesField: 'toked_question',
  takesFields: true,

  recognize({ table }, choice) {
    const fits = table && columnNamed(table, 'identifier') && columnNamed(table, 'sentence');
    if (!table || !(fits || choice.task === 'nlvr2')) return undefined;
    return { title: 'NLVR2 statements', count: table.rowCount, ...mapColumns(table, choice, NAMES, ['text', 'id']) };
  },

  open: (files, options, context) => Promise.resolve({ setup: undefined, ...openTables(files, options, context) }),

  reader(_setup, batch) {
    const { text = '', image, target = '' } = batch.mapping;
    return rowReader(batch, (fields, id) => {
      const pair = image ? idIn(fields, image) : /^(.+)-[^-]+$/.exec(id)?.[1];
      if (!pair) throw new BoxwoodError('bad-value', 'the id does not name a pair of images, as dev-850-0-1 does');
      const images = [0, 1].map((side) => ({ id: `${pair}-img${side}`, prefix: 'nlvr2', isLiteral: true }));
      const laterFields = new Map([['target', truthOf(fields.get(target) ?? '', target)]]);
      return [{ id, text: textIn(fields, text), image: images, fields, laterFields }];
    });
  },
};

/** Null for the hidden test set, which has no labels. */
function truthOf(label: PyValue, field: string): number | null {
  const word = typeof label === 'string' ? label.trim().toLowerCase() : shown(label);
  if (word === '') return null;
  if (/^(true|1|false|0)$/.test(word)) return Number(/true|1/.test(word));
  throw new BoxwoodError('bad-value', `${shown(label)} is neither True nor False`, { field });
}
