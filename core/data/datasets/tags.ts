// Tags, which live in the dataset and travel with it.
import { lastCheckpoint, type Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { someOf } from '../../base/wording.ts';
import { withDataset, type Dataset } from './dataset.ts';
import { chosenRows, type SampleChoice } from './selection.ts';

export interface TagRequest extends SampleChoice {
  dataset: string;
  add?: string[];
  remove?: string[];
}

export interface Tagged {
  path: string;
  /** The samples that the filter chose. */
  count: number;
  /** How many of those changed, for each tag. */
  added: Record<string, number>;
  removed: Record<string, number>;
}

export function checkTagChange({ add = [], remove = [] }: Pick<TagRequest, 'add' | 'remove'>): void {
  if (add.length + remove.length === 0) throw new BoxwoodError('usage', 'Give --add TAG or --remove TAG');
  const both = add.find((tag) => remove.includes(tag));
  if (both) throw new BoxwoodError('usage', `The tag "${both}" cannot be both added and removed`);
}

export function tagSamples(request: TagRequest, context: Context): Promise<Tagged> {
  checkTagChange(request);
  const { add = [], remove = [] } = request;
  return withDataset(request.dataset, 'write', async (dataset) => {
    requireTags(dataset, remove);
    const rows = chosenRows(dataset, request);
    if (rows.length === 0) context.warn('The filter keeps no sample.');
    await lastCheckpoint(context);
    return { path: dataset.folder, count: rows.length, ...changeTags(dataset, rows, add, remove) };
  });
}

/** All changes or none. */
export function changeTags(
  { db }: Dataset,
  rows: Iterable<number>,
  add: readonly string[],
  remove: readonly string[],
): Pick<Tagged, 'added' | 'removed'> {
  const chosen = `[${Array.from(rows).join()}]`;
  const each = (tags: readonly string[], sql: string): Record<string, number> =>
    Object.fromEntries([...new Set(tags)].map((tag) => [tag, db.prepare(sql).run(tag, chosen).changes]));
  return db
    .transaction(() => {
      for (const tag of add) db.prepare('INSERT OR IGNORE INTO tag_names VALUES (?)').run(tag);
      return {
        added: each(add, 'INSERT OR IGNORE INTO tags SELECT ?, value FROM json_each(?)'),
        removed: each(remove, 'DELETE FROM tags WHERE tag = ? AND sample IN (SELECT value FROM json_each(?))'),
      };
    })
    .immediate();
}

function requireTags(dataset: Dataset, tags: readonly string[]): void {
  const known = [...dataset.tags.keys()];
  const unknown = tags.find((tag) => !known.includes(tag));
  if (unknown === undefined) return;
  const reason = `the dataset has no tag "${unknown}"; it has ${someOf(known, 100) || 'none'}`;
  throw new BoxwoodError('usage', reason, { path: dataset.folder });
}
