// Which records the exclusion lists leave out of a package.
import { closingAll } from '../../base/closing.ts';
import { Column, eachRow } from '../../base/columns.ts';
import type { Context } from '../../base/context.ts';
import { at, BoxwoodError } from '../../base/errors.ts';
import { isFolder } from '../../base/files.ts';
import { counted, formatCount, someOf } from '../../base/wording.ts';
import { isImageDb, locateImageDb } from '../../data/images/locate.ts';
import { KeyTable } from '../../formats/text/key-table.ts';
import { isLmdbFolder } from '../../storage/lmdb/lmdb-reader.ts';
import { resolveProvenance } from '../../storage/provenance.ts';
import { imagesOfRows, keyTableOf, nounOf, rowsWhere, withDatabases, type Database } from '../selection/collection.ts';
import { isRowLike, readLongIdList, requireId } from '../selection/id-list.ts';
import { KeyLookup } from '../selection/named-rows.ts';
import type { Contents, PackedItem } from './contents.ts';

/** They hold vectors, texts or ids of their own, which cannot be taken out. */
const UNTRIMMED_KINDS = ['index', 'vectors', 'map', 'evaluation', 'duplicates', 'negatives', 'partitions'];

const IDS_NAMED = 5;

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
  kept: Uint32Array;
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
    const members: Member[] = [];
    for (const dataset of [...images, ...texts]) {
      const db = open(dataset.source);
      members.push({ dataset, db, isOut: new Uint8Array((await keyTableOf(db, context)).count) });
    }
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
    await markTexts(members.slice(0, images.length), members.slice(images.length), context);
    const trims: Trim[] = [];
    for (const member of members.filter(losesSome)) trims.push(await trimOf(member, context));
    const whole = members.filter((member) => !losesSome(member)).map(({ dataset }) => dataset.source);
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
  /** 1 for each row that is left out. */
  isOut: Uint8Array;
}

function losesSome({ isOut }: Member): boolean {
  return isOut.includes(1);
}

function markRows(file: string, targets: Member[], context: Context): Promise<void> {
  return closingAll(async (own) => {
    const { ids, lines } = await readLongIdList(file, own(new KeyTable()), context);
    const eachId = (visit: (id: string, place: number) => void): Promise<void> =>
      eachRow(ids.count, context, (place) => at({ path: file }, () => visit(ids.at(place), place)));
    function* all(): Generator<string> {
      for (let place = 0; place < ids.count; place++) yield ids.at(place);
    }
    const finders = targets.map((member) => ({ ...member, finder: new KeyLookup(member.db) }));
    for (const { finder } of finders) await finder.prepare(all(), context);
    const knows = (id: string, among = finders): boolean => among.some(({ finder }) => finder.knows(id));
    const [images, texts] = ['image', 'text'].map((noun) => finders.filter(({ db }) => nounOf(db) === noun));
    const isTextId = (id: string): boolean => texts.some(({ finder }) => finder.hasKey(id));
    if (lines) {
      let isTable = true;
      await eachId((id) => (isTable &&= isRowLike(id)));
      await eachId((id) => (isTable &&= !knows(id)));
      await eachId((id, place) => requireId(id, isTable, { path: file, line: lines[place] }, knows));
    }
    const first: { ofText?: string; ofImage?: string } = {};
    await eachId((id) => {
      if (!/^\d+$/.test(id)) return;
      if (isTextId(id)) first.ofText ??= id;
      else if (first.ofImage === undefined && knows(id, images)) first.ofImage = id;
    });
    if (first.ofText !== undefined && first.ofImage !== undefined) {
      const reason = `${first.ofText} is a text's id, but ${first.ofImage} is only an image's number, so the list may be of either`;
      throw new BoxwoodError(
        'ambiguous',
        reason,
        { path: file },
        { hint: 'Name the DB that it is for with --exclude-from.' },
      );
    }
    const unknown = own(new KeyTable());
    await eachId((id) => {
      // A text's own id comes before an image that merely goes by the same name or number.
      const meant = isTextId(id) ? finders.filter(({ finder }) => finder.hasKey(id)) : finders;
      const found = meant.map(({ finder }) => finder.rowsOf(id));
      meant.forEach(({ isOut }, place) => found[place].forEach((row) => (isOut[row] = 1)));
      if (found.every((rows) => rows.length === 0)) unknown.add(id);
    });
    if (unknown.count === 0) return;
    const named = Array.from({ length: Math.min(unknown.count, IDS_NAMED) }, (_, place) => unknown.at(place));
    context.warn(`No DB has ${counted(unknown.count, 'id')} to leave out: ${someOf(named, IDS_NAMED, unknown.count)}`);
  });
}

/** Marks the texts of each image that is left out of one image DB and kept in none. */
async function markTexts(imageDbs: Member[], textDbs: Member[], context: Context): Promise<void> {
  if (textDbs.length === 0 || !imageDbs.some(losesSome)) return;
  const [GONE, KEPT] = [1, 2];
  const fates = new Column();
  let gone = 0;
  for (const { db, isOut } of imageDbs) {
    const { uses } = await imagesOfRows(db, context);
    await eachRow(uses.length, context, (row) => {
      const [before, after] = [fates.get(uses[row]), fates.get(uses[row]) | (isOut[row] ? GONE : KEPT)];
      fates.set(uses[row], after);
      gone += Number(after === GONE) - Number(before === GONE);
    });
  }
  for (const { db, isOut } of gone > 0 ? textDbs : []) {
    const images = await imagesOfRows(db, context);
    await eachRow(
      isOut.length,
      context,
      (row) => images.some(row, (image) => fates.get(image) === GONE) && (isOut[row] = 1),
    );
  }
}

async function trimOf({ dataset, db, isOut }: Member, context: Context): Promise<Trim> {
  const kept = await rowsWhere(isOut.length, context, (row) => !isOut[row]);
  if (kept.length === 0) throw new BoxwoodError('empty-input', `every ${nounOf(db)} is left out`, { path: db.path });
  // A text DB would read id2len.json again for its `count`.
  const [count, total] = [isOut.length - kept.length, nounOf(db) === 'text' ? isOut.length : db.count];
  const leftOut = { path: dataset.path, kind: dataset.description?.kind ?? '', count, total };
  return { dataset, kept, leftOut, fact: ['Left out', `${formatCount(count)} of ${counted(total, nounOf(db))}`] };
}

/** The variants of an image DB can share an nbb file, so they lose the same images. */
function familyOf(path: string): string {
  return isLmdbFolder(path) && isImageDb(path) ? locateImageDb(path).root : path;
}
