// An item's length is its text's tokens, without CLS and SEP, plus its image's boxes.
import type { BadItems } from '../../base/bad-items.ts';
import type { RowMap } from '../../base/columns.ts';
import { checkpoint, type Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { formatCount } from '../../base/wording.ts';
import type { ImageDb } from '../images/image-db.ts';
import type { ImageListing } from '../images/image-listing.ts';
import { LENGTHS_FILE, readSidePieces } from '../text/side-files.ts';
import type { TextDb } from '../text/text-db.ts';
import { mostBoxes, shortImages } from './boxes-present.ts';
import { ImagePlaces } from './image-places.ts';
import { longestThatFits, type PlannerName, type PlanRule } from './plan-buckets.ts';
import { plannedLength } from './plan-epoch.ts';

const TEXTS_PER_CHECKPOINT = 1 << 14;

export interface Dataset {
  text: TextDb;
  /** Searched in this order. Without any, every text has `numBb` boxes. */
  images: ImageDb[];
  /** For a preview of a package: whether a text, by its row, is still there. */
  keeps?(row: number): boolean;
}

export interface LengthRule extends PlanRule {
  planner: PlannerName;
  numBb?: number;
  worstCase?: boolean;
  /** -1 keeps every text. */
  maxTxtLen: number;
  /** How NLVR2's two images are fed: in a row each with the text, or both in one. Older plans are `paired`. */
  pairs?: 'paired' | 'triplet';
}

/** The datasets' items, chained. */
export interface Items {
  /** With the boxes that exist. */
  lengths: Uint32Array;
  /** As UNITER's loader counts them, or in the worst case. The same array where that makes no difference. */
  claimed: Uint32Array;
  /** Each item's position among its own DB's ids. */
  rows: Uint32Array;
  /** Where each dataset's items end. */
  datasetEnds: number[];
  tooLong: number;
}

export async function measureItems(
  datasets: Dataset[],
  rule: LengthRule,
  badItems: BadItems,
  context: Context,
): Promise<Items> {
  const total = datasets.reduce((sum, { text }) => sum + text.count, 0);
  const [lengths, rows] = [new Uint32Array(total), new Uint32Array(total)];
  const datasetEnds: number[] = [];
  const measures: Lengths[] = [];
  for (const dataset of datasets) measures.push(await lengthFunction(dataset, dataset.text.lengths, rule, context));
  const claimed = measures.some((own) => own.claimed !== own.present) ? new Uint32Array(total) : lengths;
  const maxTxtLen = rule.maxTxtLen < 0 ? Infinity : rule.maxTxtLen;
  const limit = longestThatFits(rule);
  let count = 0;
  let tooLong = 0;
  let done = 0;

  for (const [position, { text, keeps }] of datasets.entries()) {
    const tokens = text.lengths;
    const { present: lengthAt, claimed: claimedAt } = measures[position];
    const measure = (from: number, to: number): void => {
      for (let row = from; row < to; row++) {
        if (keeps && !keeps(row)) continue;
        if (tokens[row] > maxTxtLen) {
          tooLong++;
          continue;
        }
        try {
          const length = lengthAt(row);
          const assumed = claimedAt === lengthAt ? length : claimedAt(row);
          const planned = plannedLength(rule, length, assumed);
          if (planned > limit) throw overBudget(planned, tokens[row], rule);
          claimed[count] = assumed;
          lengths[count] = length;
          rows[count++] = row;
        } catch (error) {
          badItems.report(error, { path: text.path, key: text.listing.nameAt(row) });
        }
      }
      done += to - from;
    };
    for (let from = 0; from < tokens.length; from += TEXTS_PER_CHECKPOINT) {
      await checkpoint(context);
      measure(from, Math.min(tokens.length, from + TEXTS_PER_CHECKPOINT));
      context.progress({ stage: 'Measuring', done, total, unit: 'texts' });
    }
    datasetEnds.push(count);
  }
  const kept = lengths.subarray(0, count);
  const keptClaims = claimed === lengths ? kept : claimed.subarray(0, count);
  return { lengths: kept, claimed: keptClaims, rows: rows.subarray(0, count), datasetEnds, tooLong };
}

/** An item's length by its position in the text DB. One function serves for both where they cannot differ. */
export type Lengths = Record<'present' | 'claimed', (row: number) => number>;

export async function lengthFunction(
  { text, images }: Dataset,
  tokens: Uint32Array,
  { numBb = 0, pairs, worstCase }: LengthRule,
  context: Context,
): Promise<Lengths> {
  const textCopies = (imageCount: number): number => (pairs === 'triplet' ? 1 : imageCount);
  if (images.length === 0) {
    // One record tells, where txt2img.json would have to be read whole.
    const firstId = await firstIdOf(text, context);
    const imageCount = text.lmdb.find(firstId) ? [text.read(firstId).img_fname].flat().length : 1;
    const [copies, boxes] = [textCopies(imageCount), imageCount * numBb];
    const fixed = (row: number): number => copies * tokens[row] + boxes;
    return { present: fixed, claimed: fixed };
  }
  const listings: ImageListing[] = [];
  for (const db of images) listings.push(await db.readListing(context));
  const places = await ImagePlaces.read(text, listings, context);
  const lengthWith = (short: RowMap[], always?: number): Lengths['present'] => {
    const boxesOf = (place: number): number => {
      const [holder, row] = [places.holderOf(place), places.rowOf(place)];
      if (holder === images.length) throw missingImage(places.lackingKey(place), images);
      return always ?? short.at(holder)?.get(row) ?? images[holder].nbbAt(listings[holder], row);
    };
    return (row) => {
      const own = places.of(row);
      if (typeof own === 'number') return tokens[row] + boxesOf(own);
      if (own.length === 0) throw new BoxwoodError('missing-image', 'the text names no image');
      return own.reduce((sum, place) => sum + boxesOf(place), textCopies(own.length) * tokens[row]);
    };
  };
  const short: RowMap[] = [];
  for (const db of images) short.push(await shortImages(db, context));
  if (worstCase) return { present: lengthWith(short), claimed: lengthWith([], await mostBoxes(images, context)) };
  const claimed = lengthWith([]);
  return { claimed, present: short.some(({ size }) => size > 0) ? lengthWith(short) : claimed };
}

async function firstIdOf({ path }: TextDb, context: Context): Promise<string> {
  for await (const piece of readSidePieces(path, LENGTHS_FILE, context)) if (piece.count > 0) return piece.nameAt(0);
  return '';
}

export function missingImage(key: string, images: ImageDb[]): BoxwoodError {
  return new BoxwoodError(
    'missing-image',
    `its image, ${key}, is not in ${images.map(({ path }) => path).join(' or ')}`,
  );
}

function overBudget(length: number, tokens: number, { maxTokens, multiple }: PlanRule): BoxwoodError {
  const item = `the item has length ${length} (${tokens} tokens and ${length - tokens} for its images)`;
  const group = multiple > 1 ? `, and the smallest batch, of ${multiple}, needs ${formatCount(length * multiple)}` : '';
  const hint = 'Raise --max-tokens, or lower --max-txt-len or --multiple.';
  return new BoxwoodError(
    'over-budget',
    `${item}${group}: more than the budget of ${formatCount(maxTokens)} tokens`,
    {},
    { hint },
  );
}
