import { BadItems, type SkippedItem } from '../../base/bad-items.ts';
import { inSteps, type Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { counted, someOf } from '../../base/wording.ts';
import type { VariantChoice } from '../../data/variant-choice.ts';
import { rowRange } from '../../formats/text/key-table.ts';
import type { OutputChoice } from '../../storage/atomic-output.ts';
import {
  groupByImage,
  keyTableOf,
  nounOf,
  placesByKey,
  rowsWhere,
  withDatabases,
  type Database,
} from './collection.ts';
import { drawGroups, drawTarget } from './draw.ts';
import { rowTests, type Filters } from './filters.ts';
import { KeyLookup } from './named-rows.ts';
import { ROWS_PER_STEP } from './row-images.ts';
import { writeSelection, type Written } from './write-selection.ts';

const EXAMPLES = 5;

export interface SubsetOptions extends Filters, VariantChoice, OutputChoice {
  source: string;
  ids?: string;
  id?: string[];
  exclude?: string;
  excludeId?: string[];
  wholeImages: boolean;
  count?: number;
  fraction?: number;
  seed: number;
  invert: boolean;
  skipBad: boolean;
}

export interface SubsetResult extends Written {
  /** The items of the source. */
  total: number;
  skipped: SkippedItem[];
}

export function makeSubset(options: SubsetOptions, context: Context): Promise<SubsetResult> {
  // A list that was given directly may be long, and the DB itself records it.
  const { source, out, force, skipBad, id, excludeId, ...selection } = options;
  return withDatabases(options, async (open) => {
    const db = open(source);
    const badItems = new BadItems(skipBad);
    const rows = await chooseRows(db, options, open, badItems, context);
    const { ids = [], exclude = [], images = [], usedBy = [], disjointFrom = [] } = options;
    const inputs = [ids, exclude, images, usedBy, disjointFrom].flat();
    const written = await writeSelection([{ db, rows }], { out, force, inputs, selection }, context);
    return { ...written, total: (await keyTableOf(db, context)).count, skipped: badItems.skipped };
  });
}

/** How many records the subset would have. */
export function countSubset(options: SubsetOptions, context: Context): Promise<{ count: number; total: number }> {
  return withDatabases(options, async (open) => {
    const db = open(options.source);
    const rows = await chooseRows(db, options, open, new BadItems(options.skipBad), context);
    return { count: rows.length, total: (await keyTableOf(db, context)).count };
  });
}

async function chooseRows(
  db: Database,
  options: SubsetOptions,
  open: (path: string) => Database,
  badItems: BadItems,
  context: Context,
): Promise<Uint32Array> {
  const { count } = await keyTableOf(db, context);
  const { isNamed, isExcluded } = await namedRows(db, count, options, badItems, context);
  const tests = await rowTests(db, options, open, context);
  const unit = `${nounOf(db)}s`;
  let rows = await rowsWhere(count, context, (row) => {
    if (row % ROWS_PER_STEP === 0) context.progress({ stage: 'Choosing', done: row, total: count, unit });
    if (isNamed?.[row] === 0 || isExcluded[row]) return false;
    for (let test = 0; test < tests.length; test++) if (!tests[test](row)) return false;
    return true;
  });
  if (options.wholeImages) rows = await withTheirImages(db, rows, isExcluded, context);
  const isChosen = await drawn(db, rows, count, options, context);
  const wanted = options.invert ? 0 : 1;
  rows = await rowsWhere(count, context, (row) => isChosen[row] === wanted);
  if (rows.length === 0) {
    const reason = `none of its ${counted(count, nounOf(db))} is chosen, so nothing was written`;
    throw new BoxwoodError('empty-input', reason, { path: db.path });
  }
  return rows;
}

/** An exclusion list often serves several DBs, so an id that this one lacks is no error. */
async function namedRows(
  db: Database,
  count: number,
  { ids, id, exclude, excludeId }: SubsetOptions,
  badItems: BadItems,
  context: Context,
): Promise<{ isNamed?: Uint8Array; isExcluded: Uint8Array }> {
  const finder = new KeyLookup(db);
  let isNamed: Uint8Array | undefined;
  for (const list of [ids, id]) {
    if (!list) continue;
    const marks = (isNamed ??= new Uint8Array(count));
    await finder.require(list, badItems, context, (row) => (marks[row] = 1));
  }
  const isExcluded = new Uint8Array(count);
  const examples: string[] = [];
  let unknown = 0;
  for (const list of [exclude, excludeId]) {
    if (!list) continue;
    await finder.visit(
      list,
      context,
      (row) => (isExcluded[row] = 1),
      (stray) => {
        if (!finder.knows(stray) && unknown++ < EXAMPLES) examples.push(stray);
      },
    );
  }
  if (unknown > 0)
    context.warn(`The DB lacks ${counted(unknown, 'id')} to exclude: ${someOf(examples, EXAMPLES, unknown)}`);
  return { isNamed, isExcluded };
}

/** Group by group, which is the order that a draw then goes by. */
async function withTheirImages(
  db: Database,
  chosen: Uint32Array,
  isExcluded: Uint8Array,
  context: Context,
): Promise<Uint32Array> {
  const { of, sizes } = await groupByImage(db, rowRange(0, isExcluded.length), context);
  const isWanted = new Uint8Array(sizes.length);
  for (let place = 0; place < chosen.length; place++) isWanted[of[chosen[place]]] = 1;
  const { places: rows } = await placesByKey(of, sizes.length, context);
  let kept = 0;
  await inSteps(rows.length, context, (from, to) => {
    for (let place = from; place < to; place++) {
      if (isWanted[of[rows[place]]] && !isExcluded[rows[place]]) rows[kept++] = rows[place];
    }
  });
  return rows.subarray(0, kept);
}

/** A 1 for each of the DB's `total` rows that is drawn. */
async function drawn(
  db: Database,
  rows: Uint32Array,
  total: number,
  { count, fraction, seed }: SubsetOptions,
  context: Context,
): Promise<Uint8Array> {
  const isChosen = new Uint8Array(total);
  const target = drawTarget({ count, fraction }, rows.length);
  if (target === undefined) {
    for (let place = 0; place < rows.length; place++) isChosen[rows[place]] = 1;
    return isChosen;
  }
  const { of, sizes } = await groupByImage(db, rows, context);
  const groups = await drawGroups(sizes, target, seed, context);
  const isDrawn = new Uint8Array(sizes.length);
  for (let place = 0; place < groups.length; place++) isDrawn[groups[place]] = 1;
  let size = 0;
  await inSteps(rows.length, context, (from, to) => {
    for (let place = from; place < to; place++) size += isChosen[rows[place]] = isDrawn[of[place]];
  });
  if (count !== undefined && size !== count) {
    const why = count > rows.length ? 'there are no more' : "an image's texts stay together";
    context.warn(`${counted(size, nounOf(db))} drawn instead of ${count}, because ${why}`);
  }
  return isChosen;
}
