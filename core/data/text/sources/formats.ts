import type { Context } from '../../../base/context.ts';
import { BoxwoodError } from '../../../base/errors.ts';
import { isFile } from '../../../base/files.ts';
import { someOf } from '../../../base/wording.ts';
import { whyUnknown } from '../../../formats/bytes/why-unknown.ts';
import { sameName } from '../../../formats/tables/column-names.ts';
import { rootOf } from '../../../formats/tables/field-path.ts';
import { openTable } from '../../../formats/tables/open-table.ts';
import { startsWithExample } from '../../tfrecords/choose-files.ts';
import { captionTable, questionTable } from './any-table.ts';
import { cocoCaptions } from './coco.ts';
import { IMAGE_FILE, isKnownColumn, isTextColumn } from './columns.ts';
import { datasetFormats } from './dataset.ts';
import { unmetChoice } from './flags.ts';
import { karpathy } from './karpathy.ts';
import { nlvr2 } from './nlvr2.ts';
import { recordTable } from './record-table.ts';
import { refCoco } from './refcoco.ts';
import { snliVe } from './snli-ve.ts';
import type { AnnotationFile, RecognizedFile, SourceChoice, TextFormat } from './source.ts';
import { vqa } from './vqa.ts';

/** The first that recognises a file reads it. */
const FORMATS: TextFormat[] = [vqa, karpathy, cocoCaptions, refCoco, nlvr2, snliVe, captionTable, questionTable];

export function formatNamed(name: string): TextFormat {
  return [...FORMATS, ...datasetFormats].find((format) => format.name === name) as TextFormat;
}

export async function recognizeFile(path: string, choice: SourceChoice, context: Context): Promise<RecognizedFile> {
  return recognizeOpened(await openAnnotations(path, choice, context), choice);
}

export function recognizeOpened(file: AnnotationFile, choice: SourceChoice): RecognizedFile {
  for (const format of FORMATS) {
    const found = format.recognize(file, choice);
    if (!found) continue;
    const recognized = { ...file, ...found, format };
    return { ...recognized, problem: unmetChoice(recognized, choice) ?? found.problem };
  }
  throw new BoxwoodError('unknown-format', whyNoTexts(file), { path: file.path });
}

export async function openAnnotations(path: string, choice: SourceChoice, context: Context): Promise<AnnotationFile> {
  if (isFile(path) && startsWithExample(path)) return { path, table: await recordTable(path, choice.recordSchema) };
  const { idField, textField, imageField } = choice;
  const isIn = (flag = '', name: string): boolean =>
    /\D/.test(flag) &&
    [flag, ...flag.split(',')].some((field) => sameName(field, name) || Boolean(rootOf(field, [name])));
  return openTable(path, context, {
    isColumnName: (name) => isKnownColumn(name) || [idField, textField, imageField].some((flag) => isIn(flag, name)),
    isMainColumn: (name) => (textField ? isIn(textField, name) : isTextColumn(name)),
    isItemName: (name) => IMAGE_FILE.test(name) || /^\d+$/.test(name),
  });
}

function whyNoTexts({ path, json, pickled, table }: AnnotationFile): string {
  const lead = 'not annotations that Boxwood reads';
  if (table) return `${lead}: it is no JSON or table, and its lines are no sentences`;
  if (!json && pickled === undefined) return whyUnknown(path, 'of annotations that Boxwood reads');
  const names = [...(json?.header.keys() ?? [])].filter(Boolean);
  const holder = pickled === undefined ? 'its JSON' : 'the pickle';
  return `${lead}: ${holder} holds no list of objects${names.length > 0 ? `, only ${someOf(names)}` : ''}`;
}
