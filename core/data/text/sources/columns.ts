// Which of a table's columns hold the id, the text and the image: as named, else by their names, else by their content.
import { BoxwoodError } from '../../../base/errors.ts';
import { someOf } from '../../../base/wording.ts';
import type { PyDict } from '../../../formats/json/python-json.ts';
import { nameKey, sameName } from '../../../formats/tables/column-names.ts';
import { nestedPaths, rootOf, valueAt } from '../../../formats/tables/field-path.ts';
import { PHOTO } from '../../images/image-names.ts';
import { ROW_NUMBER } from '../tasks.ts';
import type { Mapping, SourceChoice } from './source.ts';
import type { Table } from '../../../formats/tables/table.ts';

type Role = keyof Mapping;
/** For each role, groups of names from the likeliest down. Two columns of one group are ambiguous. */
export type ColumnNames = Partial<Record<Role, string[]>>;

const IMAGE_IDS = 'imageid imgid cocoid photoid';
const IMAGES = 'image img photo picture file filepath path';

export const USUAL_NAMES = {
  id: ['captionid sentid sentenceid textid questionid annotationid', 'id', 'uid key'],
  text: [
    'caption captions text texts sentence sentences question',
    'raw sent captiontext alttext description comment txt',
  ],
  image: ['imgfname', 'filename imagename imgname imagefile imagefilename imagepath imgpath', IMAGE_IDS, IMAGES],
} satisfies ColumnNames;

const KNOWN = new Set(`${Object.values(USUAL_NAMES).flat().join(' ')} url imageurl videoid split label`.split(' '));
/** As in `caption_0`, `caption_1`. */
export const NUMBERED_TEXT = /^(caption|description)\d+$/;
export const IMAGE_FILE = new RegExp(`\\.(${PHOTO}|npz)(#\\d+)?$`, 'i');
/** No address, and with an extension or COCO's twelve digits. */
const LOCAL_IMAGE = new RegExp(`^(?!https?:).*(${IMAGE_FILE.source}|_\\d{12}$)`, 'i');

export function isKnownColumn(name: string): boolean {
  return KNOWN.has(nameKey(name)) || NUMBERED_TEXT.test(nameKey(name));
}

export function isTextColumn(name: string): boolean {
  return USUAL_NAMES.text.some((group) => group.split(' ').includes(nameKey(name)));
}

export function columnNamed({ columns }: Table, name: string): string | undefined {
  return columns.find((column) => sameName(column, name));
}

/** The pattern is for names in lower case, with only their letters and digits. */
export function columnsNamed({ columns }: Table, pattern: RegExp): string[] {
  return columns.filter((name) => pattern.test(nameKey(name)));
}

/** Columns such as `image` that hold file names. An `image_id` beside one is often a mere counter, as in ALBEF's files. */
export function fileNameColumns(table: Pick<Table, 'columns' | 'sample'>): string[] {
  return columnsLike(table, LOCAL_IMAGE).filter((name) => IMAGES.split(' ').includes(nameKey(name)));
}

/** The columns in which most of the first rows match. */
export function columnsLike({ columns, sample }: Pick<Table, 'columns' | 'sample'>, pattern: RegExp): string[] {
  const matches = (value: unknown): boolean => typeof value === 'string' && pattern.test(value);
  return columns.filter((name) => 2 * sample.filter((row) => matches(row.get(name))).length > sample.length);
}

export interface ColumnGuess {
  mapping: Mapping;
  problem?: BoxwoodError;
}

/** `fallback` gives a role's candidates when no name fits. A role without any is a problem if it is `required`. */
export function mapColumns(
  table: Table,
  choice: SourceChoice,
  names: ColumnNames,
  required: readonly Role[],
  fallback: (role: Role, mapping: Mapping) => string[] = () => [],
): ColumnGuess {
  const guess: ColumnGuess = { mapping: {} };
  const listing = (): string =>
    `its columns are ${someOf([...table.columns, ...nestedPaths(table.sample)], 12)}${table.hasHeader ? '' : ', since it has no header'}`;
  for (const role of ['text', 'image', 'id', 'target'] as const) {
    const asked = choice[`${role}Field`];
    const byName = (names[role] ?? []).map((group) => columnsOfGroup(table, group)).find((group) => group.length > 0);
    const found = asked ? askedColumns(table, asked) : (byName ?? fallback(role, guess.mapping));
    const hint = `Name it with --${role}-field.`;
    if (found.length === 1) guess.mapping[role] = found[0];
    else if (found.length > 1) {
      const reason = `the ${role} could be in the column ${found.map((name) => `"${name}"`).join(' or ')}`;
      guess.problem ??= new BoxwoodError('ambiguous', `${reason}; choose with --${role}-field`);
    } else if (asked) guess.problem ??= new BoxwoodError('missing-field', `it has no column "${asked}"; ${listing()}`);
    else if (required.includes(role)) {
      guess.problem ??= new BoxwoodError('missing-field', `no column holds the ${role}; ${listing()}`, {}, { hint });
    }
  }
  guess.mapping.id ??= ROW_NUMBER;
  return guess;
}

function columnsOfGroup(table: Table, group: string): string[] {
  const named = table.columns.filter((name) => group.split(' ').includes(nameKey(name)));
  const fileNames = group === IMAGE_IDS && named.length > 0 ? fileNameColumns(table) : [];
  return fileNames.length > 0 ? fileNames : named;
}

/** By exact name, else by any spelling, else by position from 1, else as a path. */
export function askedColumns({ columns, sample }: Table, asked: string): string[] {
  if (asked === ROW_NUMBER) return [asked];
  const exact = columns.filter((name) => name === asked);
  const found = exact.length > 0 ? exact : columns.filter((name) => sameName(name, asked) && !rootOf(asked, columns));
  if (found.length > 0) return found;
  if (/^[1-9]\d*$/.test(asked)) return columns.slice(Number(asked) - 1, Number(asked));
  const root = rootOf(asked, columns);
  // The sample lacks Parquet's columns of photos, so a path into one is taken on trust.
  const holds = (row: PyDict): boolean => [valueAt(row, asked) ?? null].flat(9).some((value) => value !== null);
  return root && (sample.some(holds) || !sample.some((row) => row.has(root))) ? [asked] : [];
}

/** The columns or paths for which a mapping's entry stands. */
export function fieldsOf({ columns }: Table, entry = ''): string[] {
  return columns.includes(entry) ? [entry] : entry.split(',').filter(Boolean);
}
