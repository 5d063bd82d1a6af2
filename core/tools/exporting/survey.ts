// What the chosen samples hold. It is known before the first is written, so that every shard has the same columns.
import { checkpoint, type Context } from '../../base/context.ts';
import type { Dataset } from '../../data/datasets/dataset.ts';
import { findField } from '../../data/datasets/fields.ts';
import { quoteName } from '../../data/datasets/schema.ts';

const ROWS_AT_ONCE = 1 << 14;

/** Each is an aggregate over one table. A `most` is the highest value, and the others are counts. */
const FACTS = {
  short_fields: { mostPhotos: 'max(photo_count)' },
  texts: {
    captions: 'sum(role IS NULL)',
    laterCaptions: 'sum(role IS NULL AND position > 0)',
    turns: 'count(role)',
    textIds: 'count(id)',
    textFields: 'count(fields)',
  },
  boxes: { boxes: 'count(*)', boxFields: 'count(fields)' },
  tags: { tags: 'count(*)' },
  extras: { extras: 'count(*)' },
};

type Fact = { [Table in keyof typeof FACTS]: keyof (typeof FACTS)[Table] }[keyof typeof FACTS];

export interface Survey extends Record<Fact, number> {
  /** By row: the bytes of its photos, extras and texts. */
  sizes: Float64Array;
}

const CHOSEN = 'IN (SELECT value FROM json_each(?))';

export async function surveySamples(dataset: Dataset, rows: Uint32Array, context: Context): Promise<Survey> {
  const facts: Record<string, number> = {};
  const sizes = new Float64Array(dataset.count);
  let done = 0;
  for (const wanted of rowLists(rows)) {
    context.progress({ stage: 'Surveying', done, total: rows.length, unit: 'samples' });
    await checkpoint(context);
    for (const [table, aggregates] of Object.entries(FACTS)) {
      const sql = `SELECT ${Object.values(aggregates).join()} FROM ${table} WHERE ${table === 'short_fields' ? '_row' : 'sample'} ${CHOSEN}`;
      const [values] = dataset.rows<(number | null)[]>(sql, wanted);
      for (const [index, name] of Object.keys(aggregates).entries()) {
        const [before, value] = [facts[name] ?? 0, values[index] ?? 0];
        facts[name] = name.startsWith('most') ? Math.max(before, value) : before + value;
      }
    }
    for (const [table, size] of Object.entries({ photos: 'size', extras: 'size', texts: 'length(text)' })) {
      const sql = `SELECT sample, total(${size}) FROM ${table} WHERE sample ${CHOSEN} GROUP BY sample`;
      for (const [row, bytes] of dataset.rows<[number, number]>(sql, wanted)) sizes[row] += bytes;
    }
    done += ROWS_AT_ONCE;
  }
  return { ...(facts as Record<Fact, number>), sizes };
}

/** How many of `rows` meet a condition on one field, which is given its column. 0 if there is no such field. */
export function countWhere(
  dataset: Dataset,
  rows: Uint32Array,
  name: string,
  condition: (column: string) => string,
): number {
  const field = findField(dataset.fields, name);
  if (!field) return 0;
  const sql = `SELECT count(*) FROM ${field.storedIn} WHERE (${condition(quoteName(field.name))}) AND _row ${CHOSEN}`;
  return rowLists(rows).reduce((count, wanted) => count + (dataset.value<number>(sql, wanted) ?? 0), 0);
}

function* rowLists(rows: Uint32Array): Generator<string> {
  for (let start = 0; start < rows.length; start += ROWS_AT_ONCE) {
    yield `[${rows.subarray(start, start + ROWS_AT_ONCE).join()}]`;
  }
}
