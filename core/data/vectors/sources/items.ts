// The items of a list or a dict, one for each row: vectors, DPR's `(id, vector)` tuples, or dicts of fields.
import { BoxwoodError } from '../../../base/errors.ts';
import { textOf } from '../../../formats/bags/bag.ts';
import { SAMPLE_ROWS } from '../../../formats/tables/table.ts';
import { entriesOf, isDict, type Items } from './by-id.ts';
import { fieldsOf, sourceOfFields } from './fields.ts';
import { blocksOfRows, shapeOfVector, usualVector, type Row } from './rows.ts';
import { emptySource, type Origin, type SourceOptions, type VectorSource } from './source.ts';

export async function sourceOfItems(
  origin: Origin,
  groups: () => Iterable<Items>,
  options: SourceOptions,
): Promise<VectorSource> {
  function* rowsOf<T>(read: (value: unknown) => T): Generator<Row<T>[]> {
    let row = 0;
    for (const { keys, values } of groups()) {
      yield values.map((value, index) => ({ place: { row: row++ }, key: keys?.[index], read: () => read(value) }));
    }
  }

  const [{ keys, values } = { values: [] }]: Iterable<Items> = groups();
  const sample = values.slice(0, SAMPLE_ROWS);
  if (sample.length === 0) return emptySource(origin);
  if (sample.some(isDict)) {
    const fields = fieldsOf(sample.filter(isDict).map(fieldRow));
    return sourceOfFields({ ...origin, fields, hasKeys: Boolean(keys), rows: () => rowsOf(fieldRow) }, options);
  }
  const split = sample.map((value, index) => splitItem(value, keys?.[index]));
  const usual = usualVector(split.map(({ vector }) => vector));
  const first = split.find(({ vector }) => vector === usual);
  const shape = shapeOfVector(usual);
  if (!shape) throw new BoxwoodError('unknown-format', 'its items are not vectors');
  const { dim, dtype } = shape;
  const source = { ...origin, dim, dtype, hasIds: first?.id !== undefined && options.idColumn !== 'none' };
  return {
    ...source,
    blocks: ({ bad }) =>
      blocksOfRows(
        source,
        rowsOf((item) => item),
        splitItem,
        bad,
      ),
  };
}

function fieldRow(item: unknown): Map<string, unknown> {
  if (!isDict(item)) throw new BoxwoodError('bad-value', 'it is no dict, as the other rows are');
  return new Map(entriesOf(item).map(([name, value]) => [textOf(name), value]));
}

/** A tuple starts with the id and ends with the vector. */
function splitItem(value: unknown, key: unknown): { id?: unknown; vector: unknown } {
  if (key !== undefined || !Array.isArray(value)) return { id: key, vector: value };
  const vector = value.findLast((item, place) => place > 0 && shapeOfVector(item));
  return vector ? { id: value[0], vector } : { vector: value };
}
