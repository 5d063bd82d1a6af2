// Captions or questions in any table. Flickr's token files and Conceptual Captions are two such tables without a header.
import { basename } from 'node:path';
import type { Context } from '../../../base/context.ts';
import { BoxwoodError } from '../../../base/errors.ts';
import { parsePythonJson, type PyDict, type PyValue } from '../../../formats/json/python-json.ts';
import { URL_START } from '../../../formats/tables/row-likeness.ts';
import { imageStem } from '../../images/image-names.ts';
import type { ImageReference } from '../image-resolver.ts';
import { ROW_NUMBER } from '../tasks.ts';
import { readAnswerTable, scoredTarget, softTarget, type AnswerTable } from '../vqa-answers.ts';
import { columnNamed, columnsLike, columnsNamed, mapColumns, USUAL_NAMES } from './columns.ts';
import { imageColumns, isRowKey } from './image-column.ts';
import { cocoPrefixOf, idIn, idText, shown, textIn } from './items.ts';
import { listIn } from './list-cell.ts';
import { openTables, rowReader, type TableBatch } from './rows.ts';
import type { Example, Mapping, Recognition, RecognizedSource, SourceChoice, SourceOptions } from './source.ts';
import type { TextFormat } from './source.ts';
import type { Table } from './table.ts';

interface TableSetup {
  /** One for each file. */
  prefixes: string[];
  answers?: AnswerTable;
}

/** As in `1000092795.jpg#0`. */
const CAPTION_NUMBER = /(?<=\.\w+)#\d+$/;
/** Letters and a space near the start, and not JSON. */
const WORDS = /^(?![{[])(?=.{0,200}\p{L}).{1,200} \S/su;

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

    recognize({ table }, choice) {
      const found = table && recognizeTable(table, choice, task);
      const isQuestions = choice.task ? choice.task === 'vqa' : /^question$/i.test(found?.mapping?.text ?? '');
      return isQuestions === (task === 'vqa') ? found : undefined;
    },

    async open(files, options, context) {
      const answers = task === 'vqa' && options.answers ? await readAnswerTable(options.answers) : undefined;
      if (task === 'vqa' && files[0].mapping?.target && !answers) {
        context.warn('The records have their answers but no "target", which training needs: add --answers');
      }
      const prefixes = files.map((file) => prefixOf(file, options, context));
      return { setup: { prefixes, answers }, ...openTables(files, { ...options, isNarrow: true }, context) };
    },

    reader({ prefixes, answers }, batch) {
      const { mapping } = batch;
      const prefix = prefixes[batch.file];
      return rowReader(batch, (row, rowId) => {
        const image = mapping.image === ROW_NUMBER ? { id: rowId, prefix } : imageIn(row, mapping.image ?? '', prefix);
        const target = mapping.target === undefined ? undefined : (row.get(mapping.target) ?? null);
        const laterFields = target === undefined ? undefined : targetFields(target, task, answers);
        if (mapping.text === TOKENS_COLUMN) {
          return [{ id: rowId, text: '', tokens: tokensIn(row), image, fields: new Map([['id', rowId]]), laterFields }];
        }
        const example = (id: string, raw: string): Example => {
          // Padding and line endings are how a file was saved, not what it says.
          const text = raw.trim().replace(/\r\n?/g, '\n');
          const fields: PyDict = new Map<string, PyValue>().set('id', id).set(textName, text);
          return { id, text, image, fields, laterFields };
        };
        const texts = listIn(row.get(mapping.text ?? ''));
        if (!texts) return [example(rowId, textIn(row, mapping.text ?? ''))];
        if (texts.length === 0) throw new BoxwoodError('bad-value', 'the list is empty', { field: mapping.text });
        const textOf = (text: PyValue): string => textIn(new Map([[mapping.text ?? '', text]]), mapping.text ?? '');
        return texts.map((text, place) => example(`${rowId}#${place}`, textOf(text)));
      });
    },
  };
}

