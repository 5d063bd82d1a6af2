// The fields `duplicate_of` and `photo_group`. Each finder's links are stored, so that one never erases another's.
import { CopyGroups, HAND_CHOICES, meritOf, type Finder, type HandChoice } from './copy-groups.ts';
import type { Dataset } from './dataset.ts';
import { claimField } from './fields.ts';

/** From a sample's row to the row that its finder would keep. */
export type SampleLink = [row: number, kept: number];

export interface DuplicateCounts {
  /** The samples whose `duplicate_of` is set, by any finder. */
  duplicates: number;
  groups: number;
}

const ID_AT = '(SELECT id FROM short_fields WHERE _row = ?)';

/**
 * Replaces what `retrieval duplicates` found before, and sets the fields, in one transaction. Each group is a list of
 * rows with the one to keep first. Once there is a scan, a sample without a problem or with more pixels beats that one.
 * The samples of a chain need not be duplicates, but share a `photo_group`.
 */
export function recordDuplicates(
  dataset: Dataset,
  groups: Iterable<ArrayLike<number>>,
  warn: (message: string) => void,
  chains: Iterable<ArrayLike<number>> = [],
): DuplicateCounts {
  function* links(lists: typeof groups): Generator<SampleLink> {
    for (const group of lists) for (let place = 1; place < group.length; place++) yield [group[place], group[0]];
  }
  return dataset.db
    .transaction(() => {
      replaceLinks(dataset, 'retrieval duplicates', links(groups));
      replaceLinks(dataset, 'chain of duplicates', links(chains));
      return setDuplicateFields(dataset, 'retrieval duplicates', warn);
    })
    .immediate();
}

export function replaceLinks({ db }: Dataset, finder: Finder, links: Iterable<SampleLink>): void {
  db.prepare('DELETE FROM sample_links WHERE finder = ?').run(finder);
  const insert = db.prepare('INSERT OR IGNORE INTO sample_links VALUES (?, ?, ?)');
  for (const [row, kept] of links) if (row !== kept) insert.run(finder, row, kept);
}

/** Call it in the transaction that replaced the links. */
export function setDuplicateFields(dataset: Dataset, origin: string, warn: (message: string) => void): DuplicateCounts {
  const { db, count } = dataset;
  const copies = new CopyGroups(dataset);
  const { related } = copies;
  const hasRelatives = new Uint8Array(count);
  for (let row = 0; row < count; row++) if (related.find(row) !== row) hasRelatives[related.find(row)] = 1;

  for (const name of ['duplicate_of', 'photo_group']) claimField(db, { name, type: 'text', origin }, warn);
  const update = db.prepare(`UPDATE short_fields SET photo_group = ${ID_AT} WHERE _row = ?`);
  for (let row = 0; row < count; row++) if (hasRelatives[related.find(row)]) update.run(related.find(row), row);
  return markDuplicates(dataset, copies, copies.groups);
}

/** Stores the choices, and sets `duplicate_of` in their groups. Returns the choices that undo it. */
export function chooseByHand(dataset: Dataset, choices: ReadonlyMap<number, HandChoice | null>): typeof choices {
  const { db } = dataset;
  const remove = db.prepare('DELETE FROM sample_links WHERE finder = @choice AND sample = @row');
  const insert = db.prepare('INSERT INTO sample_links VALUES (@choice, @row, @row)');
  return db
    .transaction(() => {
      const before = new Map<number, HandChoice | null>();
      for (const [row, choice] of choices) {
        before.set(row, HAND_CHOICES.filter((old) => remove.run({ choice: old, row }).changes > 0).at(0) ?? null);
        if (choice) insert.run({ choice, row });
      }
      const copies = new CopyGroups(dataset);
      const touched = copies.groups.filter((members) => members.some((row) => choices.has(row)));
      markDuplicates(dataset, copies, touched);
      return before;
    })
    .immediate();
}

function markDuplicates(dataset: Dataset, copies: CopyGroups, groups: readonly number[][]): DuplicateCounts {
  const update = dataset.db.prepare(`UPDATE short_fields SET duplicate_of = ${ID_AT} WHERE _row = ?`);
  const merit = meritOf(dataset);
  const counts = { duplicates: 0, groups: 0 };
  for (const members of groups) {
    const kept = copies.best(members, merit);
    const isCopy = (row: number): boolean => row !== kept && copies.choices.get(row) !== 'not a duplicate';
    for (const row of members) update.run(isCopy(row) ? kept : null, row);
    counts.duplicates += members.filter(isCopy).length;
    counts.groups += Number(members.some(isCopy));
  }
  return counts;
}
