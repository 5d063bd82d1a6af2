// What `inspect` says about image DBs.
import { closingSync } from '../../base/closing.ts';
import type { Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { formatRange, histogramOf, type Histogram } from '../../base/histogram.ts';
import { formatArrayType, formatBytes, formatCount, someOf } from '../../base/wording.ts';
import { type DetectorFacts, describeDetector } from '../../compute/models/detector-facts.ts';
import { arrayToJson, type ArrayJson } from '../../formats/arrays/array-values.ts';
import { FACT, type Description, type InspectOptions, type KindReader } from '../kind.ts';
import { readDetector } from './detector-file.ts';
import { ImageDb } from './image-db.ts';
import { isImageDb, listVariants } from './locate.ts';
import { sharedNbbFile } from './nbb-file.ts';
import type { ImageRecord } from './record.ts';
import { describeRule, type BoxRule } from './variants.ts';

/** Without an nbb file every count means reading a record, so a description looks at no more than these. */
const RECOUNT_SAMPLE = 2000;
/** How much is read to see whether the boxes that a rule claims exist. */
const SAMPLE_BYTES = 128 << 20;

export interface ArraysDescription {
  dim?: number;
  dtype?: string;
  /** Those of the first image. */
  arrays: Record<string, { dtype: string; shape: number[] }>;
}

export interface ImageDbDescription extends Description, ArraysDescription {
  kind: 'image-db';
  root: string;
  variant: string;
  variants: string[];
  rule: BoxRule;
  compressed: boolean;
  boxes: Histogram;
  /** How many images `boxes` counts. */
  boxesSampled: number;
  bytes: number;
  photos?: string;
  /** Of features that Boxwood extracted. */
  detector?: DetectorFacts;
  /** Class k is column k + 1 of `soft_labels`. */
  classes?: string[];
  attributes?: string[];
}

export const imageDbKind: KindReader = {
  matches: isImageDb,

  describe: (path: string, options: InspectOptions, context: Context): ImageDbDescription =>
    withImageDb(path, options, (db) => {
      if (db.recountNotice) context.warn(db.recountNotice);
      return describeImageDb(db);
    }),

  record: (path: string, key: string, options: InspectOptions): Record<string, ArrayJson> =>
    withImageDb(path, options, (db) => recordToJson(db.read(key))),
};

/** Where other commands ask which of several variants is meant, this describes the first and lists the rest. */
function withImageDb<T>(path: string, options: InspectOptions, work: (db: ImageDb) => T): T {
  let db: ImageDb;
  try {
    db = new ImageDb(path, options);
  } catch (error) {
    if (!(error instanceof BoxwoodError) || error.code !== 'ambiguous') throw error;
    db = new ImageDb(listVariants(path)[0].folder);
  }
  return closingSync(db, work);
}

/** With `kept`, as a copy of only those images would be described, but for its size. */
export function describeImageDb(db: ImageDb, kept?: string[]): ImageDbDescription {
  const { root, stored, rule } = db.location;
  const keys = kept ?? db.keys();
  const counts = boxCounts(db, keys);
  const boxes = histogramOf(counts);
  const arrays = describeArrays(keys.length > 0 ? db.read(keys[0]) : new Map());
  const variants = listVariants(root).map(({ name }) => name);
  const others = variants.filter((name) => name !== stored.name);
  const { photos } = db;
  const count = kept?.length ?? db.count;
  const bytes = db.lmdb.fileBytes;
  const facts: [string, string][] = [
    ['Variant', `${stored.name}: ${describeRule(rule)}`],
    ['Images', formatCount(count)],
    [
      'Boxes',
      counts.length < keys.length
        ? `≈ ${formatRange(boxes)}, from ${formatCount(counts.length)} sampled`
        : formatRange(boxes),
    ],
    [FACT.size, formatBytes(bytes)],
    ['First image', [keys.at(0) ?? '–', ...arrayLines(arrays)].join('\n')],
  ];
  const { facts: detector, classes, attributes } = readDetector(db.path) ?? {};
  if (detector) facts.push(['Detector', describeDetector(detector)]);
  if (classes) facts.push(['Classes', someOf(classes)]);
  if (attributes) facts.push(['Attributes', someOf(attributes)]);
  if (others.length > 0) facts.push([FACT.otherVariants, others.join('\n')]);
  if (photos) facts.push([FACT.photos, photos]);
  const variant = { root, variant: stored.name, variants, rule, compressed: stored.compressed };
  const boxesSampled = counts.length;
  return {
    kind: 'image-db',
    title: 'Image DB',
    count,
    ...arrays,
    ...variant,
    boxes,
    boxesSampled,
    bytes,
    photos,
    detector,
    classes,
    attributes,
    facts,
  };
}

/** The boxes that exist, for every image or for a sample. */
function boxCounts(db: ImageDb, keys: string[]): number[] {
  const { rule, nbbFile } = db.location;
  const present = (key: string): number => db.boxesPresent(key);
  if (rule.mode === 'fixed') return evenSample(db, keys).map(present);
  if (!nbbFile) return everyNth(keys, keys.length / RECOUNT_SAMPLE).map(present);
  // Records are read to correct the nbb file only if all the doubtful ones can be read quickly.
  const doubtful = keysInDoubt(db);
  const toRead = new Set(evenSample(db, doubtful).length === doubtful.length ? doubtful : []);
  return keys.map((key) => (toRead.has(key) ? present(key) : db.nbb(key)));
}

/** The images whose `nbb` may count boxes that do not exist: any with a fixed count, and those at a minimum. */
export function keysInDoubt(db: ImageDb): string[] {
  const { rule, nbbFile } = db.location;
  if (rule.mode !== 'threshold') return rule.mode === 'fixed' ? db.keys().filter((key) => db.has(key)) : [];
  const counts = nbbFile ? sharedNbbFile(nbbFile) : undefined;
  return db.keys().filter((key) => (counts ? counts.get(key) : db.nbb(key)) === rule.minBb && db.has(key));
}

/** As many of `keys` as can be read in a moment. */
export function evenSample(db: ImageDb, keys: string[]): string[] {
  return everyNth(keys, (keys.length * db.lmdb.fileBytes) / Math.max(1, db.count) / SAMPLE_BYTES);
}

function everyNth(keys: string[], leastStride: number): string[] {
  const stride = Math.ceil(leastStride);
  return keys.filter((_, index) => index % stride === 0);
}

export function describeArrays(record: ImageRecord): ArraysDescription {
  const features = record.get('features');
  const arrays = Object.fromEntries(Array.from(record, ([name, { dtype, shape }]) => [name, { dtype, shape }]));
  return { dim: features?.shape.at(1), dtype: features?.dtype, arrays };
}

export function arrayLines({ arrays }: ArraysDescription): string[] {
  return Object.entries(arrays).map(([name, array]) => `${name} ${formatArrayType(array)}`);
}

export function recordToJson(record: ImageRecord): Record<string, ArrayJson> {
  return Object.fromEntries(Array.from(record, ([name, array]) => [name, arrayToJson(array)]));
}
