// Captions or questions in any table. Flickr's token files and Conceptual Captions are two such tables without a header.
import { basename } from 'node:path';
import type { Context } from '../../../base/context.ts';
import { BoxwoodError } from '../../../base/errors.ts';
import type { PyDict, PyValue } from '../../../formats/json/python-json.ts';
import { typedCell } from '../../../formats/tables/cells.ts';
import { unnest, valueAt } from '../../../formats/tables/field-path.ts';
import { URL_START } from '../../../formats/tables/row-likeness.ts';
import { imageStem } from '../../images/image-names.ts';
import type { ImageReference } from '../image-resolver.ts';
import { ROW_NUMBER } from '../tasks.ts';
import { readAnswerTable, scoredTarget, softTarget, type AnswerTable } from '../vqa-answers.ts';
import {
  columnNamed,
  columnsLike,
  columnsNamed,
  fieldsOf,
  mapColumns,
  USUAL_NAMES,
  type ColumnGuess,
} from './columns.ts';
import { imageColumns, isRowKey } from './image-column.ts';
import { cocoPrefixOf, idIn, idText, shown, textIn } from './items.ts';
import { listIn } from './list-cell.ts';
import { openTables, rowReader, tableRecognition, type TableBatch } from './rows.ts';
import type { Example, Mapping, Recognition, RecognizedSource, SourceChoice, SourceOptions } from './source.ts';
import type { TextFormat } from './source.ts';
import { leafOf, mapFields, WORDS } from './text-fields.ts';
import type { Table } from '../../../formats/tables/table.ts';

interface TableSetup {
  /** One for each file. */
  prefixes: string[];
  answers?: AnswerTable;
  perImage?: number;
}

/** As in `1000092795.jpg#0`. */
const CAPTION_NUMBER = /(?<=\.\w+)#\d+$/;
const NUMBERED_NAME = /\.\w+#\d+$/;
/** Two words, which a line of numbers after one word has not. */
const SENTENCE = /\p{L}\S*\s.*\p{L}{2}|^\S+$/u;
const ID_HINT = `Name another column with --id-field, or number the rows with --id-field '${ROW_NUMBER}'.`;

const TOKENS_COLUMN = 'input_ids';

export const captionTable = tableFormat('captions');
export const questionTable = tableFormat('vqa');

function tableFormat(task: 'captions' | 'vqa'): TextFormat<TableSetup, TableBatch> {
  const textName = task === 'vqa' ? 'question' : 'caption';
  return {
    name: `${textName} tables`,
    task,
    piecesField: `toked_${textName}`,
    takesFields: true,
    splitNamesImages: true,
    duplicateHint: ID_HINT,

    recognize({ table }, choice) {
      if (!table || (table.container === 'plain-text' && !choice.textField && !holdsSentences(table))) return undefined;
      const found = recognizeTable(table, choice, task);
      const isQuestions = choice.task ? choice.task === 'vqa' : /^question$/i.test(leafOf(found.mapping?.text ?? ''));
      return isQuestions === (task === 'vqa') ? found : undefined;
    },

    async open(files, options, context) {
      const answers = task === 'vqa' && options.answers ? await readAnswerTable(options.answers, context) : undefined;
      if (task === 'vqa' && files[0].mapping?.target && !answers) {
        context.warn('The records have their answers but no "target", which training needs: add --answers');
      }
      const prefixes = files.map((file) => prefixOf(file, options, context));
      const setup = { prefixes, answers, perImage: options.perImage };
      return { ...openTables(files, { ...options, isNarrow: true }, context), setup };
    },

    reader({ prefixes, answers, perImage }, batch) {
      const { id: idField = '', image: imageField = '', target: targetField } = batch.mapping;
      const prefix = prefixes[batch.file];
      const isIdInList = idField.includes('[]');
      function example(item: PyDict, id: string, rowImage: string, raw: string, tokens?: number[]): Example {
        const image = imageField === ROW_NUMBER ? { id: rowImage, prefix } : imageIn(item, imageField, prefix);
        const laterFields =
          targetField === undefined ? undefined : targetFields(valueAt(item, targetField) ?? null, task, answers);
        // Padding and line endings are how a file was saved, not what it says.
        const text = raw.trim().replace(/\r\n?/g, '\n');
        const fields: PyDict = new Map().set('id', id);
        return { id, text, tokens, image, fields: tokens ? fields : fields.set(textName, text), laterFields };
      }
      return rowReader(batch, (row, rowId, rowNumber) => {
        const rowImage = perImage ? String(Math.floor(rowNumber / perImage)) : rowId;
        if (batch.texts[0] === TOKENS_COLUMN) return [example(row, rowId, rowImage, '', tokensIn(row))];
        const examples = textsIn(row, batch.texts).map(({ item, text, place }) => {
          const inRow = place === undefined ? rowId : `${rowId}#${place}`;
          return example(item, isIdInList ? idIn(only(item, idField), idField).trim() : inRow, rowImage, text);
        });
        return examples.length > 0 ? examples : 'with no text in its list';
      });
    },
  };
}

