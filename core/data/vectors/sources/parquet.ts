// Parquet's schema tells the types, which other tables show only by their first rows.
import { BoxwoodError } from '../../../base/errors.ts';
import { openParquet, parquetBatches, readRowGroups, type ParquetFile } from '../../../formats/tables/parquet.ts';
import { SAMPLE_ROWS } from '../../../formats/tables/table.ts';
import { rowsOfBatches, sourceOfFields, type Field, type FieldTable } from './fields.ts';
import type { RowType } from './rows.ts';
import { emptySource, type SourceOptions, type VectorFormat, type VectorSource } from './source.ts';

const ROW_TYPES: Record<string, RowType | undefined> = {
  FLOAT16: 'float16',
  FLOAT: 'float32',
  DOUBLE: 'float64',
  INT32: 'float64',
  INT64: 'float64',
};

export const parquetFormat: VectorFormat = {
  matches: (_: string, head: Buffer): boolean => head.toString('latin1', 0, 4) === 'PAR1',
  fileName: /\.parquet$/i,

  async open(path: string, options: SourceOptions): Promise<VectorSource> {
    const file = await openParquet(path);
    const origin = { path, format: 'parquet' };
    if (file.rowCount === 0) return emptySource(origin);
    const plain = plainColumns(file);
    const fields = file.columns.map(({ name, type, isList }): Field => {
      const dtype = ROW_TYPES[type];
      if (!isList) return { name, isPlain: plain.includes(name), dtype };
      const list = dtype && { dtype, isLikely: !type.startsWith('INT'), dim: () => firstLength(file, name) };
      return { name, isPlain: false, list };
    });
    const rows: FieldTable['rows'] = (wanted) => rowsOfBatches(parquetBatches(file, wanted));
    return sourceOfFields({ ...origin, fields, count: file.rowCount, rows }, options);
  },
};

export function plainColumns({ columns }: ParquetFile): string[] {
  return columns.filter(({ isList, type }) => !isList && !/STRUCT|BYTE_ARRAY/.test(type)).map(({ name }) => name);
}

/** The first rows mostly tell, which spares decoding a whole row group. */
async function firstLength(file: ParquetFile, name: string, mostRows = SAMPLE_ROWS): Promise<number> {
  for await (const { columns } of readRowGroups(file, [name], 0, false, mostRows)) {
    const first = columns[0].find((value) => Array.isArray(value) && value.length > 0) as unknown[] | undefined;
    if (first) return first.length;
  }
  if (mostRows < file.rowCount) return firstLength(file, name, Infinity);
  throw new BoxwoodError('empty-input', 'it holds no vectors', { field: name });
}
