// Which of a table's columns are a sample's id, photos, texts and turns.
import { basename } from 'node:path';
import type { Context } from '../../../base/context.ts';
import { at, BoxwoodError, toBoxwoodError } from '../../../base/errors.ts';
import { someOf } from '../../../base/wording.ts';
import { readStoredSample, STORED_MARK } from '../../../data/datasets/stored-sample.ts';
import { mapOptionalRoles } from '../../../data/text/sources/any-table.ts';
import { askedColumns, columnNamed, columnsNamed, fieldsOf } from '../../../data/text/sources/columns.ts';
import type { AnnotationFile, Mapping, RecognizedSource } from '../../../data/text/sources/source.ts';
import { ROW_NUMBER } from '../../../data/text/tasks.ts';
import { valueAt } from '../../../formats/tables/field-path.ts';
import { openParquet } from '../../../formats/tables/parquet.ts';
import { sampleOf, type Table } from '../../../formats/tables/table.ts';
import { dialectOf, TURN_COLUMNS, type ConversationDialect } from '../conversation.ts';
import type { SourceFlags } from '../format.ts';
import { binaryColumns, hubFeatures, wholeTable, type BinaryColumns, type BinaryRole } from './parquet-cells.ts';
import { splitsOfFiles } from './source-files.ts';

const LISTS_OF_PHOTOS = /^(images|imgs|photos|filenames|imagepaths|imagefiles)$/;
const CONVERSATION_PHOTOS = /^(images?|imagepaths?|imagefiles?|img|filenames?)$/;

export interface TableLayout extends RecognizedSource {
  table: Table;
  mapping: Mapping;
  /** The columns or paths that name photos. */
  photoColumns: string[];
  /** Whether they hold paths as they are, or names and ids as `text build` reads them. */
  hasPaths: boolean;
  /** For photos that are known by a number. */
  prefix: string;
  /** The column of addresses, where a row's key or number stands for its photo. */
  urlColumn?: string;
  binary: BinaryColumns;
  turns?: { column: string; dialect: ConversationDialect };
  /** The names of a label's numbers. */
  classLabels: [column: string, names: string[]][];
  /** Whether Boxwood exported it. */
  isStored: boolean;
  /** What its path says. */
  split?: string;
  /** Where the file is a copy: the path for messages. */
  shownPath?: string;
}

export interface LayoutRules {
  /** Where the layout fixes them. */
  photoColumns?: string[];
  /** Whether doubt about the text is only worth a warning, since the photos alone make the samples. */
  isLenient?: boolean;
  /** Those of a file with the same columns. */
  binary?: BinaryColumns;
}

export function turnsOf(table: Table, { textField }: SourceFlags): TableLayout['turns'] {
  for (const column of textField ? askedColumns(table, textField) : TURN_COLUMNS) {
    const dialect = table.sample.map((row) => dialectOf(row.get(column))).find(Boolean);
    if (dialect) return { column, dialect };
  }
  return undefined;
}

export function columnsWith({ roles }: BinaryColumns, role: BinaryRole): string[] {
  return [...roles.keys()].filter((name) => roles.get(name) === role);
}

