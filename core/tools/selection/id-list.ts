// Files that list the ids to keep or to leave out.
import type { Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { MAX_IDS_BYTES, readIdsFile } from '../../data/vectors/ids-file.ts';
import { isNpy } from '../../formats/arrays/npy.ts';
import { readHead } from '../../formats/bytes/file-source.ts';
import { readWholeText } from '../../formats/text/text-input.ts';

const SHAPE = 'Give a file with one id on each line, or a JSON list of ids.';

export interface IdList {
  /** The file that it came from. */
  path?: string;
  ids: string[];
  /** The line of each id, in a file that has lines. */
  lines?: number[];
}

/** Unlike the ids of vectors, these do not stand for rows, so an empty line or a spreadsheet's quotes do no harm. */
export async function readIdList(path: string, encoding?: string): Promise<IdList> {
  const text = isNpy(readHead(path)) ? undefined : await readWholeText(path, MAX_IDS_BYTES, { encoding });
  if (text === undefined || /^\s*\[\s*("|-?\d|\]\s*$)/.test(text)) {
    return { path, ids: Array.from((await readIdsFile(path, encoding)) as ArrayLike<string | bigint>, String) };
  }
  const cells = text.split('\n').map((line) => line.trim().replace(/^"([^"]*)"$/, '$1'));
  const lines = [...cells.keys()].filter((index) => cells[index] !== '');
  return { path, ids: lines.map((index) => cells[index]), lines: lines.map((index) => index + 1) };
}

/** A file's list, and one that was given directly. */
export async function idLists(
  file: string | undefined,
  ids: string[] | undefined,
  { encoding }: Context,
): Promise<IdList[]> {
  return [...(file ? [await readIdList(file, encoding)] : []), ...(ids ? [{ ids }] : [])];
}

/**
 * An id that a DB lacks may be harmless, but a file that is no list of ids would leave everything in without a word.
 * `isKnown` says whether an id names any record.
 */
export function requireIds({ path, ids, lines }: IdList, isKnown: (id: string) => boolean): void {
  if (!lines) return;
  const isTable = ids.every((id) => /[,;]/.test(id)) && !ids.some((id) => isKnown(id));
  for (const [index, id] of ids.entries()) {
    const problem = problemWith(id, isTable);
    if (problem && !isKnown(id))
      throw new BoxwoodError('bad-value', problem[0], { path, line: lines[index] }, { hint: problem[1] });
  }
}

function problemWith(line: string, isTable: boolean): [string, string] | undefined {
  if (/^\{"a": ?".*"b": ?".*"score":/.test(line)) {
    const hint = 'The drop.txt beside it lists the ids to leave out so that one of each group stays.';
    return ['this is a pair of duplicates, which does not say which of the two to leave out', hint];
  }
  if (/^(\{\s*($|["'}])|\[\s*($|["'{[]))/.test(line)) return ['this is JSON or a Python value, not an id', SHAPE];
  if (/[^\t\P{Cc}]/u.test(line)) return ['this is binary data, not an id', SHAPE];
  return isTable || line.includes('\t') ? ['this is a row of several columns, not an id', SHAPE] : undefined;
}
