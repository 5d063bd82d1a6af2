import type { Context } from '../../../base/context.ts';
import { BoxwoodError } from '../../../base/errors.ts';
import { isFolder } from '../../../base/files.ts';
import { someOf } from '../../../base/wording.ts';
import { startsLikeJsonLines } from '../../../formats/json/json-lines.ts';
import { outlineJson } from '../../../formats/json/json-outline.ts';
import { isParquet } from '../../../formats/tables/parquet.ts';
import { readTextHead } from '../../../formats/text/text-input.ts';
import { startsWithExample } from '../../tfrecords/choose-files.ts';
import { captionTable, questionTable } from './any-table.ts';
import { cocoCaptions } from './coco.ts';
import { isTextColumn, sameName } from './columns.ts';
import { unmetChoice } from './flags.ts';
import { karpathy } from './karpathy.ts';
import { keyedTable } from './keyed-table.ts';
import { nlvr2 } from './nlvr2.ts';
import { readPickledFile } from './pickled.ts';
import { recordTable } from './record-table.ts';
import { refCoco } from './refcoco.ts';
import { snliVe } from './snli-ve.ts';
import type { AnnotationFile, RecognizedFile, SourceChoice, TextFormat } from './source.ts';
import { csvTable, jsonLinesTable, jsonTable, parquetTable } from './tables.ts';
import { vqa } from './vqa.ts';

/** The first that recognises a file reads it. */
const FORMATS: TextFormat[] = [vqa, karpathy, cocoCaptions, refCoco, nlvr2, snliVe, captionTable, questionTable];

export function formatNamed(name: string): TextFormat {
  return FORMATS.find((format) => format.name === name) as TextFormat;
}

export async function recognizeFile(path: string, choice: SourceChoice, context: Context): Promise<RecognizedFile> {
  const file = await openFile(path, choice, context);
  for (const format of FORMATS) {
    const found = format.recognize(file, choice);
    if (!found) continue;
    const recognized = { ...file, ...found, format };
    return { ...recognized, problem: unmetChoice(recognized, choice) ?? found.problem };
  }
  const head = file.pickled === undefined ? (await readTextHead(path)).trim() : 'pickle';
  if (!head) throw new BoxwoodError('empty-input', 'the file is empty', { path });
  throw new BoxwoodError('unknown-format', `not annotations that Boxwood reads: ${describeContent(file, head)}`, {
    path,
  });
}

async function openFile(path: string, choice: SourceChoice, context: Context): Promise<AnnotationFile> {
  if (isFolder(path)) throw new BoxwoodError('unknown-format', 'this is a folder; name the files in it', { path });
  if (isParquet(path)) return { path, table: await parquetTable(path) };
  if (startsWithExample(path)) return { path, table: await recordTable(path, choice.recordSchema) };
  const pickled = await readPickledFile(path);
  if (pickled !== undefined) return { path, pickled };
  const head = await readTextHead(path);
  if (startsLikeJsonLines(head)) return { path, table: await jsonLinesTable(path) };
  const preamble = /^\s*(```|\/\/|\/\*|#)[^\n]*\n\s*(\{|\[\s*\{)/.exec(head)?.[1];
  if (preamble) {
    const reason = `broken JSON: it starts with ${preamble === '```' ? "Markdown's ```" : 'a comment'}; remove that line`;
    throw new BoxwoodError('bad-json', reason, { path, line: 1 });
  }
  if (/^\s*[^\s[{][^\t\n]*\n\s*(\[\s*)?\{\s*"[^"\n]*"\s*:/.test(head)) {
    throw new BoxwoodError('bad-json', 'broken JSON: it starts with a title; remove that line', { path, line: 1 });
  }
  // A table's title may start with a bracket too.
  if (!/^\s*(\{|\[\s*([[\]{"\d]|$))/.test(head)) return { path, table: await csvTable(path, choice) };

  const json = await outlineJson(path, context);
  const isText = (name: string): boolean => (choice.textField ? sameName(name, choice.textField) : isTextColumn(name));
  const hasText = json?.header.entries().some(([name, value]) => isText(name) && typeof value !== 'number');
  const isOneRow = hasText && !/\n./s.test(head.trim());
  const table = json && ((await jsonTable(json, isText)) ?? (await keyedTable(path, json, isText)));
  return { path, json, table: table ?? (isOneRow || !json ? await jsonLinesTable(path) : undefined) };
}

function describeContent({ json, pickled }: AnnotationFile, head: string): string {
  if (pickled !== undefined) return "it is a pickle, but not a list of RefCOCO's refs";
  if (head.startsWith('version https://git-lfs')) return 'it is a Git LFS pointer; run "git lfs pull"';
  if (head.startsWith('PK\x03\x04')) return 'it is a zip archive or a spreadsheet; unpack it, or save it as CSV';
  if (!json)
    return `it is no JSON, Parquet or table of two or more columns, and starts with ${JSON.stringify(head.slice(0, 24))}`;
  const names = [...json.header.keys()].filter(Boolean);
  return `its JSON holds no list of objects${names.length > 0 ? `, only ${someOf(names)}` : ''}`;
}
