// The texts or photos that an index is given in place of vectors: to search with, or to add.
import { basename, dirname, resolve } from 'node:path';
import type { BadItems } from '../../base/bad-items.ts';
import type { Context } from '../../base/context.ts';
import { BoxwoodError, type Place } from '../../base/errors.ts';
import { isFile, isFolder, requireExisting } from '../../base/files.ts';
import type { Modality } from '../../compute/models/embedder.ts';
import { isPhotoName } from '../../data/images/image-names.ts';
import { columnsLike, columnsNamed, USUAL_NAMES } from '../../data/text/sources/columns.ts';
import { openAnnotations, recognizeOpened } from '../../data/text/sources/formats.ts';
import { idIn } from '../../data/text/sources/items.ts';
import type { PyDict } from '../../formats/json/python-json.ts';
import { readRows, type Table } from '../../formats/tables/table.ts';
import { fileStamp, photosIn } from '../blocks/photo-items.ts';
import { openFileTree } from '../importing/file-tree.ts';
import { listItems, type Item } from './items.ts';

const QUERY_COLUMN = /^(query|queries|querytext|prompt)$/i;

export interface ItemChoice {
  /** Where the content does not tell. */
  modality?: Modality;
  idField?: string;
  textField?: string;
}

export interface GivenItems {
  items: Item[];
  /** Whether the ids are only row numbers. */
  isNumbered?: boolean;
}

/** For what holds no vectors. Undefined if it holds neither. */
export async function modalityOfItems(
  path: string,
  choice: ItemChoice,
  context: Context,
): Promise<Modality | undefined> {
  if (isFolder(path)) return photosIn(openFileTree(path)).length > 0 ? 'image' : undefined;
  try {
    const file = await openAnnotations(path, choice, { ...context, warn() {} });
    if (file.table && isPhotoList(file.table)) return 'image';
    recognizeOpened(file, textChoice(file.table, choice));
    return 'text';
  } catch {
    return undefined;
  }
}

export async function givenItems(
  source: string,
  choice: ItemChoice & { modality: Modality },
  bad: BadItems,
  context: Context,
): Promise<GivenItems> {
  requireExisting(source);
  const { modality, idField, textField } = choice;
  if (modality === 'image' && textField !== undefined)
    throw new BoxwoodError('usage', '--text-field applies only to texts');
  if (modality === 'image' && isPhotoName(source) && isFile(source) && idField === undefined)
    return { items: [photoItem(basename(source), source)] };
  const table = isFolder(source) ? undefined : (await openAnnotations(source, choice, { ...context, warn() {} })).table;
  if (modality === 'image' && table) return { items: await listedPhotos(source, table, idField, bad, context) };
  const listed = await listItems({ source, onlyNamedImages: true, ...textChoice(table, choice) }, bad, context);
  if (listed.modality === modality) return listed;
  throw new BoxwoodError('usage', `it holds no ${modality === 'text' ? 'texts' : 'photos'}`, { path: source });
}

/** Files of queries have names of their own for their columns, and often only a word on each line. */
function textChoice(table: Table | undefined, { idField, textField }: ItemChoice): Omit<ItemChoice, 'modality'> {
  if (!table) return { idField, textField };
  const { columns, sample, container, hasHeader } = table;
  const isPlain = container === 'plain-text';
  const heading = sample[0]?.get('1') as string;
  if (isPlain && columns.length === 1 && QUERY_COLUMN.test(heading))
    return { idField, textField: textField ?? heading };
  const firsts = new Set(sample.map((row) => row.get(columns[0])));
  const startsWithId =
    !hasHeader &&
    columns.length === 2 &&
    firsts.size === sample.length &&
    columnsLike(table, /^\S+$/).includes(columns[0]);
  const isWords = isPlain && columnsLike(table, /\p{L}{2}|\p{Lo}/u).includes(columns.at(-1) as string);
  return {
    idField: idField ?? columnsNamed(table, /^(q|query)id$/).at(0) ?? (startsWithId ? columns[0] : undefined),
    textField: textField ?? columnsNamed(table, QUERY_COLUMN).at(0) ?? (isWords ? columns.at(-1) : undefined),
  };
}

/** A line of plain text may have been cut at its first space. */
function wholeLine(row: ReadonlyMap<string, unknown>): string {
  return [...row.values()].join(' ').trim();
}

function photoColumns({ columns, sample, container }: Table): string[] {
  const holdsPhotos = (cellOf: (row: PyDict) => unknown): boolean =>
    2 * sample.map(cellOf).filter((cell) => typeof cell === 'string' && isPhotoName(cell.trim())).length >
    sample.length;
  if (container === 'plain-text') return holdsPhotos(wholeLine) ? ['1'] : [];
  return columns.filter((name) => holdsPhotos((row) => row.get(name)));
}

/** With captions beside the photos, it is a file of texts. */
function isPhotoList(table: Table): boolean {
  const photos = photoColumns(table);
  const texts = [
    ...columnsLike(table, /\p{L}\s+\p{L}/u),
    ...columnsNamed(table, new RegExp(`^(${USUAL_NAMES.text.join(' ').replaceAll(' ', '|')})$`)),
  ];
  return photos.length > 0 && (table.container === 'plain-text' || texts.every((name) => photos.includes(name)));
}

/** Paths count from the list's folder. Without a column of ids, a photo's id is its path as the list spells it. */
async function listedPhotos(
  path: string,
  table: Table,
  idField: string | undefined,
  bad: BadItems,
  context: Context,
): Promise<Item[]> {
  const [column, other] = photoColumns(table).filter((name, _, all) => all.length === 1 || name !== idField);
  if (column === undefined || other !== undefined) {
    const reason = column
      ? `both ${column} and ${other} name photos; give one as --id-field`
      : 'no column of it names photos';
    throw new BoxwoodError(column ? 'ambiguous' : 'missing-field', reason, { path });
  }
  const idColumn = idField ?? columnsNamed(table, /^(q|query|image|photo)?id$/).at(0);
  const [items, seen] = [[] as Item[], new Set<string>()];
  const itemIn = (row: PyDict, place: Place): void => {
    if (wholeLine(row) === '') return;
    const name = table.container === 'plain-text' ? wholeLine(row) : idIn(row, column).trim();
    const id = idColumn === undefined ? name : idIn(row, idColumn).trim();
    const file = resolve(dirname(path), name.replaceAll('\\', '/'));
    if (!isFile(file)) throw new BoxwoodError('not-found', `there is no photo at ${file}`, { ...place, key: id });
    if (seen.size === seen.add(id).size)
      throw new BoxwoodError('duplicate-key', 'this id occurs twice', { ...place, key: id });
    items.push(photoItem(id, file));
  };
  for await (const { place, read } of readRows(table, context))
    bad.attempt(place, () => itemIn(read() as PyDict, place));
  return items;
}

function photoItem(id: string, path: string): Item {
  return { id, content: path, stamp: fileStamp(path), metadata: { path } };
}
