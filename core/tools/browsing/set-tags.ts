// The tags of a dataset's samples, as seen from a set of them or from the records of an attachment.
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import type { Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { rowsBehind, finderFor } from '../../data/datasets/attached-ids.ts';
import { withDataset, type Dataset } from '../../data/datasets/dataset.ts';
import type { Target } from '../../data/datasets/id-ways.ts';
import { knownKeying } from '../../data/datasets/keying.ts';
import { changeTags } from '../../data/datasets/tags.ts';
import { annotate, browse } from './browsed-dataset.ts';
import { rowsOfSet, type SampleSet } from './sample-sets.ts';

export interface SetTags {
  count: number;
  /** Each tag that any sample has, and how many of the set have it. */
  tags: [tag: string, count: number][];
}

export interface RecordTag {
  tag: string;
  /** Several samples share the record's photo, and only some of them have the tag. */
  partly?: boolean;
}

export function tagsOfSet(path: string, set: SampleSet, context: Context): SetTags {
  return browse(path, (browsed) => {
    const { dataset } = browsed;
    const used = [...dataset.tags].filter(([, count]) => count > 0);
    const isInSet = browsed.mask(set, context);
    if (!isInSet) return { count: dataset.count, tags: used };
    const members = dataset.db.prepare<[string], number>('SELECT sample FROM tags WHERE tag = ?').pluck();
    const tags = used.map(([tag]): [string, number] => [tag, members.all(tag).filter((row) => isInSet[row]).length]);
    return { count: isInSet.reduce((count, isIn) => count + isIn, 0), tags };
  });
}

export interface TagChange {
  count: number;
  /** The samples that changed, which is what an undo needs. Packed, since there may be millions. */
  packed: string;
}

/** With `packed`, it acts on the samples of an earlier change. */
export function tagSet(
  { path, tag, tagged, packed, ...set }: SampleSet & { path: string; tag: string; tagged: boolean; packed?: string },
  context: Context,
): Promise<TagChange> {
  return annotate(path, (dataset) => {
    const before = new Set(dataset.rows<[number]>('SELECT sample FROM tags WHERE tag = ?', tag).flat());
    const chosen = packed === undefined ? rowsOfSet(dataset, set, context) : unpackRows(dataset, packed);
    const rows = chosen.filter((row) => before.has(row) !== tagged);
    changeTags(dataset, rows, tagged ? [tag] : [], tagged ? [] : [tag]);
    return { count: rows.length, packed: packRows(dataset, rows) };
  });
}

function packRows({ count }: Dataset, rows: Uint32Array): string {
  const mask = new Uint8Array(count);
  for (const row of rows) mask[row] = 1;
  return deflateRawSync(mask).toString('base64');
}

function unpackRows({ count, folder }: Dataset, packed: string): Uint32Array {
  const mask = inflateRawSync(Buffer.from(packed, 'base64'));
  if (mask.length !== count) throw new BoxwoodError('changed-source', 'it has other samples now', { path: folder });
  return new Uint32Array(count).map((_, row) => row).filter((row) => mask[row]);
}

/** For each id. Without `of` they are the samples' own. */
export function tagsOfRecords(path: string, of: string | undefined, ids: string[]): Promise<RecordTag[][]> {
  return withDataset(path, 'read', (dataset) => {
    const behind =
      of === undefined ? ids.map((id) => [dataset.rowOf(id) ?? []].flat()) : [...rowsBehind(dataset, of, ids)];
    const sql = 'SELECT tag, count(*) FROM json_each(?) CROSS JOIN tags ON sample = value GROUP BY tag';
    return behind.map((rows) => {
      const distinct = [...new Set(rows)];
      return dataset
        .rows<[string, number]>(sql, JSON.stringify(distinct))
        .map(([tag, count]) => (count < distinct.length ? { tag, partly: true } : { tag }));
    });
  });
}

/**
 * Gives the tag of some records of an attachment to the samples that they make up wholly: all texts, or all photos.
 * Returns the ids whose tag the dataset now holds. One caption of five, or a region, says nothing of its sample.
 */
export function carryTag(request: { path: string; of: string; tag: string; ids: string[] }): Promise<string[]> {
  const { path, of, tag } = request;
  return withDataset(path, 'write', (dataset) => {
    const find = finderFor(dataset, of);
    if (typeof find !== 'function') return [];
    const ids = withoutRegions(dataset, of, request.ids);
    const found = find(ids).map((targets) => (targets === 'ambiguous' ? [] : targets));
    const bySample = Map.groupBy(found.flat(), ({ row }) => row);
    const whole = new Set([...bySample].flatMap(([row, targets]) => (isWhole(dataset, row, targets) ? row : [])));
    if (whole.size > 0) changeTags(dataset, whole, [tag], []);
    return ids.filter((_, place) => found[place].length > 0 && found[place].every(({ row }) => whole.has(row)));
  });
}

function withoutRegions(dataset: Dataset, of: string, ids: string[]): string[] {
  const { idsAre, attachment } = knownKeying(dataset, of) ?? {};
  const sql = 'SELECT 1 FROM image_keys WHERE attachment = ? AND key = ?';
  return idsAre === 'imageKey' ? ids.filter((id) => dataset.value(sql, attachment?.number, id)) : ids;
}

function isWhole(dataset: Dataset, row: number, targets: Target[]): boolean {
  const { part } = targets[0];
  if (!part) return true;
  const sql = `SELECT ${part.modality === 'text' ? 'text_count' : 'photo_count'} FROM short_fields WHERE _row = ?`;
  return new Set(targets.map((target) => target.part?.position)).size === dataset.value(sql, row);
}
