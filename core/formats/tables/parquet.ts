// Parquet, one row group at a time. hyparquet decodes it, and is loaded only when such a file is opened.
import type { AsyncBuffer, FileMetaData, SchemaTree } from 'hyparquet';
import { at, BoxwoodError, toBoxwoodError } from '../../base/errors.ts';
import { isFile } from '../../base/files.ts';
import { formatBytes } from '../../base/wording.ts';
import { requireRange } from '../bytes/byte-source.ts';
import { fileAt, readFileRange, readHead } from '../bytes/file-source.ts';
import { toPyValue } from './cells.ts';
import { numberedBatches, sampleOf, type RowBatch, type Table, type TableHints } from './table.ts';

const MAGIC = 'PAR1';
/** What the wanted columns of one row group may hold once they are decompressed. */
const MAX_ROW_GROUP_BYTES = 4 * 2 ** 30;
/** Binary values of more than this, on average, are photos or the like, and no texts. */
const LONGEST_SAMPLED_BYTES = 512;

export interface ParquetColumn {
  name: string;
  /** Of the values, or of a list's elements: `FLOAT`, `DOUBLE`, `FLOAT16`, `INT64`, `STRING`, `BYTE_ARRAY`, `STRUCT`, … */
  type: string;
  isList: boolean;
}

export interface ParquetFile {
  path: string;
  rowCount: number;
  columns: ParquetColumn[];
  metadata: FileMetaData;
}

export interface RowGroup {
  firstRow: number;
  rowCount: number;
  /** The values of each wanted column. 64-bit integers are bigints, lists are arrays, and a missing value is nullish. */
  columns: unknown[][];
}

export function isParquet(path: string): boolean {
  return isFile(path) && readHead(path, MAGIC.length).toString('latin1') === MAGIC;
}

/** Reads only the footer. Nothing stays open. */
export async function openParquet(path: string): Promise<ParquetFile> {
  const { parquetMetadataAsync, parquetSchema } = await import('hyparquet');
  const tail = readFileRange(path, Math.max(0, slicesOf(path).byteLength - MAGIC.length), MAGIC.length);
  if (tail.toString('latin1') !== MAGIC) {
    throw new BoxwoodError('truncated', 'the Parquet file is truncated: its footer is missing', { path });
  }
  return decoding(path, async () => {
    const metadata = await parquetMetadataAsync(slicesOf(path));
    const columns = parquetSchema(metadata).children.map(describeColumn);
    return { path, rowCount: Number(metadata.num_rows), columns, metadata };
  });
}

export async function parquetTable(path: string, { keepsBytes }: TableHints): Promise<Table> {
  const file = await openParquet(path);
  const namesOf = (columns: ParquetColumn[]): string[] => columns.map(({ name }) => name);
  const light = file.columns.filter(({ type, isList }) => !(isList && /FLOAT|DOUBLE/.test(type)));
  const flat = namesOf(light.filter(({ type }) => !/STRUCT|BYTE_ARRAY/.test(type)));
  const heavy = heavyColumns(file);
  const batches = (columns: string[]): AsyncGenerator<RowBatch> => parquetBatches(file, columns, keepsBytes);
  return {
    container: 'Parquet',
    columns: namesOf(file.columns),
    hasHeader: true,
    sample: await sampleOf(batches(namesOf(light).filter((name) => flat.includes(name) || !heavy.includes(name)))),
    rowCount: file.rowCount,
    batches: (_context, reading) => batches(reading?.wanted ?? flat),
  };
}

/** Those with long values, going by the first row group. */
export function heavyColumns({ metadata }: ParquetFile): string[] {
  return (metadata.row_groups.at(0)?.columns ?? []).flatMap(({ meta_data: leaf }) =>
    leaf && Number(leaf.total_uncompressed_size) > LONGEST_SAMPLED_BYTES * Number(leaf.num_values)
      ? leaf.path_in_schema[0]
      : [],
  );
}

export async function* parquetBatches(
  file: ParquetFile,
  columns: string[],
  keepsBytes = false,
): AsyncGenerator<RowBatch> {
  const { path } = file;
  for await (const { firstRow: start, rowCount, columns: values } of readRowGroups(file, columns, 0, false)) {
    yield* numberedBatches({ path, columns, start, end: start + rowCount }, (row) =>
      at({ path }, () => values.map((column) => toPyValue(column[row - start], keepsBytes))),
    );
  }
}

/** Reads up to `mostRows` of each group that ends after `fromRow`. `utf8` makes text of binary values too. */
export async function* readRowGroups(
  file: ParquetFile,
  names: string[],
  fromRow = 0,
  utf8 = true,
  mostRows = Infinity,
): AsyncGenerator<RowGroup> {
  const { path, metadata } = file;
  const [{ parquetRead }, { compressors }] = await Promise.all([import('hyparquet'), import('hyparquet-compressors')]);
  let firstRow = 0;
  for (const group of metadata.row_groups) {
    const rowCount = Number(group.num_rows);
    if (rowCount > 0 && firstRow + rowCount > fromRow) {
      const bytes = group.columns
        .filter(({ meta_data }) => names.includes(meta_data?.path_in_schema[0] ?? ''))
        .reduce((sum, { meta_data }) => sum + Number(meta_data?.total_uncompressed_size), 0);
      if (bytes > MAX_ROW_GROUP_BYTES) {
        const reason = `a row group holds ${formatBytes(bytes)}, and the limit is ${formatBytes(MAX_ROW_GROUP_BYTES)}`;
        throw new BoxwoodError('limit-exceeded', reason, { path }, { hint: 'Save it with a smaller row_group_size.' });
      }
      const range = { rowStart: firstRow, rowEnd: firstRow + Math.min(rowCount, mostRows) };
      let rows: unknown[][] = [];
      const onComplete = (read: unknown[][]): void => void (rows = read);
      await decoding(path, () =>
        parquetRead({ file: slicesOf(path), metadata, compressors, columns: names, utf8, ...range, onComplete }),
      );
      yield {
        firstRow,
        rowCount: Math.min(rowCount, mostRows),
        columns: names.map((_, column) => rows.map((row) => row[column])),
      };
    }
    firstRow += rowCount;
  }
}

function describeColumn(column: SchemaTree): ParquetColumn {
  const isList = column.element.converted_type === 'LIST' || column.element.repetition_type === 'REPEATED';
  let leaf = column;
  for (let level = 0; isList && level < 2 && leaf.children.length === 1; level++) [leaf] = leaf.children;
  const { type = 'STRUCT', logical_type, converted_type } = leaf.element;
  const isText = converted_type === 'UTF8' || logical_type?.type === 'STRING';
  return {
    name: column.element.name,
    type: isText ? 'STRING' : logical_type?.type === 'FLOAT16' ? 'FLOAT16' : type,
    isList,
  };
}

function slicesOf(path: string): AsyncBuffer {
  const byteLength = fileAt(path).size;
  return {
    byteLength,
    slice(start: number, end = byteLength): ArrayBuffer {
      requireRange(byteLength, start, end - start);
      return readFileRange(path, start, end - start).buffer;
    },
  };
}

async function decoding<T>(path: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (cause) {
    const error = toBoxwoodError(cause, { path });
    if (error.code !== 'internal') throw error;
    if (!/unsupported|not supported/.test(error.reason)) {
      throw new BoxwoodError('corrupt', 'the Parquet file is damaged', { path }, { cause });
    }
    const reason = 'the Parquet file is damaged, or has a type or an encoding that Boxwood cannot decode';
    throw new BoxwoodError('unsupported-format', reason, { path }, { cause });
  }
}
