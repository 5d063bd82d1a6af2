import { BoxwoodError } from '../../../base/errors.ts';
import { someOf } from '../../../base/wording.ts';
import { openParquet, readRowGroups, type ParquetColumn, type ParquetFile } from '../../../formats/tables/parquet.ts';
import { idText } from '../ids-file.ts';
import { ID_NAMES, VECTOR_NAMES } from './named-arrays.ts';
import { RowBlocks, type RowType } from './rows.ts';
import type { AnnotatedBlock, Metadata, Reading, SourceOptions, VectorFormat, VectorSource } from './source.ts';

const ROW_TYPES: Record<string, RowType | undefined> = {
  FLOAT16: 'float16',
  FLOAT: 'float32',
  DOUBLE: 'float64',
  INT32: 'float64',
  INT64: 'float64',
};

/** A column of lists of numbers. The columns of plain values are metadata. */
export const parquetFormat: VectorFormat = {
  matches: (_: string, head: Buffer): boolean => head.toString('latin1', 0, 4) === 'PAR1',
  fileName: /\.parquet$/i,
  open,
};

export function plainColumns({ columns }: ParquetFile): string[] {
  return columns.filter(({ isList, type }) => !isList && !/STRUCT|BYTE_ARRAY/.test(type)).map(({ name }) => name);
}

export function metadataAt(names: string[], columns: unknown[][], row: number): Metadata {
  const plain = (value: unknown): unknown =>
    typeof value === 'bigint' ? (Number.isSafeInteger(Number(value)) ? Number(value) : String(value)) : (value ?? null);
  return Object.fromEntries(names.map((name, column) => [name, plain(columns[column][row])]));
}

export function idColumnOf(file: ParquetFile, asked: string | undefined, usual: string[]): string | undefined {
  const names = plainColumns(file);
  if (asked === undefined) return usual.find((name) => names.includes(name));
  if (asked === 'none' || names.includes(asked)) return asked === 'none' ? undefined : asked;
  if (asked === 'first' || asked === 'last') return names.at(asked === 'first' ? 0 : -1);
  throw new BoxwoodError('missing-field', `it has no column "${asked}" of ids, only ${someOf(names, 8)}`, {
    path: file.path,
  });
}

function vectorColumn({ columns }: ParquetFile, asked: string | undefined): ParquetColumn {
  const lists = columns.filter(({ isList, type }) => isList && ROW_TYPES[type]);
  const floats = lists.filter(({ type }) => !type.startsWith('INT'));
  const named = (asked ? [asked] : VECTOR_NAMES)
    .map((name) => lists.find((column) => column.name === name))
    .find(Boolean);
  const chosen = named ?? (floats.length === 1 && !asked ? floats[0] : undefined);
  if (chosen) return chosen;
  const names = (of: ParquetColumn[]): string =>
    someOf(
      of.map(({ name }) => name),
      8,
    );
  if (lists.length === 0)
    throw new BoxwoodError('unknown-format', `no column holds lists of numbers: ${names(columns)}`);
  const reason = `${asked ? `"${asked}" is not among` : 'the vectors could be any of'} its lists of numbers: ${names(lists)}`;
  throw new BoxwoodError(asked ? 'missing-field' : 'ambiguous', reason, {}, { hint: 'Name one with --column.' });
}

async function firstLength(file: ParquetFile, name: string): Promise<number> {
  for await (const { columns } of readRowGroups(file, [name])) {
    const first = columns[0].find((value) => Array.isArray(value) && value.length > 0) as unknown[] | undefined;
    if (first) return first.length;
  }
  throw new BoxwoodError('empty-input', 'it holds no vectors', { field: name });
}

async function open(path: string, options: SourceOptions): Promise<VectorSource> {
  const file = await openParquet(path);
  const { name, type } = vectorColumn(file, options.column);
  const idName = idColumnOf(file, options.idColumn, ID_NAMES);
  const [dim, dtype, hasIds] = [await firstLength(file, name), ROW_TYPES[type] as RowType, idName !== undefined];

  async function* blocks({ bad, withMetadata }: Reading): AsyncGenerator<AnnotatedBlock> {
    const others = withMetadata ? plainColumns(file).filter((other) => other !== idName) : [];
    const collected = new RowBlocks(dtype, dim);
    for await (const { firstRow, rowCount, columns } of readRowGroups(file, [
      ...others,
      name,
      ...(idName === undefined ? [] : [idName]),
    ])) {
      const [vectors, ids] = columns.slice(others.length);
      for (let row = 0; row < rowCount; row++) {
        let key: string | undefined;
        try {
          if (hasIds) key = idText(ids[row], firstRow + row);
          collected.add(vectors[row], key, others.length > 0 ? metadataAt(others, columns, row) : undefined);
        } catch (error) {
          bad.report(error, { path, key, row: firstRow + row });
          collected.addGap(hasIds);
        }
        if (collected.isFull) yield* collected.take();
      }
    }
    yield* collected.take();
  }

  const plain = plainColumns(file);
  const unread = file.columns.map((column) => column.name).filter((other) => other !== name && !plain.includes(other));
  const hasMetadata = plain.some((other) => other !== idName);
  return { path, format: 'parquet', dim, dtype, count: file.rowCount, hasIds, hasMetadata, unread, blocks };
}
