// Some samples of a dataset, as the window names them: by a filter, by their ids, or by records of an attachment.
import type { Context } from '../../base/context.ts';
import { rowsBehind } from '../../data/datasets/attached-ids.ts';
import { withDataset, type Dataset } from '../../data/datasets/dataset.ts';
import { chosenRows } from '../../data/datasets/selection.ts';

/** Those that fit all that is given. */
export interface SampleSet {
  where?: string;
  ids?: string[];
  /** The DB, store, index or map whose ids those are. Without it they are the samples' own. */
  of?: string;
}

/** In the dataset's order. */
export function rowsOfSet(dataset: Dataset, { where, ids, of }: SampleSet, context: Context): Uint32Array {
  if (!ids) return chosenRows(dataset, { where });
  const sql = 'SELECT _row FROM json_each(?) AS listed CROSS JOIN short_fields ON short_fields.id = listed.value';
  const rows =
    of === undefined ? dataset.rows<[number]>(sql, JSON.stringify(ids)) : [...rowsBehind(dataset, of, ids, context)];
  const named = new Set(rows.flat());
  if (where === undefined) return Uint32Array.from(named).sort();
  return chosenRows(dataset, { where }).filter((row) => named.has(row));
}

export function idsOfRows(dataset: Dataset, rows: Iterable<number>): string[] {
  const sql = 'SELECT short_fields.id FROM json_each(?) AS listed CROSS JOIN short_fields ON _row = listed.value';
  return dataset.rows<[string]>(sql, `[${Array.from(rows).join()}]`).flat();
}

export function sampleIds(path: string, set: SampleSet, context: Context): Promise<string[]> {
  return withDataset(path, 'read', (dataset) => idsOfRows(dataset, rowsOfSet(dataset, set, context)));
}
