// Parquet's row groups are read directly, since a `Table` would convert every number.
import { BoxwoodError } from '../../../base/errors.ts';
import { openParquet, readRowGroups, type ParquetFile } from '../../../formats/tables/parquet.ts';
import { sourceOfFields, type Field, type FieldRow } from './fields.ts';
import type { Row, RowType } from './rows.ts';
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
      const dtype = isList ? ROW_TYPES[type] : undefined;
      const list = dtype && { dtype, isLikely: !type.startsWith('INT'), dim: () => firstLength(file, name) };
      return { name, isPlain: plain.includes(name), list };
    });
    return sourceOfFields({ ...origin, fields, count: file.rowCount, rows: (wanted) => rowsOf(file, wanted) }, options);
  },
};

export function plainColumns({ columns }: ParquetFile): string[] {
  return columns.filter(({ isList, type }) => !isList && !/STRUCT|BYTE_ARRAY/.test(type)).map(({ name }) => name);
}

async function* rowsOf(file: ParquetFile, names: string[]): AsyncGenerator<Row<FieldRow>[]> {
  for await (const { firstRow, rowCount, columns } of readRowGroups(file, names)) {
    yield Array.from({ length: rowCount }, (_, row) => ({
      place: { row: firstRow + row },
      read: () => ({ values: new Map(names.map((name, column) => [name, columns[column][row]])) }),
    }));
  }
}

async function firstLength(file: ParquetFile, name: string): Promise<number> {
  for await (const { columns } of readRowGroups(file, [name])) {
    const first = columns[0].find((value) => Array.isArray(value) && value.length > 0) as unknown[] | undefined;
    if (first) return first.length;
  }
  throw new BoxwoodError('empty-input', 'it holds no vectors', { field: name });
}
