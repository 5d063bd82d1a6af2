// Tells a table's container by its content.
import type { Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { isFolder } from '../../base/files.ts';
import { startsLikeJsonLines } from '../json/json-lines.ts';
import { outlineJson, outlineOf, type JsonOutline } from '../json/json-outline.ts';
import { MAX_JSON_PART_BYTES } from '../json/json-scanner.ts';
import { parsePythonJson, type PyValue } from '../json/python-json.ts';
import { readTextHead, readWholeText } from '../text/text-input.ts';
import { jsonLinesTable, listTable } from './json-table.ts';
import { keyedTable } from './keyed-table.ts';
import { isParquet, parquetTable } from './parquet.ts';
import { readPickledFile } from './pickled.ts';
import type { Table, TableHints } from './table.ts';

export interface TableFile {
  path: string;
  /** The file as rows, if it can be seen so. */
  table?: Table;
  /** For layouts of several lists, such as COCO's: the file as one document, in JSON or a pickle. */
  json?: JsonOutline;
  /** What a pickle holds. */
  pickled?: PyValue;
}

/** CSV, TSV, JSON, JSON Lines, Parquet, a pickle, an npy of objects or plain lines. All but Parquet may be gzipped. */
export async function openTable(path: string, context: Context, hints: TableHints = {}): Promise<TableFile> {
  if (isFolder(path)) throw new BoxwoodError('unknown-format', 'this is a folder; name the files in it', { path });
  if (isParquet(path)) return { path, table: await parquetTable(path, hints) };
  const pickled = readPickledFile(path, hints.keepsBytes);
  if (pickled !== undefined) {
    const json = outlineOf(path, pickled);
    const table =
      json && ((await listTable(json, context, hints)) ?? (await keyedTable(path, json, hints, () => pickled)));
    return { path, pickled, json, table: table && { ...table, container: 'pickled' } };
  }
  const head = await readTextHead(path, context.encoding);
  if (!head.trim()) throw new BoxwoodError('empty-input', 'the file is empty', { path });
  if (startsLikeJsonLines(head)) return { path, table: await jsonLinesTable(path, context) };
  refusePreamble(path, head);
  // A table's title may start with a bracket too.
  if (!/^\s*(\{|\[\s*([[\]{"\d]|$))/.test(head)) {
    const { textTable } = await import('./text-table.ts');
    return { path, table: await textTable(path, head, context, hints) };
  }
  const json = await outlineJson(path, context);
  if (!json) return { path, table: await jsonLinesTable(path, context) };
  const whole = async (): Promise<PyValue> =>
    parsePythonJson(await readWholeText(path, MAX_JSON_PART_BYTES, { encoding: context.encoding }));
  const table = (await listTable(json, context, hints)) ?? (await keyedTable(path, json, hints, whole));
  const hasMain = json.header
    .entries()
    .some(([name, value]) => hints.isMainColumn?.(name) && typeof value !== 'number');
  const isOneRow = hasMain && !/\n./s.test(head.trim());
  return { path, json, table: table ?? (isOneRow ? await jsonLinesTable(path, context) : undefined) };
}

/** JSON below such a line would pass for a table with commas. */
function refusePreamble(path: string, head: string): void {
  const mark = /^\s*(```|\/\/|\/\*|#)[^\n]*\n\s*(\{|\[\s*\{)/.exec(head)?.[1];
  if (!mark && !/^\s*[^\s[{][^\t\n]*\n\s*(\[\s*)?\{\s*"[^"\n]*"\s*:/.test(head)) return;
  const what = mark === '```' ? "Markdown's ```" : mark ? 'a comment' : 'a title';
  throw new BoxwoodError('bad-json', `broken JSON: it starts with ${what}; remove that line`, { path, line: 1 });
}
