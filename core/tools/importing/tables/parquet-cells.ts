// All of a Parquet file's columns as a sample's parts: photos and other files stay where they are.
import { isUtf8 } from 'node:buffer';
import { BoxwoodError, toBoxwoodError } from '../../../base/errors.ts';
import type { FieldValue } from '../../../data/datasets/sample.ts';
import { STORED_MARK } from '../../../data/datasets/stored-sample.ts';
import { isPhotoName } from '../../../data/images/image-names.ts';
import { asBuffer } from '../../../formats/bytes/byte-source.ts';
import { photoType } from '../../../formats/bytes/photo-type.ts';
import { pyFloat, type PyValue } from '../../../formats/json/python-json.ts';
import { toPyValue } from '../../../formats/tables/cells.ts';
import { heavyColumns, readRowGroups, type ParquetFile } from '../../../formats/tables/parquet.ts';
import { numberedBatches, type RowBatch, type Table } from '../../../formats/tables/table.ts';

const PHOTO_COLUMN = /^(image|img|photo|picture)s?(_?(bytes|data))?$/i;

/** `photos` and `files` hold whole files, alone or in lists. `text` is text that its writer did not mark as such. */
export type BinaryRole = 'photos' | 'files' | 'bytes' | 'text';

export interface BinaryColumns {
  roles: Map<string, BinaryRole>;
  /** Whether the first rows have photos with a path and no bytes. */
  hasPaths: boolean;
}

interface Feature {
  _type?: string;
  names?: unknown;
  feature?: Feature;
}

/** A file in a cell: Hugging Face's struct, or bare bytes. */
export interface CellFile {
  bytes?: Uint8Array;
  path?: string;
  /** Its place, if the cell is a list. */
  item?: number;
}

/** What `datasets` says of each column, or of its items if it is a list. */
export function hubFeatures({ metadata }: ParquetFile): Map<string, Feature> {
  const json = metadata.key_value_metadata?.find(({ key }) => key === 'huggingface')?.value ?? '{}';
  try {
    const features = (JSON.parse(json) as { info?: { features?: Record<string, Feature | Feature[]> } }).info?.features;
    const itemOf = (feature: Feature | Feature[]): Feature =>
      Array.isArray(feature) ? feature[0] : (feature.feature ?? feature);
    return new Map(Object.entries(features ?? {}).map(([name, feature]) => [name, itemOf(feature) ?? {}]));
  } catch {
    return new Map(); // The columns can be told by their content.
  }
}

export function filesIn(cell: unknown): CellFile[] {
  const fileOf = (value: unknown, item?: number): CellFile => {
    if (value instanceof Uint8Array) return { bytes: value, item };
    const { bytes, path } = (value ?? {}) as Record<string, unknown>;
    return {
      bytes: bytes instanceof Uint8Array ? bytes : undefined,
      path: (typeof path === 'string' && path) || undefined,
      item,
    };
  };
  return Array.isArray(cell) ? cell.map(fileOf) : [fileOf(cell)];
}

/** Told by the file's own description, and else by the first row group. */
export async function binaryColumns(file: ParquetFile): Promise<BinaryColumns> {
  const [features, heavy] = [hubFeatures(file), heavyColumns(file)];
  const leaves = file.metadata.row_groups.at(0)?.columns.map(({ meta_data }) => meta_data?.path_in_schema ?? []) ?? [];
  const hasBytes = (name: string, isList: boolean): boolean =>
    leaves.some((leaf) => leaf[0] === name && leaf.at(-1) === 'bytes' && leaf.length === (isList ? 4 : 2));
  const binary = file.columns.filter(
    ({ name, type, isList }) => type.endsWith('BYTE_ARRAY') || (type === 'STRUCT' && hasBytes(name, isList)),
  );
  const found: BinaryColumns = { roles: new Map(), hasPaths: false };
  const isExport = file.columns.some(({ name }) => name === STORED_MARK);
  for (const { name, type, isList } of binary) {
    if (isExport && (features.get(name)?._type === 'Image' || (type !== 'STRUCT' && !isList))) {
      found.roles.set(name, type === 'STRUCT' ? 'photos' : 'bytes');
      continue;
    }
    const group = await readRowGroups(file, [name], 0, false).next();
    const cells = group.done ? [] : group.value.columns[0];
    // Decimals and UUIDs are stored as bytes too.
    if (type !== 'STRUCT' && cells.flat().some((cell) => typeof cell === 'number' || typeof cell === 'string'))
      continue;
    const files = cells.flatMap(filesIn);
    const contents = files.flatMap(({ bytes }) => (bytes?.length ? asBuffer(bytes) : []));
    const described = features.get(name)?._type;
    const arePhotos =
      described === 'Image' ||
      ((described ?? 'Value') === 'Value' &&
        (PHOTO_COLUMN.test(name) ||
          isPhotoName(`.${name}`) ||
          contents.some(photoType) ||
          files.some(({ path = '' }) => isPhotoName(path))));
    found.hasPaths ||= arePhotos && files.some(({ bytes, path }) => !bytes && path);
    const isText = type !== 'STRUCT' && !described && contents.length > 0 && contents.every((bytes) => isUtf8(bytes));
    const areFiles = type === 'STRUCT' || isList || heavy.includes(name);
    found.roles.set(name, arePhotos ? 'photos' : isText ? 'text' : areFiles ? 'files' : 'bytes');
  }
  return found;
}

/** The table with every column in its rows. The cells of photos and files are as the decoder gives them. */
export function wholeTable(table: Table, file: ParquetFile, { roles }: BinaryColumns): Table {
  const { path } = file;
  const columns = file.columns.map(({ name }) => name);
  const readers = file.columns.map(({ name, type }) => cellReader(name, roles.get(name), /FLOAT|DOUBLE/.test(type)));
  async function* batches(): AsyncGenerator<RowBatch> {
    for await (const { firstRow: start, rowCount, columns: cells } of readRowGroups(file, columns, 0, false)) {
      yield* numberedBatches({ path, columns, start, end: start + rowCount }, (row) => {
        try {
          return readers.map((read, column) => read(cells[column][row - start] ?? null) as PyValue);
        } catch (error) {
          return toBoxwoodError(error).toData();
        }
      });
    }
  }
  return { ...table, batches };
}

function cellReader(field: string, role: BinaryRole | undefined, isFloat: boolean): (cell: unknown) => unknown {
  if (role && role !== 'text') return (cell) => cell;
  const settled = (value: FieldValue): PyValue => {
    if (Array.isArray(value)) return value.map(settled);
    if (value instanceof Map) return new Map(Array.from(value, ([name, item]) => [name, settled(item)]));
    if (!(value instanceof Uint8Array)) return isFloat && typeof value === 'number' ? pyFloat(value) : value;
    if (role === 'text')
      throw new BoxwoodError('bad-value', 'these bytes are no text, as those of earlier rows are', { field });
    return asBuffer(value).toString('base64');
  };
  return (cell) => settled(toPyValue(cell, true));
}