/** The texts of a row, each with the row as seen from it, and with its place if the row could hold several. */
export function textsIn(row: PyDict, fields: string[]): { item: PyDict; text: string; place?: number }[] {
  const [field] = fields;
  const cell = row.get(field);
  if (fields.length === 1 && row.has(field) && !listIn(cell)) return [{ item: row, text: textIn(row, field) }];
  if (fields.length === 1 && listIn(cell)?.length === 0)
    throw new BoxwoodError('bad-value', 'the list is empty', { field });
  const texts = fields.flatMap((path) =>
    unnest(row, path).flatMap((item) => {
      const value = valueAt(item, path) ?? null;
      // A text that is missing here is a bad item of its own, and spares the others of the row.
      const isExcused = fields.length > 1 || item !== row;
      return (listIn(value) ?? [value]).map((each) => ({
        item,
        text: each === null && isExcused ? '' : textIn(new Map([[path, each]]), path),
      }));
    }),
  );
  const placed = texts.map((text, place) => ({ ...text, place }));
  // Not every image has as many captions as there are columns.
  const filled = fields.length > 1 ? placed.filter(({ text }) => text.trim()) : [];
  return filled.length > 0 ? filled : placed;
}

/** The one field, under its path. */
function only(row: PyDict, path: string): PyDict {
  return row.has(path) ? row : new Map([[path, valueAt(row, path) ?? null]]);
}

function holdsSentences({ columns, sample }: Table): boolean {
  return [WORDS, SENTENCE].every((pattern) => columnsLike({ columns: columns.slice(-1), sample }, pattern).length > 0);
}

function recognizeTable(table: Table, choice: SourceChoice, task: 'captions' | 'vqa'): Recognition {
  const { mapping, problem } = mapFields(table, choice, (flat, chosen) => mapFlat(flat, chosen, task));
  const isFlickr = !table.hasHeader && columnsLike(table, NUMBERED_NAME).length > 0;
  const isGcc = !table.hasHeader && mapping.image === ROW_NUMBER && columnsLike(table, URL_START).length > 0;
  const holder = table.container === 'plain-text' ? 'lines of text' : `a ${table.container} table`;
  const title = `${task === 'vqa' ? 'questions' : 'captions'} in ${holder}`;
  const known = isFlickr ? 'Flickr captions' : isGcc ? 'Conceptual Captions' : undefined;
  const count = listsTexts(table, mapping.text ?? '') || columnNamed(table, 'status') ? undefined : table.rowCount;
  return { ...tableRecognition(table, known ?? title, { mapping, problem }), count, isFlickr };
}

/** For a dataset, whose samples may lack texts or photos. */
export function mapOptionalRoles(table: Table, choice: SourceChoice): ColumnGuess {
  return mapFields(table, choice, (flat, chosen) => mapFlat(flat, chosen, 'captions', true));
}

function mapFlat(table: Table, choice: SourceChoice, task: 'captions' | 'vqa', isOptional = false): ColumnGuess {
  const numbered = columnsLike(table, NUMBERED_NAME);
  const byContent = (role: keyof Mapping, mapping: Mapping): string[] => {
    const urls = columnsLike(table, URL_START);
    if (role === 'text') {
      if (table.container === 'plain-text') return table.columns.slice(-1);
      const withWords = columnsLike(table, WORDS).filter((name) => !urls.includes(name));
      return withWords.length > 0 ? withWords : table.columns.filter((name) => name === TOKENS_COLUMN);
    }
    if (role === 'id') return numbered.filter((name) => name === mapping.image);
    if (role === 'image') {
      const found = imageColumns(table, mapping);
      return found.length === 0 && choice.perImage ? [ROW_NUMBER] : found;
    }
    // A number there could be an answer or its label.
    const isAnswer = (cell: PyValue | undefined): boolean => !/^\d*$/.test(idText(cell) ?? (cell ? 'some' : ''));
    const labels = columnsNamed(table, /^(labels?|target|multiplechoiceanswer)$/);
    return choice.answers ? labels.filter((name) => table.sample.some((row) => isAnswer(row.get(name)))) : [];
  };
  const names = { ...USUAL_NAMES, target: task === 'vqa' ? ['answers', 'answer'] : ['target'] };
  const required = ['text', 'image', ...(choice.answers ? (['target'] as const) : [])] as const;
  return mapColumns(table, choice, names, isOptional ? [] : required, byContent);
}

