// NLVR2: a statement about a pair of images, which is true or false.
import { BoxwoodError } from '../../../base/errors.ts';
import type { PyDict, PyValue } from '../../../formats/json/python-json.ts';
import { URL_START } from '../../../formats/tables/row-likeness.ts';
import type { ImageReference } from '../image-resolver.ts';
import { imageIn } from './any-table.ts';
import { askedColumns, columnNamed, columnsLike, columnsNamed, IMAGE_FILE, mapColumns } from './columns.ts';
import { USUAL_NAMES } from './columns.ts';
import { sameName } from '../../../formats/tables/column-names.ts';
import { idIn, shown, textIn } from './items.ts';
import { listIn } from './list-cell.ts';
import { openTables, rowReader, tableRecognition, type TableBatch } from './rows.ts';
import type { Mapping, TextFormat } from './source.ts';
import type { Table } from '../../../formats/tables/table.ts';

const NAMES = { id: ['identifier', ...USUAL_NAMES.id], text: USUAL_NAMES.text, target: ['label'] };
/** `dev-850-0-1` is the second statement about the pair `dev-850-0`. */
const IDENTIFIER = /^(.+-\d+-\d+)-\d+$/;
const SIDES = [
  /^(image|img)?left(image|img)?(id|name|path|file)?$/,
  /^(image|img)?right(image|img)?(id|name|path|file)?$/,
];

export const nlvr2: TextFormat<undefined, TableBatch> = {
  name: 'NLVR2',
  task: 'nlvr2',
  piecesField: 'toked_question',
  takesFields: true,

  recognize({ table }, choice) {
    const fits = table && columnNamed(table, 'identifier') && columnNamed(table, 'sentence');
    if (!table || !(fits || choice.task === 'nlvr2')) return undefined;
    const asked = choice.imageField?.split(',').flatMap((name) => askedColumns(table, name.trim()));
    const imageField = asked?.length === 2 ? undefined : choice.imageField;
    const { mapping, problem } = mapColumns(table, { ...choice, imageField }, NAMES, ['text', 'id']);
    const columns = asked ?? pairColumns(table, mapping);
    if (!imageField && columns.length > 0) mapping.image = columns.join();
    return tableRecognition(table, 'NLVR2 statements', { mapping, problem });
  },

  open: openTables,

  reader(_setup, batch) {
    const { text = '', target = '' } = batch.mapping;
    return rowReader(batch, (fields, id) => {
      const images = pairOf(fields, id, batch.mapping);
      const laterFields = new Map([['target', truthOf(fields.get(target) ?? '', target)]]);
      return [{ id, text: textIn(fields, text), image: images, fields, laterFields }];
    });
  },
};

/** The two columns, or the one of lists, that name the images. None if NLVR2's own identifiers do. */
function pairColumns(table: Table, { id = '' }: Mapping): string[] {
  if (sameName(id, 'identifier') && columnsLike(table, IDENTIFIER).includes(id)) return [];
  const urls = columnsLike(table, URL_START);
  const sides = SIDES.flatMap((side) => columnsNamed(table, side));
  const pairs = [sides, columnsLike(table, IMAGE_FILE)].map((names) => names.filter((name) => !urls.includes(name)));
  return pairs.find((names) => names.length === 2) ?? columnsNamed(table, /^images$/);
}

/** `image` is one column, or two with a comma between them. */
function pairOf(row: PyDict, id: string, { id: idColumn = '', image }: Mapping): ImageReference[] {
  const bothOf = (pair: string): ImageReference[] =>
    [0, 1].map((side) => ({ id: `${pair}-img${side}`, prefix: 'nlvr2', isLiteral: true }));
  if (!image) {
    const pair = (sameName(idColumn, 'identifier') ? /^(.+)-[^-]+$/ : IDENTIFIER).exec(id)?.[1];
    if (pair) return bothOf(pair);
    const hint = 'Name the columns of the two images with --image-field LEFT,RIGHT.';
    throw new BoxwoodError('bad-value', 'the id does not name a pair of images, as dev-850-0-1 does', {}, { hint });
  }
  const sides = row.has(image)
    ? listIn(row.get(image))?.map((cell) => imageIn(new Map([[image, cell]]), image, 'nlvr2'))
    : image.split(',').map((column) => imageIn(row, column, 'nlvr2'));
  if (!sides && !IMAGE_FILE.test(idIn(row, image))) return bothOf(idIn(row, image));
  if (sides?.length !== 2) throw new BoxwoodError('bad-value', 'a statement needs two images', { field: image });
  return sides;
}

/** Null for the hidden test set, which has no labels. */
function truthOf(label: PyValue, field: string): number | null {
  const word = typeof label === 'string' ? label.trim().toLowerCase() : shown(label);
  if (word === '') return null;
  if (/^(true|1|false|0)$/.test(word)) return Number(/true|1/.test(word));
  throw new BoxwoodError('bad-value', `${shown(label)} is neither True nor False`, { field });
}
