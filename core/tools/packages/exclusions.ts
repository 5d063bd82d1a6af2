// Which records the exclusion lists leave out of a package.
import type { Context } from '../../base/context.ts';
import { at, BoxwoodError } from '../../base/errors.ts';
import { isFolder } from '../../base/files.ts';
import { counted, formatCount, someOf } from '../../base/wording.ts';
import { isImageDb, locateImageDb } from '../../data/images/locate.ts';
import { isLmdbFolder } from '../../storage/lmdb/lmdb-reader.ts';
import { resolveProvenance } from '../../storage/provenance.ts';
import { imagesAt, keysOf, nounOf, withDatabases, type Database } from '../selection/collection.ts';
import { readIdList, requireIds } from '../selection/id-list.ts';
import { RowFinder } from '../selection/named-rows.ts';
import type { Contents, PackedItem } from './contents.ts';

/** They hold vectors, texts or ids of their own, which cannot be taken out. */
const UNTRIMMED_KINDS = ['index', 'vectors', 'map', 'evaluation', 'duplicates', 'negatives', 'partitions'];

export interface Exclusions {
  /** Files of ids. */
  exclude?: string[];
  /** The DB that each of them is for. Without it, every list is for every DB. */
  excludeFrom?: string[];
}

export interface LeftOut {
  /** The DB, inside the package. */
  path: string;
  kind: string;
  count: number;
  total: number;
}

export interface Trim {
  dataset: PackedItem;
  kept: number[];
  leftOut: LeftOut;
  /** For the card. */
  fact: [string, string];
}

/** Texts go with their images, since a text whose image is missing stops the trainer. */
export async function planTrims({ datasets }: Contents, options: Exclusions, context: Context): Promise<Trim[]> {
  const { exclude = [], excludeFrom } = options;
  if (excludeFrom && excludeFrom.length !== exclude.length) {
    throw new BoxwoodError('usage', '--exclude-from takes one DB for each list of --exclude');
  }
  if (exclude.length === 0) return [];
  const ofKind = (kind: string): PackedItem[] => datasets.filter(({ description }) => description?.kind === kind);
  const [images, texts] = [ofKind('image-db'), ofKind('text-db')];
  return withDatabases({}, async (open) => {
    const members = [...images, ...texts].map((dataset) => ({
      dataset,
      db: open(dataset.source),
      out: new Set<number>(),
    }));
    for (const [index, file] of exclude.entries()) {
      const from = excludeFrom?.[index];
      const targets = members.filter(({ dataset }) => !from || familyOf(dataset.source) === familyOf(from));
      if (targets.length === 0) {
        throw new BoxwoodError('not-found', 'the package holds no such DB to leave records out of', {
          path: from ?? file,
        });
      }
      await markRows(file, targets, context);
    }
    const imageDbs = members.slice(0, images.length);
    const keys = (leftOut: boolean): Set<string> =>
      new Set(imageDbs.flatMap(({ db, out }) => keysOf(db).filter((_, row) => out.has(row) === leftOut)));
    const gone = keys(true).difference(keys(false));
    for (const { db, out } of gone.size > 0 ? members.slice(images.length) : []) {
      keysOf(db).forEach((_, row) => imagesAt(db, row).some((key) => gone.has(key)) && out.add(row));
    }
    const trims = members.filter(({ out }) => out.size > 0).map(trimOf);
    const whole = members.filter(({ out }) => out.size === 0).map(({ dataset }) => dataset.source);
    for (const { path, source } of trims.length > 0 ? UNTRIMMED_KINDS.flatMap(ofKind) : []) {
      const sources = isFolder(source) ? resolveProvenance(source)?.sources : undefined;
      if (sources?.length && sources.every((db) => whole.includes(db))) continue;
      context.warn(`${path} is packed as it is, and may still hold records that are left out`);
    }
    return trims;
  });
}

interface Member {
  dataset: PackedItem;
  db: Database;
  /** The rows that are left out. */
  out: Set<number>;
}

async function markRows(file: string, targets: Member[], context: Context): Promise<void> {
  const list = await readIdList(file, context.encoding);
  const finders = targets.map((member) => ({ ...member, finder: new RowFinder(member.db) }));
  for (const { finder } of finders) await finder.prepare(list.ids, context);
  const knows = (id: string, among = finders): boolean => among.some(({ finder }) => finder.knows(id));
  const [images, texts] = ['image', 'text'].map((noun) => finders.filter(({ db }) => nounOf(db) === noun));
  const isTextId = (id: string): boolean => texts.some(({ finder }) => finder.hasKey(id));
  at({ path: file }, () => {
    requireIds(list, knows);
    const numbers = list.ids.filter((id) => /^\d+$/.test(id));
    const [ofText, ofImage] = [numbers.find(isTextId), numbers.find((id) => !isTextId(id) && knows(id, images))];
    if (ofText !== undefined && ofImage !== undefined) {
      const reason = `${ofText} is a text's id, but ${ofImage} is only an image's number, so the list may be of either`;
      throw new BoxwoodError('ambiguous', reason, {}, { hint: 'Name the DB that it is for with --exclude-from.' });
    }
    for (const id of list.ids) {
      // A text's own id comes before an image that merely goes by the same name or number.
      const meant = isTextId(id) ? finders.filter(({ finder }) => finder.hasKey(id)) : finders;
      for (const { finder, out } of meant) for (const row of finder.rowsOf(id)) out.add(row);
    }
  });
  const unknown = [...new Set(list.ids)].filter((id) => !knows(id));
  if (unknown.length > 0) context.warn(`No DB has ${counted(unknown.length, 'id')} to leave out: ${someOf(unknown)}`);
}

function trimOf({ dataset, db, out }: Member): Trim {
  const kept = keysOf(db).flatMap((_, row) => (out.has(row) ? [] : row));
  if (kept.length === 0) throw new BoxwoodError('empty-input', `every ${nounOf(db)} is left out`, { path: db.path });
  const leftOut = { path: dataset.path, kind: dataset.description?.kind ?? '', count: out.size, total: db.count };
  return { dataset, kept, leftOut, fact: ['Left out', `${formatCount(out.size)} of ${counted(db.count, nounOf(db))}`] };
}

/** The variants of an image DB can share an nbb file, so they lose the same images. */
function familyOf(path: string): string {
  return isLmdbFolder(path) && isImageDb(path) ? locateImageDb(path).root : path;
}
