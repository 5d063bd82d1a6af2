// What `inspect` says about image DBs.
import { closing, closingSync } from '../../base/closing.ts';
import { Column, eachRow } from '../../base/columns.ts';
import type { Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { formatRange, histogramOf, type Histogram } from '../../base/histogram.ts';
import { formatArrayType, formatBytes, formatCount, someOf } from '../../base/wording.ts';
import { type DetectorFacts, describeDetector } from '../../compute/models/detector-facts.ts';
import { arrayToJson, type ArrayJson } from '../../formats/arrays/array-values.ts';
import { rowRange } from '../../formats/text/key-table.ts';
import { FACT, type Description, type InspectOptions, type KindReader } from '../kind.ts';
import { readDetector } from './detector-file.ts';
import { ImageDb } from './image-db.ts';
import { isImageDb, listVariants } from './locate.ts';
import type { ImageRecord } from './record.ts';
import { describeRule, type BoxRule } from './variants.ts';

/** Without an nbb file every count means reading a record, so a description looks at no more than these. */
const RECOUNT_SAMPLE = 2000;
/** How much is read to see whether the boxes that a rule claims exist. */
const SAMPLE_BYTES = 128 << 20;
/** Between two pauses for a cancel, where each row may mean reading a record. */
export const RECORDS_PER_STEP = 256;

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

  describe: (path: string, options: InspectOptions, context: Context): Promise<ImageDbDescription> =>
    closing(openAny(path, options), (db) => {
      if (db.recountNotice) context.warn(db.recountNotice);
      return describeImageDb(db, context);
    }),

  record: (path: string, key: string, options: InspectOptions): Record<string, ArrayJson> =>
    closingSync(openAny(path, options), (db) => recordToJson(db.read(key))),
};

/** Where other commands ask which of several variants is meant, this describes the first and lists the rest. */
function openAny(path: string, options: InspectOptions): ImageDb {
  try {
    return new ImageDb(path, options);
  } catch (error) {
    if (!(error instanceof BoxwoodError) || error.code !== 'ambiguous') throw error;
    return new ImageDb(listVariants(path)[0].folder);
  }
}

/** With the rows `kept`, as a copy of only those images would be described, but for its size. */
export async function describeImageDb(db: ImageDb, context: Context, kept?: Uint32Array): Promise<ImageDbDescription> {
  const { root, stored, rule } = db.location;
  const listing = await db.readListing(context);
  const rows = kept ?? rowRange(0, listing.count);
  const counts = await boxCounts(db, rows, context);
  const boxes = histogramOf(counts);
  const first = rows.length > 0 ? listing.keys.at(rows[0]) : undefined;
  const arrays = describeArrays(first === undefined ? new Map() : db.read(first));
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
      counts.length < rows.length
        ? `≈ ${formatRange(boxes)}, from ${formatCount(counts.length)} sampled`
        : formatRange(boxes),
    ],
    [FACT.size, formatBytes(bytes)],
    ['First image', [first ?? '–', ...arrayLines(arrays)].join('\n')],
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
async function boxCounts(db: ImageDb, all: Uint32Array, context: Context): Promise<Uint32Array> {
  const { rule, nbbFile } = db.location;
  const listing = await db.readListing(context);
  const isListed = rule.mode !== 'fixed' && nbbFile !== undefined;
  const rows = isListed
    ? all
    : rule.mode === 'fixed'
      ? evenSample(db, all)
      : everyNth(all, all.length / RECOUNT_SAMPLE);
  // Records are read to correct the nbb file only if all the doubtful ones can be read quickly.
  const doubtful = isListed ? await rowsInDoubt(db, context) : new Uint32Array();
  const toRead = new Column();
  if (evenSample(db, doubtful).length === doubtful.length) for (const row of doubtful) toRead.set(row, 1);
  const counts = new Uint32Array(rows.length);
  const count = (place: number): void => {
    const row = rows[place];
    counts[place] = isListed && !toRead.get(row) ? db.nbbAt(listing, row) : db.boxesPresent(listing.keys.at(row));
  };
  await eachRow(rows.length, context, count, RECORDS_PER_STEP);
  return counts;
}

/** The images whose `nbb` may count boxes that do not exist: any with a fixed count, and those at a minimum. */
export async function rowsInDoubt(db: ImageDb, context: Context): Promise<Uint32Array> {
  const { rule, nbbFile } = db.location;
  const listing = await db.readListing(context);
  const claimed = (row: number): number | undefined =>
    nbbFile ? (listing.countAt(row) ?? listing.get(listing.keys.at(row))) : db.nbbAt(listing, row);
  const rows = new Column();
  const consider = (row: number): void => {
    if ((rule.mode !== 'threshold' || claimed(row) === rule.minBb) && db.has(listing.keys.at(row))) rows.push(row);
  };
  if (rule.mode !== 'all') await eachRow(listing.count, context, consider, RECORDS_PER_STEP);
  return closingSync(rows, () => rows.toArray());
}

/** As many of `rows` as can be read in a moment. */
export function evenSample(db: ImageDb, rows: Uint32Array): Uint32Array {
  return everyNth(rows, (rows.length * db.lmdb.fileBytes) / Math.max(1, db.count) / SAMPLE_BYTES);
}

function everyNth(rows: Uint32Array, leastStride: number): Uint32Array {
  const stride = Math.max(1, Math.ceil(leastStride));
  return new Uint32Array(Math.ceil(rows.length / stride)).map((_, place) => rows[place * stride]);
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
