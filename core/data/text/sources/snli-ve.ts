// SNLI-VE: a hypothesis that a Flickr30k image entails, contradicts or leaves open.
import { BoxwoodError } from '../../../base/errors.ts';
import { pyFloat, type PyDict, type PyValue } from '../../../formats/json/python-json.ts';
import { imageStem } from '../../images/image-names.ts';
import { columnNamed, mapColumns, USUAL_NAMES } from './columns.ts';
import { idIn, textIn } from './items.ts';
import { openTables, rowReader, tableRecognition, type TableBatch } from './rows.ts';
import type { TextFormat } from './source.ts';

const LABELS = ['contradiction', 'entailment', 'neutral'];
const NAMES = {
  id: ['pairid', ...USUAL_NAMES.id],
  text: ['sentence2', 'hypothesis', ...USUAL_NAMES.text],
  // The second is how the first release spelled it.
  image: ['flickr30kid flikr30kid', ...USUAL_NAMES.image, 'captionid'],
  target: ['goldlabel', 'label'],
};

export const snliVe: TextFormat<undefined, TableBatch> = {
  name: 'SNLI-VE',
  task: 've',
  piecesField: 'toked_hypothesis',
  takesFields: true,

  recognize({ table }, choice) {
    const fits = table && columnNamed(table, 'pairID') && columnNamed(table, 'sentence2');
    if (!table || !(fits || choice.task === 've')) return undefined;
    return tableRecognition(table, 'SNLI-VE pairs', mapColumns(table, choice, NAMES, ['text', 'image']));
  },

  open: openTables,

  reader(_setup, batch) {
    const { text = '', image = '', target } = batch.mapping;
    return rowReader(batch, (fields, id) => {
      const fileName = idIn(fields, image, 'missing-image').replace(/#\d+$/, '');
      const stem = imageStem(fileName);
      const laterFields: PyDict = new Map();
      if (target) laterFields.set('target', targetOf(textIn(fields, target), target));
      return [
        {
          id,
          text: textIn(fields, text),
          image: { id: stem, fileName, prefix: 'flickr30k' },
          fields: fields.set('image_id', stem),
          laterFields: laterFields.set('img_fname', null),
        },
      ];
    });
  },
};

function targetOf(word: string, field: string): PyDict {
  const label = LABELS.indexOf(word.trim().toLowerCase());
  if (label < 0) throw new BoxwoodError('bad-value', `"${word}" is not one of ${LABELS.join(', ')}`, { field });
  return new Map<string, PyValue>().set('labels', [label]).set('scores', [pyFloat(1)]);
}
