// The tests that an item must pass to be in a subset.
import { BoxwoodError } from '../../base/errors.ts';
import { ImageDb } from '../../data/images/image-db.ts';
import { TextDb, type TextRecord } from '../../data/text/text-db.ts';
import { DETECTED_PREFIX, GROUND_TRUTH_PREFIX } from '../checking/examine-text.ts';
import { imagesAt, imagesOf, keysOf, type Database } from './collection.ts';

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
export function rowTests(db: Database, filters: Filters, open: (path: string) => Database): RowTest[] {
  const { keyPattern, minBoxes, maxBoxes, images = [], usedBy = [], disjointFrom = [] } = filters;
  const tests: RowTest[] = [];
  if (keyPattern !== undefined) {
    const [pattern, keys] = [regularExpression(keyPattern, '--key-pattern'), keysOf(db)];
    tests.push((row) => pattern.test(keys[row]));
  }
  const holders = images.map(open);
  for (const others of [holders, usedBy.map(open)].filter(({ length }) => length > 0)) {
    const has = imageTest(others);
    tests.push((row) => imagesAt(db, row).every(has));
  }
  if (disjointFrom.length > 0) {
    const has = imageTest(disjointFrom.map(open));
    tests.push((row) => !imagesAt(db, row).some(has));
  }
  if ((minBoxes ?? maxBoxes) !== undefined) {
    const boxesOf = boxCounter(db, holders, open);
    tests.push((row) => imagesAt(db, row).every((key) => isBetween(boxesOf(key), minBoxes, maxBoxes)));
  }
  if (db instanceof TextDb) return [...tests, ...textTests(db, filters)];
  const { minTokens, maxTokens, textPattern, label } = filters;
  if ((minTokens ?? maxTokens ?? textPattern ?? label) === undefined) return tests;
  const hint = 'Filter the text DB first, then cut the image DB to it with --used-by.';
  throw new BoxwoodError('usage', 'Token, text and label filters apply to text DBs', {}, { hint });
}

function textTests(db: TextDb, { minTokens, maxTokens, textPattern, label }: Filters): RowTest[] {
  const tests: RowTest[] = [(row) => isBetween(db.lengths[row], minTokens, maxTokens)];
  if (label) {
    const wanted = new Set(label.map((name) => name.toLowerCase()));
    tests.push((row) => labelsOf(db.read(db.ids[row])).some((name) => wanted.has(name)));
  }
  if (textPattern !== undefined) {
    const pattern = regularExpression(textPattern, '--text-pattern');
    tests.push((row) => {
      const text = db.textOf(db.read(db.ids[row]));
      if (text !== undefined) return pattern.test(text);
      const reason = "the record holds no text, and the DB's vocabulary is not on this machine to decode its tokens";
      throw new BoxwoodError('missing-field', reason, { path: db.path, key: db.ids[row] });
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

/** A referring expression's image goes by two names, for its ground-truth boxes and for detected ones. */
function imageTest(dbs: Database[]): (key: string) => boolean {
  const plain = (key: string): string => key.replace(DETECTED_PREFIX, GROUND_TRUTH_PREFIX);
  const keys = new Set(dbs.flatMap((db) => Array.from(imagesOf(db), plain)));
  return (key) => keys.has(plain(key));
}

/** NaN, which lies in no range, for an image that no DB holds. */
function boxCounter(db: Database, holders: Database[], open: (path: string) => Database): (key: string) => number {
  if (db instanceof ImageDb) return (key) => db.nbb(key);
  const recorded = db.builtWith.images;
  const sources = (holders.length === 0 && recorded ? [open(recorded)] : holders).filter((db) => db instanceof ImageDb);
  if (sources.length === 0) throw new BoxwoodError('usage', 'To filter texts by box count, give --images DIR');
  return (key) => sources.find((source) => source.has(key))?.nbb(key) ?? NaN;
}
