// A Parquet file with the metadata by which `datasets` knows photos and labels.
import type { SchemaElement as ReadElement } from 'hyparquet';
import { at } from '../../base/errors.ts';
import { VERSION } from '../../base/version.ts';
import type { FieldValue } from '../../data/datasets/sample.ts';
import { WholeFloat, type PyDict, type PyValue } from '../../formats/json/python-json.ts';
import { holdsType, structOf, type Columns, type ColumnType } from './column-types.ts';
import type { ShardWriter } from './format.ts';
import { dtypeOf, parquetFeatures } from './hub-features.ts';

/** The writer's own copy of hyparquet knows fewer logical types. */
type SchemaElement = Omit<ReadElement, 'logical_type'>;

/** The cells of each column. */
export type RowGroupCells = unknown[][];

const IMAGE = structOf({ bytes: 'binary', path: 'string' });
const TEXT = { type: 'BYTE_ARRAY', converted_type: 'UTF8' } as const;
const LEAVES: Record<string, Partial<SchemaElement>> = {
  bool: { type: 'BOOLEAN' },
  int64: { type: 'INT64' },
  float64: { type: 'DOUBLE' },
  binary: { type: 'BYTE_ARRAY' },
  string: TEXT,
  json: TEXT,
};

/** Each batch becomes a row group. */
export async function parquetFile(path: string, columns: Columns): Promise<ShardWriter<RowGroupCells>> {
  const { fileWriter, ParquetWriter } = await import('hyparquet-writer');
  const schema = [{ name: 'schema', num_children: columns.size }, ...elementsOfAll(columns)];
  const kvMetadata = [{ key: 'huggingface', value: JSON.stringify({ info: { features: parquetFeatures(columns) } }) }];
  const writer = at(
    { path },
    () => new ParquetWriter({ writer: fileWriter(path), schema, kvMetadata, createdBy: `boxwood ${VERSION}` }),
  );
  return {
    add({ payload }) {
      const columnData = Array.from(columns, ([name, type], index) => ({
        name,
        data: payload[index],
        // Photos are compressed already, and have no order.
        ...(holdsType(type, 'image') && ({ codec: 'UNCOMPRESSED', encoding: 'PLAIN', statistics: false } as const)),
      }));
      return at({ path }, () => writer.write({ columnData, rowGroupSize: payload[0].length }));
    },
    finish: async () => at({ path }, () => writer.finish()),
  };
}

export function cellsOf(records: readonly ReadonlyMap<string, FieldValue>[], columns: Columns): RowGroupCells {
  return Array.from(columns, ([name, type]) => records.map((record) => cellOf(record.get(name) ?? null, type)));
}

function cellOf(value: FieldValue, type: ColumnType): unknown {
  if (value === null) return null;
  if (typeof type === 'string' || 'classes' in type) {
    if (value instanceof WholeFloat) return value.value;
    return typeof value === 'number' && type !== 'float64' ? BigInt(value) : value;
  }
  if ('list' in type) return (value as PyValue[]).map((item) => cellOf(item, type.list));
  const members = value as PyDict;
  return Object.fromEntries(
    Array.from(type.struct, ([name, inner]) => [name, cellOf(members.get(name) ?? null, inner)]),
  );
}

function elementsOfAll(columns: Columns): SchemaElement[] {
  return [...columns].flatMap(([name, type]) => elementsOf(name, type));
}

function elementsOf(name: string, type: ColumnType): SchemaElement[] {
  const optional = { name, repetition_type: 'OPTIONAL' } as const;
  if (type === 'image') return elementsOf(name, IMAGE);
  if (typeof type === 'string') return [{ ...optional, ...LEAVES[dtypeOf(type)] }];
  if ('classes' in type) return elementsOf(name, 'int64');
  if ('struct' in type) return [{ ...optional, num_children: type.struct.size }, ...elementsOfAll(type.struct)];
  return [
    { ...optional, converted_type: 'LIST', num_children: 1 },
    { name: 'list', repetition_type: 'REPEATED', num_children: 1 },
    ...elementsOf('element', type.list),
  ];
}
