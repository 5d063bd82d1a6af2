// The tests that an item must pass to be in a subset.
import { inSteps, type Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { ImageDb } from '../../data/images/image-db.ts';
import { TextDb, type TextRecord } from '../../data/text/text-db.ts';
import type { TextListing } from '../../data/text/text-listing.ts';
import { imagesOfRows, keyTableOf, type Database } from './collection.ts';
import { ROWS_PER_STEP } from './row-images.ts';

/** Where sources keep a label in words, or its number. */
const LABEL_FIELDS = ['label', 'gold_label', 'multiple_choice_answer', 'target'];

export interface Filters {
  keyPattern?: string;
  minBoxes?: number;
  maxBoxes?: number;
  minTokens?: number;
  maxTokens?: number;
  textPattern?: string;
  label?: string[];
  /** Image DBs, which must hold the item's images. */
  images?: string[];
  /** Text DBs, which must use them. */
  usedBy?: string[];
  /** DBs that must neither hold nor use them. */
  disjointFrom?: string[];
}

type RowTest = (row: number) => boolean;

/** The cheap tests come first. */
export async function rowTests(
  db: Database,
  filters: Filters,
  open: (path: string) => Database,
  context: Context,
): Promise<RowTest[]> {
  const { keyPattern, minBoxes, maxBoxes, images = [], usedBy = [], disjointFrom = [] } = filters;
  const tests: RowTest[] = [];
  if (keyPattern !== undefined) {
    const [pattern, keys] = [regularExpression(keyPattern, '--key-pattern'), await keyTableOf(db, context)];
    tests.push((row) => pattern.test(keys.at(row)));
  }
  const holders = images.map(open);
  for (const others of [holders, usedBy.map(open)].filter(({ length }) => length > 0)) {
    const [own, has] = [await imagesOfRows(db, context), await imageTest(others, context)];
    const isAbsent = (image: number): boolean => !has(image);
    tests.push((row) => !own.some(row, isAbsent));
  }
  if (disjointFrom.length > 0) {
    const [own, has] = [await imagesOfRows(db, context), await imageTest(disjointFrom.map(open), context)];
    tests.push((row) => !own.some(row, has));
  }
  if ((minBoxes ?? maxBoxes) !== undefined) {
    const boxesOf = await boxCounter(db, holders, open, context);
    const own = await imagesOfRows(db, context);
    tests.push((row) => own.keysAt(row).every((key) => isBetween(boxesOf(key), minBoxes, maxBoxes)));
  }
  if (db instanceof TextDb) return [...tests, ...textTests(db, await db.readListing(context), filters)];
  const { minTokens, maxTokens, textPattern, label } = filters;
  if ((minTokens ?? maxTokens ?? textPattern ?? label) === undefined) return tests;
  const hint = 'Filter the text DB first, then cut the image DB to it with --used-by.';
  throw new BoxwoodError('usage', 'Token, text and label filters apply to text DBs', {}, { hint });
}

function textTests(
  db: TextDb,
  { ids, lengths }: TextListing,
  { minTokens, maxTokens, textPattern, label }: Filters,
): RowTest[] {
  const tests: RowTest[] = [(row) => isBetween(lengths[row], minTokens, maxTokens)];
  if (label) {
    const wanted = new Set(label.map((name) => name.toLowerCase()));
    tests.push((row) => labelsOf(db.read(ids.at(row))).some((name) => wanted.has(name)));
  }
  if (textPattern !== undefined) {
    const pattern = regularExpression(textPattern, '--text-pattern');
    tests.push((row) => {
      const text = db.textOf(db.read(ids.at(row)));
      if (text !== undefined) return pattern.test(text);
      const reason = "the record holds no text, and the DB's vocabulary is not on this machine to decode its tokens";
      throw new BoxwoodError('missing-field', reason, { path: db.path, key: ids.at(row) });
    });
  }
  return tests;
}

function labelsOf(record: TextRecord): string[] {
  return LABEL_FIELDS.flatMap((field) => {
    const value = record[field] as { labels?: unknown[] } | null | undefined;
    return value?.labels ?? value ?? [];
  }).map((value) => String(value).toLowerCase());
}

function isBetween(value: number, least = -Infinity, most = Infinity): boolean {
  return value >= least && value <= most;
}

export function regularExpression(source: string, flag: string): RegExp {
  try {
    return new RegExp(source, 'i');
  } catch (error) {
    throw new BoxwoodError('usage', `${flag}: ${(error as Error).message}`);
  }
}

/** Whether one of the DBs holds or uses the image with that number. */
async function imageTest(dbs: Database[], context: Context): Promise<(image: number) => boolean> {
  const all = [];
  for (const db of dbs) all.push(await (await imagesOfRows(db, context)).complete(context));
  const { table } = all[0];
  const isUsed = new Uint8Array(table.keys.count);
  const use = (image: number): void => void (isUsed[table.plainOf(image)] = 1);
  for (const images of all) {
    await inSteps(
      images.uses.length,
      context,
      (from, to) => {
        for (let row = from; row < to; row++) images.each(row, use);
      },
      ROWS_PER_STEP,
    );
  }
  return (image) => isUsed[table.plainOf(image)] === 1;
}

/** NaN, which lies in no range, for an image that no DB holds. */
async function boxCounter(
  db: Database,
  holders: Database[],
  open: (path: string) => Database,
  context: Context,
): Promise<(key: string) => number> {
  if (db instanceof ImageDb) {
    await db.readListing(context);
    return (key) => db.nbb(key);
  }
  const recorded = db.builtWith.images;
  const sources = (holders.length === 0 && recorded ? [open(recorded)] : holders).filter((db) => db instanceof ImageDb);
  if (sources.length === 0) throw new BoxwoodError('usage', 'To filter texts by box count, give --images DIR');
  for (const source of sources) await source.readListing(context);
  return (key) => sources.find((source) => source.has(key))?.nbb(key) ?? NaN;
}