/** Whether a row may hold several texts. */
export function listsTexts(table: Table, text: string): boolean {
  if (text.includes('[]') || fieldsOf(table, text).length > 1) return true;
  return text !== TOKENS_COLUMN && table.sample.some((row) => listIn(valueAt(row, text)));
}

function tokensIn(row: PyDict): number[] {
  const ids = [typedCell(row.get(TOKENS_COLUMN) ?? [], /^[[\d]/)].flat();
  if (ids.every((id) => Number.isSafeInteger(id))) return ids as number[];
  throw new BoxwoodError('bad-value', `${shown(ids)} is not a list of token ids`, { field: TOKENS_COLUMN });
}

/** By its name, or by the columns of a well-known copy. */
export function isFlickrTable({ path, isFlickr, table, mapping }: RecognizedSource): boolean {
  if (!table || isRowKey(table, mapping?.image)) return false;
  return (
    /flickr/i.test(basename(path)) ||
    isFlickr ||
    (mapping?.image === 'img_path' && mapping.text === 'sentences') ||
    (mapping?.image === 'image_name' && table.columns.includes('comment_number'))
  );
}

/** For images that are known only by a number. */
export function prefixOf(
  file: RecognizedSource,
  options: Pick<SourceOptions, 'split' | 'perImage' | 'imagesAreNamed'>,
  context: Context,
): string {
  const { path, mapping: { image = '' } = {} } = file;
  const { sample } = file.table as Table;
  const hasNumbers = sample.some((row) =>
    /^\d+(\.0+)?$/.test(imageStem(idText([valueAt(row, image)].flat(9)[0]) ?? '')),
  );
  if (isRowKey(file.table as Table, image)) {
    const split = /train|val/i.exec(options.split ?? basename(path))?.[0].toLowerCase();
    if (image === ROW_NUMBER && !options.perImage && file.table?.container === 'plain-text') {
      context.warn(
        `Each line of ${basename(path)} was given an image of its own. If five lines describe one, add --per-image 5`,
      );
    }
    if (!split && !options.imagesAreNamed && (image === ROW_NUMBER || hasNumbers)) {
      const naming = `They became gcc_train_<${image === ROW_NUMBER ? 'row' : image}>.npz`;
      context.warn(`${basename(path)} has no image names. ${naming}; --prefix changes that`);
    }
    return `gcc_${split ?? 'train'}`;
  }
  if (isFlickrTable(file)) return 'flickr30k';
  return cocoPrefixOf([file], { ...options, imagesAreNamed: options.imagesAreNamed || !hasNumbers }, context);
}

export function imageIn(item: PyDict, column: string, prefix: string): ImageReference {
  const row = only(item, column);
  const cell = row.get(column);
  // Hugging Face's datasets keep an image as its bytes and its path.
  const given = cell instanceof Map ? idIn(cell, 'path', 'missing-image') : idIn(row, column, 'missing-image');
  const name = given.trim().replace(CAPTION_NUMBER, '').replaceAll('\\', '/');
  return /^\d+$/.test(name) ? { id: name, prefix } : { id: name, fileName: name, prefix };
}

export function targetFields(cell: PyValue, task: 'captions' | 'vqa', answers?: AnswerTable): PyDict {
  if (task === 'captions') return new Map([['target', typedCell(cell, /^-?\d|^[[{]/)]]);
  const given = listIn(cell) ?? typedCell(cell);
  if (given instanceof Map && !given.has('answer')) {
    const fields: PyDict = new Map([['answers', [...given.keys()]]]);
    return answers ? fields.set('target', scoredTarget(given, answers)) : fields;
  }
  const list = [given ?? []].flat().map((answer) => (typeof answer === 'number' ? String(answer) : answer));
  const fields: PyDict = new Map([['answers', list]]);
  return answers ? fields.set('target', softTarget(list, answers)) : fields;
}
