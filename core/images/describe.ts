// What `inspect` says about image DBs.
import type { Context } from '../base/context.ts';
import { BoxwoodError } from '../base/errors.ts';
import { formatRange, histogramOf, type Histogram } from '../base/histogram.ts';
import { formatArrayType, formatBytes, formatCount } from '../base/wording.ts';
import { arrayToJson, type ArrayJson } from '../formats/array-values.ts';
import type { DatasetKind, Description, InspectOptions } from '../inspection/kind.ts';
import { ImageDb } from './image-db.ts';
import { isImageDb, listVariants } from './locate.ts';
import type { ImageRecord } from './record.ts';
import { describeRule, type BoxRule } from './variants.ts';

/** Without an nbb file every count means reading a record, so a description looks at no more than these. */
const RECOUNT_SAMPLE = 2000;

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
}

export const imageDbKind: DatasetKind = {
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
  try {
    return work(db);
  } finally {
    db.close();
  }
}

export function describeImageDb(db: ImageDb): ImageDbDescription {
  const { root, stored, rule, nbbFile } = db.location;
  const keys = db.keys();
  const stride = nbbFile || rule.mode === 'fixed' ? 1 : Math.ceil(keys.length / RECOUNT_SAMPLE);
  const sample = keys.filter((_, index) => index % stride === 0);
  const boxes = histogramOf(sample.map((key) => db.nbb(key)));
  const arrays = describeArrays(keys.length > 0 ? db.read(keys[0]) : new Map());
  const variants = listVariants(root).map(({ name }) => name);
  const others = variants.filter((name) => name !== stored.name);
  const { count, photos } = db;
  const bytes = db.lmdb.fileBytes;
  const facts: [string, string][] = [
    ['Variant', `${stored.name}: ${describeRule(rule)}`],
    ['Images', formatCount(count)],
    ['Boxes', stride > 1 ? `≈ ${formatRange(boxes)}, from ${formatCount(sample.length)} sampled` : formatRange(boxes)],
    ['Size', formatBytes(bytes)],
    ['First image', [keys.at(0) ?? '–', ...arrayLines(arrays)].join('\n')],
  ];
  if (others.length > 0) facts.push(['Also here', others.join('\n')]);
  if (photos) facts.push(['Photos', photos]);
  const variant = { root, variant: stored.name, variants, rule, compressed: stored.compressed };
  const boxesSampled = sample.length;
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
    facts,
  };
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
