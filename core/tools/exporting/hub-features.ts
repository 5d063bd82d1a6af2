// Column types in the two notations of Python's `datasets`: a card's YAML, and a Parquet file's JSON.
import type { Columns, ColumnType, ScalarType } from './column-types.ts';

export function dtypeOf(type: ScalarType): string {
  if (type === 'null' || type === 'timestamp' || type === 'other date') return 'string';
  return type === 'long' ? 'int64' : type;
}

export function cardFeatures(columns: Columns): object[] {
  return Array.from(columns, ([name, type]) => ({ name, ...cardFeature(type) }));
}

function cardFeature(type: ColumnType): Record<string, unknown> {
  if (typeof type === 'string') return { dtype: dtypeOf(type) };
  if ('struct' in type) return { struct: cardFeatures(type.struct) };
  if ('classes' in type) return { dtype: { class_label: { names: { ...type.classes } } } };
  const item = cardFeature(type.list);
  return { list: typeof item.dtype === 'string' ? item.dtype : (item.struct ?? item) };
}

export function parquetFeatures(columns: Columns): object {
  return Object.fromEntries(Array.from(columns, ([name, type]) => [name, parquetFeature(type)]));
}

function parquetFeature(type: ColumnType): object {
  if (type === 'image') return { _type: 'Image' };
  if (type === 'json') return { _type: 'Json' };
  if (typeof type === 'string') return { dtype: dtypeOf(type), _type: 'Value' };
  if ('struct' in type) return parquetFeatures(type.struct);
  // Every release reads a bare list as a list, which is not so of `List` or `Sequence`.
  return 'list' in type ? [parquetFeature(type.list)] : { names: type.classes, _type: 'ClassLabel' };
}