export async function layoutOf(
  file: AnnotationFile,
  flags: SourceFlags,
  rules: LayoutRules,
  context: Context,
): Promise<TableLayout> {
  const { path } = file;
  if (!file.table) throw new BoxwoodError('unknown-format', 'it holds no rows', { path });
  const parquet = file.table.container === 'Parquet' ? await openParquet(path) : undefined;
  const found = parquet ? (rules.binary ?? (await binaryColumns(parquet))) : { roles: new Map(), hasPaths: false };
  const table = parquet ? wholeTable(await withTurns(file.table, found, context), parquet, found) : file.table;
  const asked = flags.imageField === undefined ? undefined : askedPhotoColumns(table, flags.imageField, path);
  const binary = asked ? withPhotosIn(found, asked) : found;
  const isEmbedded = columnsWith(binary, 'photos').length > 0;
  const turns = turnsOf(table, flags);
  const isStored =
    !flags.idField && !flags.textField && table.columns.includes(STORED_MARK) && holdsStored(table, path);
  const fixed = isEmbedded ? [] : (asked ?? rules.photoColumns ?? (isStored ? [] : turns && conversationPhotos(table)));

  const plain = table.columns.filter(
    (name) => (binary.roles.get(name) ?? 'text') === 'text' && !rules.photoColumns?.includes(name),
  );
  const isGuessed = !fixed || (asked?.length === 1 && !isEmbedded && !turns && !rules.photoColumns);
  const choice = {
    ...flags,
    imageField: isGuessed ? flags.imageField : ROW_NUMBER,
    textField: turns || isStored ? ROW_NUMBER : flags.textField,
  };
  // Columns are asked for by their position too.
  const isAsked = [flags.idField, flags.textField, flags.targetField].some((flag) => /^\d+$/.test(flag ?? ''));
  const { mapping, problem } = mapOptionalRoles(isAsked ? table : { ...table, columns: plain }, choice);
  if (problem) {
    const isObeyed = (['id', 'text', 'target'] as const).every(
      (role) => !flags[`${role}Field`] || askedColumns(table, flags[`${role}Field`] ?? '').length === 1,
    );
    if (!rules.isLenient || problem.code !== 'ambiguous' || !isObeyed) throw toBoxwoodError(problem, { path });
    context.warn(`None was taken in ${basename(path)}: ${problem.reason}.`);
  }
  if (mapping.text === ROW_NUMBER || (!flags.textField && !holdsText(table, mapping.text))) mapping.text = undefined;
  if (!isGuessed) mapping.image = undefined;
  if (!flags.targetField) mapping.target = undefined;
  const lists = mapping.image && mapping.image !== ROW_NUMBER ? [] : columnsNamed(table, LISTS_OF_PHOTOS).slice(0, 1);
  const photoColumns = isGuessed
    ? lists.length > 0 && !asked
      ? lists
      : mapping.image
        ? [mapping.image]
        : []
    : (fixed ?? []);
  const classLabels = [...(parquet ? hubFeatures(parquet) : [])].flatMap(
    ([name, { _type, names }]): TableLayout['classLabels'] =>
      _type === 'ClassLabel' && Array.isArray(names) ? [[name, names.map(String)]] : [],
  );
  const hasSplits = columnNamed(table, 'split') !== undefined;
  const hasPaths = Boolean(turns ?? rules.photoColumns);
  return {
    path,
    json: file.json,
    title: `a ${table.container} table`,
    count: table.rowCount,
    table,
    mapping,
    hasSplits,
    photoColumns,
    hasPaths,
    prefix: '',
    binary,
    turns,
    classLabels,
    isStored,
  };
}

/** A sample of a Parquet file lacks columns with long values, which turns may have. */
export async function withTurns(
  table: Table,
  { roles }: Pick<BinaryColumns, 'roles'>,
  context: Context,
): Promise<Table> {
  const wanted = TURN_COLUMNS.filter(
    (name) => table.columns.includes(name) && !roles.has(name) && !table.sample[0]?.has(name),
  );
  if (wanted.length === 0 || table.container !== 'Parquet') return table;
  const turns = await sampleOf(table.batches(context, { wanted }));
  return { ...table, sample: table.sample.map((row, index) => new Map([...row, ...(turns[index] ?? [])])) };
}

function askedPhotoColumns(table: Table, flag: string, path: string): string[] {
  return fieldsOf(table, flag).map((name) => {
    const [column] = askedColumns(table, name.trim());
    if (column !== undefined) return column;
    throw new BoxwoodError(
      'missing-field',
      `it has no column "${name}"; its columns are ${someOf(table.columns, 12)}`,
      { path },
    );
  });
}

function withPhotosIn(binary: BinaryColumns, columns: string[]): BinaryColumns {
  const roles = Array.from(binary.roles, ([name, role]): [string, BinaryRole] => [
    name,
    columns.includes(name) && role !== 'text' ? 'photos' : role === 'photos' ? 'files' : role,
  ]);
  return { ...binary, roles: new Map(roles) };
}

/** The first items of a mixture may all be without a photo. */
function conversationPhotos(table: Table): string[] {
  return [...new Set([...columnsNamed(table, CONVERSATION_PHOTOS).slice(0, 1), 'image', 'images'])];
}

function holdsStored({ sample }: Table, path: string): boolean {
  return sample.length > 0 && at({ path }, () => readStoredSample(sample[0])) !== undefined;
}

/** A column called `text` may hold numbers. */
function holdsText(table: Table, entry: string | undefined): boolean {
  const cells = table.sample.flatMap((row) =>
    fieldsOf(table, entry).flatMap((path) => [valueAt(row, path) ?? null].flat(9)),
  );
  return cells.some((cell) => typeof cell === 'string') || cells.every((cell) => cell === null);
}

/** An export without splits is called `train` too. */
export function withSplits(layouts: TableLayout[]): TableLayout[] {
  const splits = splitsOfFiles(layouts.map(({ path, shownPath }) => shownPath ?? path));
  const areSeveral = new Set(splits).size > 1;
  return layouts.map((layout, index) =>
    layout.isStored && !areSeveral ? layout : { ...layout, split: splits[index] },
  );
}
