// The samples behind the records of an open DB, so that its view can obey the dataset's filter.
import { hash } from 'node:crypto';
import { silentContext } from '../../base/context.ts';
import { finderFor, unlinkedError, type Unlinked } from '../../data/datasets/attached-ids.ts';
import type { Dataset } from '../../data/datasets/dataset.ts';
import type { FindTargets } from '../../data/datasets/id-ways.ts';
import { browse, type BrowsedDataset, type Mask } from './browsed-dataset.ts';

/** Some samples of the DB's dataset. */
export interface Within {
  dataset: string;
  where?: string;
  ids?: string[];
}

/** An open DB. */
export interface Listed {
  owner: object;
  /** As it is attached. */
  path: string;
  count: number;
  idAt(index: number): string;
}

const IDS_AT_ONCE = 1024;

interface Link {
  browsed: BrowsedDataset;
  find: FindTargets | Unlinked;
  /** For each block of records that a filter has met: the rows of each. A single row is stored bare, to save memory. */
  blocks: (number | number[])[][];
}

/** By open DB, which is another object once its files have changed. So is the dataset. */
const links = new WeakMap<object, Link>();
const digests = new WeakMap<Mask, string>();

function linkOf(browsed: BrowsedDataset, { owner, path }: Pick<Listed, 'owner' | 'path'>): Link {
  let link = links.get(owner);
  if (link?.browsed !== browsed)
    links.set(owner, (link = { browsed, find: finderFor(browsed.dataset, path), blocks: [] }));
  return link;
}

function rowsOf(find: FindTargets, ids: string[]): number[][] {
  return find(ids).map((targets) => (targets === 'ambiguous' ? [] : [...new Set(targets.map(({ row }) => row))]));
}

/** `name` changes only if other samples are kept. A record is kept if any of its samples is. */
export function keptRecords(
  db: Listed,
  { dataset, where, ids }: Within,
): { name: string; has(index: number): boolean } {
  const { name, isKept } = browse(dataset, (browsed) => {
    const { find } = linkOf(browsed, db);
    if (typeof find !== 'function') throw unlinkedError(find);
    const mask = browsed.mask({ where, ids }, silentContext()) ?? new Uint8Array(browsed.dataset.count).fill(1);
    const digest = digests.get(mask) ?? hash('sha256', mask);
    digests.set(mask, digest);
    return { name: digest, isKept: mask };
  });
  const blockAt = (number: number): Link['blocks'][number] =>
    browse(dataset, (browsed) => {
      const { find, blocks } = linkOf(browsed, db);
      if (typeof find !== 'function') throw unlinkedError(find);
      const [first, end] = [number * IDS_AT_ONCE, Math.min(db.count, (number + 1) * IDS_AT_ONCE)];
      blocks[number] ??= rowsOf(
        find,
        Array.from({ length: end - first }, (_, place) => db.idAt(first + place)),
      ).map((rows) => (rows.length === 1 ? rows[0] : rows));
      return blocks[number];
    });
  let last: { number: number; block: Link['blocks'][number] } | undefined;
  return {
    name,
    has(index) {
      const number = Math.floor(index / IDS_AT_ONCE);
      if (last?.number !== number) last = { number, block: blockAt(number) };
      const rows = last.block[index % IDS_AT_ONCE];
      return typeof rows === 'number' ? isKept[rows] === 1 : rows.some((row) => isKept[row] === 1);
    },
  };
}

/** Undefined if the record cannot be followed. Its view says why, and still shows it. */
export function fromSamplesOf<T>(
  dataset: string | undefined,
  db: Pick<Listed, 'owner' | 'path'>,
  id: string,
  read: (dataset: Dataset, rows: number[]) => T,
): T | undefined {
  if (dataset === undefined) return undefined;
  try {
    return browse(dataset, (browsed) => {
      const { find } = linkOf(browsed, db);
      const [rows] = typeof find === 'function' ? rowsOf(find, [id]) : [[]];
      return rows.length > 0 ? read(browsed.dataset, rows) : undefined;
    });
  } catch {
    return undefined;
  }
}
