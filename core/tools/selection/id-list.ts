// Files that list the ids to keep or to leave out.
import { checkpoint, type Context } from '../../base/context.ts';
import { at, BoxwoodError, type Place } from '../../base/errors.ts';
import { idText, MAX_IDS_BYTES, readIdsFile } from '../../data/vectors/ids-file.ts';
import { isNpy } from '../../formats/arrays/npy.ts';
import { ByteWriter } from '../../formats/bytes/byte-writer.ts';
import { fileAt, readHead } from '../../formats/bytes/file-source.ts';
import { countNewlines } from '../../formats/bytes/lines.ts';
import { parsePythonJson } from '../../formats/json/python-json.ts';
import { packKeys, type KeyTable } from '../../formats/text/key-table.ts';
import { readLineBlocks, readTextChunks, readTextHead, readWholeText } from '../../formats/text/text-input.ts';
import { MARK, textAddon } from '../../native/text.ts';

const SHAPE = 'Give a file with one id on each line, or a JSON list of ids.';
/** A larger file is read in pieces. */
const SMALL_LIST_BYTES = 1 << 20;
const IDS_PER_PIECE = 1 << 16;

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
  return { path, ...idsInLines(text, 1) };
}

function idsInLines(text: string, firstLine: number): { ids: string[]; lines: number[] } {
  const cells = text.split('\n').map((line) => line.trim().replace(/^"([^"]*)"$/, '$1'));
  const lines = [...cells.keys()].filter((index) => cells[index] !== '');
  return { ids: lines.map((index) => cells[index]), lines: lines.map((index) => index + firstLine) };
}

/** An `IdList` of any length. */
export interface LongIdList {
  path?: string;
  ids: KeyTable;
  lines?: Uint32Array;
}

/** Fills the empty table `ids` from a file, or from ids that were given directly. */
export async function readLongIdList(
  source: string | string[],
  ids: KeyTable,
  context: Context,
  smallBytes = SMALL_LIST_BYTES,
): Promise<LongIdList> {
  const path = typeof source === 'string' ? source : undefined;
  let lines: ByteWriter | undefined;
  for await (const piece of typeof source === 'string'
    ? idPieces(source, context, smallBytes)
    : ([{ ids: source }] as IdList[])) {
    ids.pushAll(packKeys(piece.ids));
    if (piece.lines) (lines ??= new ByteWriter()).append(new Uint8Array(Uint32Array.from(piece.lines).buffer));
    await checkpoint(context);
  }
  return { path, ids, lines: lines && new Uint32Array(lines.bytes.buffer, 0, lines.length / 4) };
}

async function* idPieces(path: string, { encoding }: Context, smallBytes: number): AsyncGenerator<IdList> {
  if (fileAt(path).size <= smallBytes) return yield await readIdList(path, encoding);
  if (isNpy(readHead(path))) {
    const all = await readIdsFile(path);
    for (let from = 0; from < all.length; from += IDS_PER_PIECE) {
      yield { ids: Array.from(all.slice(from, from + IDS_PER_PIECE) as ArrayLike<string | bigint>, String) };
    }
  } else if (/^\s*\[\s*("|-?\d+\s*[,.])/.test(await readTextHead(path, encoding))) {
    yield* jsonListPieces(path, encoding);
  } else {
    let line = 1;
    for await (const block of readLineBlocks(path, { encoding })) {
      yield idsInLines(block.toString(), line);
      line += countNewlines(block);
    }
  }
}

/** Cuts the list at commas. Each later piece is parsed behind a made-up first item, so that a stray comma is an error. */
async function* jsonListPieces(path: string, encoding: string | undefined): AsyncGenerator<IdList> {
  const state = new Uint32Array(7);
  const held = new ByteWriter();
  let [line, count] = [1, 0];
  const parseHeld = (ending: string): IdList =>
    at({ path }, () => {
      const bytes = held.bytes.subarray(0, held.length);
      const items = parsePythonJson(`${count > 0 ? '[0' : ''}${bytes.toString()}${ending}`, line) as unknown[];
      line += countNewlines(bytes);
      held.length = 0;
      return { ids: items.slice(Number(count > 0)).map((id) => idText(id, count++)) };
    });
  for await (const chunk of readTextChunks(path, { encoding })) {
    const marks = textAddon().scanLists(chunk, state);
    const cut = marks.at(-3) === MARK.itemEnd ? (marks.at(-2) as number) : undefined;
    held.append(chunk.subarray(0, cut));
    if (cut !== undefined) {
      yield parseHeld(']');
      held.append(chunk.subarray(cut));
    } else if (marks.at(-3) === MARK.broken || held.length > MAX_IDS_BYTES / 2) break;
  }
  yield parseHeld('');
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
  const isTable = ids.every(isRowLike) && !ids.some((id) => isKnown(id));
  for (const [index, id] of ids.entries()) requireId(id, isTable, { path, line: lines[index] }, isKnown);
}

export function isRowLike(line: string): boolean {
  return /[,;]/.test(line);
}

/** One line of `requireIds`. In a table, every line is like a row and none is known. */
export function requireId(id: string, isTable: boolean, place: Place, isKnown: (id: string) => boolean): void {
  const problem = problemWith(id, isTable);
  if (problem && !isKnown(id)) throw new BoxwoodError('bad-value', problem[0], place, { hint: problem[1] });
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
