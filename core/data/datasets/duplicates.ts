// The fields `duplicate_of` and `photo_group`. Each finder's links are stored, so that one never erases another's.
import { DisjointSets } from '../../base/disjoint-sets.ts';
import type { Dataset } from './dataset.ts';
import { claimField, findField } from './fields.ts';

/** `shared photos` links samples that belong on one side of a split, though they need not be duplicates. */
export type Finder = 'dataset scan' | 'retrieval duplicates' | 'shared photos';

/** From a sample's row to the row that its finder would keep. */
export type SampleLink = [row: number, kept: number];

export interface DuplicateCounts {
  /** The samples whose `duplicate_of` is set, by any finder. */
  duplicates: number;
  groups: number;
}

/** Where samples are equally good, the one that these would keep is kept, the first finder counting most. */
const DEMERITS: Partial<Record<Finder, number>> = { 'dataset scan': 2, 'retrieval duplicates': 1 };

/**
 * Replaces what `retrieval duplicates` found before, and sets the fields, in one transaction. Each group is a list of
 * rows with the one to keep first. Once there is a scan, a sample without a problem or with more pixels beats that one.
 */
export function recordDuplicates(
  dataset: Dataset,
  groups: Iterable<ArrayLike<number>>,
  warn: (message: string) => void,
): DuplicateCounts {
  function* links(): Generator<SampleLink> {
    for (const group of groups) for (let place = 1; place < group.length; place++) yield [group[place], group[0]];
  }
  return dataset.db
    .transaction(() => {
      replaceLinks(dataset, 'retrieval duplicates', links());
      return setDuplicateFields(dataset, 'retrieval duplicates', warn);
    })
    .immediate();
}

export function replaceLinks({ db }: Dataset, finder: Finder, links: Iterable<SampleLink>): void {
  db.prepare('DELETE FROM sample_links WHERE finder = ?').run(finder);
  const insert = db.prepare('INSERT OR IGNORE INTO sample_links VALUES (?, ?, ?)');
  for (const [row, kept] of links) if (row !== kept) insert.run(finder, row, kept);
}

/** Groups that share a sample become one. Call it in the transaction that replaced the links. */
export function setDuplicateFields(dataset: Dataset, origin: string, warn: (message: string) => void): DuplicateCounts {
  const { db, count } = dataset;
  const [copies, related] = [new DisjointSets(count), new DisjointSets(count)];
  const demerits = new Uint8Array(count);
  const links = db.prepare<[number, number], [Finder, number, number]>(
    'SELECT finder, sample, kept FROM sample_links WHERE sample BETWEEN 0 AND ? AND kept BETWEEN 0 AND ?',
  );
  for (const [finder, row, kept] of links.raw().iterate(count - 1, count - 1)) {
    related.join(row, kept);
    if (finder === 'shared photos') continue;
    copies.join(row, kept);
    demerits[row] |= DEMERITS[finder] ?? 0;
  }

  const merit = meritOf(dataset);
  const best = new Uint32Array(count).map((_, row) => row);
  const [hasCopies, hasRelatives] = [new Uint8Array(count), new Uint8Array(count)];
  for (let row = 0; row < count; row++) {
    if (related.find(row) !== row) hasRelatives[related.find(row)] = 1;
    const group = copies.find(row);
    if (group === row) continue;
    hasCopies[group] = 1;
    if ((merit(row) - merit(best[group]) || demerits[best[group]] - demerits[row]) > 0) best[group] = row;
  }

  for (const name of ['duplicate_of', 'photo_group']) claimField(db, { name, type: 'text', origin }, warn);
  const idAt = '(SELECT id FROM short_fields WHERE _row = ?)';
  const update = db.prepare(`UPDATE short_fields SET duplicate_of = ${idAt}, photo_group = ${idAt} WHERE _row = ?`);
  const counts = { duplicates: 0, groups: 0 };
  for (let row = 0; row < count; row++) {
    if (!hasRelatives[related.find(row)]) continue;
    const kept = best[copies.find(row)];
    update.run(kept === row ? null : kept, related.find(row), row);
    counts.duplicates += Number(kept !== row);
    counts.groups += hasCopies[row];
  }
  return counts;
}

/** Any sample without a problem is above all that have one. Then pixels count. */
function meritOf(dataset: Dataset): (row: number) => number {
  if (findField(dataset.fields, 'problem')?.origin !== 'dataset scan') return () => 0;
  const sql = 'SELECT (problem IS NULL) * 1e12 + coalesce(width * height, 0) FROM short_fields WHERE _row = ?';
  return (row) => dataset.value<number>(sql, row) ?? 0;
}