function recognizeTable(table: Table, choice: SourceChoice, task: 'captions' | 'vqa'): Recognition {
  const hasUrls = columnsLike(table, URL_START).length > 0;
  const numbered = columnsLike(table, /\.\w+#\d+$/);
  const byContent = (role: keyof Mapping, mapping: Mapping): string[] => {
    const urls = columnsLike(table, URL_START);
    if (role === 'text') {
      const withWords = columnsLike(table, WORDS).filter((name) => !urls.includes(name));
      return withWords.length > 0 ? withWords : table.columns.filter((name) => name === TOKENS_COLUMN);
    }
    if (role === 'id') return numbered.filter((name) => name === mapping.image);
    if (role === 'image') return imageColumns(table, mapping);
    // A number there could be an answer or its label.
    const isAnswer = (cell: PyValue | undefined): boolean => !/^\d*$/.test(idText(cell) ?? (cell ? 'some' : ''));
    const labels = columnsNamed(table, /^(labels?|target|multiplechoiceanswer)$/);
    return choice.answers ? labels.filter((name) => table.sample.some((row) => isAnswer(row.get(name)))) : [];
  };
  const names = { ...USUAL_NAMES, target: task === 'vqa' ? ['answers', 'answer'] : ['target'] };
  const required = ['text', 'image', ...(choice.answers ? (['target'] as const) : [])] as const;
  const { mapping, problem } = mapColumns(table, choice, names, required, byContent);
  const hasLists = listsTexts(table, mapping.text ?? '');
  const isFlickr = !table.hasHeader && numbered.length > 0;
  const isGcc = !table.hasHeader && mapping.image === ROW_NUMBER && hasUrls;
  const title = `${task === 'vqa' ? 'questions' : 'captions'} in a ${table.container} table`;
  return {
    title: isFlickr ? 'Flickr captions' : isGcc ? 'Conceptual Captions' : title,
    count: hasLists || columnNamed(table, 'status') ? undefined : table.rowCount,
    mapping,
    problem,
    hasSplits: columnNamed(table, 'split') !== undefined,
  };
}

/** Whether a row may hold several texts. */
export function listsTexts({ sample }: Table, column: string): boolean {
  return column !== TOKENS_COLUMN && sample.some((row) => listIn(row.get(column)));
}

function tokensIn(row: PyDict): number[] {
  const ids = [typed(row.get(TOKENS_COLUMN) ?? [], /^[[\d]/)].flat();
  if (ids.every((id) => Number.isSafeInteger(id))) return ids as number[];
  throw new BoxwoodError('bad-value', `${shown(ids)} is not a list of token ids`, { field: TOKENS_COLUMN });
}

/** By its name, or by the columns of a well-known copy. */
export function isFlickrTable({ path, title, table, mapping }: RecognizedSource): boolean {
  if (!table || isRowKey(table, mapping?.image)) return false;
  return (
    /flickr/i.test(basename(path)) ||
    title === 'Flickr captions' ||
    (mapping?.image === 'img_path' && mapping.text === 'sentences') ||
    (mapping?.image === 'image_name' && table.columns.includes('comment_number'))
  );
}

/** For images that are known only by a number. */
function prefixOf(file: RecognizedSource, options: SourceOptions, context: Context): string {
  const { path, mapping: { image = '' } = {} } = file;
  const { sample } = file.table as Table;
  const hasNumbers = sample.some((row) => /^\d+(\.0+)?$/.test(imageStem(idText(row.get(image)) ?? '')));
  if (isRowKey(file.table as Table, image)) {
    const split = /train|val/i.exec(options.split ?? basename(path))?.[0].toLowerCase();
    if (!split && !options.imagesAreNamed && (image === ROW_NUMBER || hasNumbers)) {
      const naming = `They became gcc_train_<${image === ROW_NUMBER ? 'row' : image}>.npz`;
      context.warn(`${basename(path)} has no image names. ${naming}; --prefix changes that`);
    }
    return `gcc_${split ?? 'train'}`;
  }
  if (isFlickrTable(file)) return 'flickr30k';
  return cocoPrefixOf([file], { ...options, imagesAreNamed: options.imagesAreNamed || !hasNumbers }, context);
}

export function imageIn(row: PyDict, column: string, prefix: string): ImageReference {
  const cell = row.get(column);
  // Hugging Face's datasets keep an image as its bytes and its path.
  const given = cell instanceof Map ? idIn(cell, 'path', 'missing-image') : idIn(row, column, 'missing-image');
  const name = given.trim().replace(CAPTION_NUMBER, '').replaceAll('\\', '/');
  return /^\d+$/.test(name) ? { id: name, prefix } : { id: name, fileName: name, prefix };
}

function targetFields(cell: PyValue, task: 'captions' | 'vqa', answers?: AnswerTable): PyDict {
  if (task === 'captions') return new Map([['target', typed(cell, /^-?\d|^[[{]/)]]);
  const given = listIn(cell) ?? typed(cell, /^[[{]/);
  if (given instanceof Map && !given.has('answer')) {
    const fields: PyDict = new Map([['answers', [...given.keys()]]]);
    return answers ? fields.set('target', scoredTarget(given, answers)) : fields;
  }
  const list = [given ?? []].flat().map((answer) => (typeof answer === 'number' ? String(answer) : answer));
  const fields: PyDict = new Map([['answers', list]]);
  return answers ? fields.set('target', softTarget(list, answers)) : fields;
}

/** A CSV file's cells are all text. One that is JSON and starts like this becomes its value. */
function typed(cell: PyValue, start: RegExp): PyValue {
  try {
    return typeof cell === 'string' && start.test(cell) ? parsePythonJson(cell) : cell;
  } catch {
    return cell;
  }
}
