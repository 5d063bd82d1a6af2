// The groups of copies that a dataset's stored links make, and which sample of each to keep.
import { DisjointSets } from '../../base/disjoint-sets.ts';
import type { Dataset } from './dataset.ts';
import { findField } from './fields.ts';

export type Finder = 'dataset scan' | 'retrieval duplicates' | 'shared photos' | 'chain of duplicates';

/** Each is stored as a link from a sample to itself, which no finder replaces. */
export const HAND_CHOICES = ['kept by hand', 'not a duplicate'] as const;
export type HandChoice = (typeof HAND_CHOICES)[number];

type StoredLink = [finder: Finder | HandChoice, row: number, kept: number];

/** Where samples are equally good, the one that these would keep is kept, the first finder counting most. */
const DEMERITS: Partial<Record<Finder, number>> = { 'dataset scan': 2, 'retrieval duplicates': 1 };

export function isHandChoice(finder: string): finder is HandChoice {
  return (HAND_CHOICES as readonly string[]).includes(finder);
}

/** Such links join samples that belong on one side of a split, though they need not be duplicates. */
export function onlyRelates(finder: string): boolean {
  return finder === 'shared photos' || finder === 'chain of duplicates';
}

export function storedLinks({ db, count }: Dataset): Iterable<StoredLink> {
  const sql = 'SELECT finder, sample, kept FROM sample_links WHERE sample BETWEEN 0 AND ? AND kept BETWEEN 0 AND ?';
  const links = db.prepare<[number, number], StoredLink>(sql).raw();
  return links.iterate(count - 1, count - 1);
}

export class CopyGroups {
  /** Rows, which ascend in each. Groups of different finders that share a sample are one. */
  readonly groups: number[][];
  /** Copies, and samples that share a photo. */
  readonly related: DisjointSets;
  readonly choices = new Map<number, HandChoice>();
  readonly #demerits: Uint8Array;

  constructor(dataset: Dataset) {
    const { count } = dataset;
    const copies = new DisjointSets(count);
    this.related = new DisjointSets(count);
    this.#demerits = new Uint8Array(count);
    for (const [finder, row, kept] of storedLinks(dataset)) {
      this.related.join(row, kept);
      if (isHandChoice(finder)) this.choices.set(row, finder);
      else if (!onlyRelates(finder)) {
        copies.join(row, kept);
        this.#demerits[row] |= DEMERITS[finder] ?? 0;
      }
    }
    const byFirst = new Map<number, number[]>();
    for (let row = 0; row < count; row++) {
      const first = copies.find(row);
      if (first !== row && !byFirst.get(first)?.push(row)) byFirst.set(first, [first, row]);
    }
    this.groups = [...byFirst.values()];
  }

  /** The one to keep. Undefined if each is said to be no duplicate. */
  best(members: readonly number[], merit: (row: number) => number): number | undefined {
    const chosen = members.filter((row) => this.choices.get(row) === 'kept by hand');
    let best: { row: number; merit: number } | undefined;
    for (const row of chosen.length > 0 ? chosen : members.filter((member) => !this.choices.has(member))) {
      const own = merit(row);
      if (!best || (own - best.merit || this.#demerits[best.row] - this.#demerits[row]) > 0) best = { row, merit: own };
    }
    return best?.row;
  }
}

/** Any sample without a problem is above all that have one. Then pixels count. */
export function meritOf(dataset: Dataset): (row: number) => number {
  if (findField(dataset.fields, 'problem')?.origin !== 'dataset scan') return () => 0;
  const sql = 'SELECT (problem IS NULL) * 1e12 + coalesce(width * height, 0) FROM short_fields WHERE _row = ?';
  return (row) => dataset.value<number>(sql, row) ?? 0;
}
