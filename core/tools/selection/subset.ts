import { BadItems, type SkippedItem } from '../../base/bad-items.ts';
import { checkpoint, type Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { counted, someOf } from '../../base/wording.ts';
import type { VariantChoice } from '../../data/variant-choice.ts';
import type { OutputChoice } from '../../storage/atomic-output.ts';
import { groupByImage, keysOf, nounOf, withDatabases, type Database } from './collection.ts';
import { drawRows, drawTarget } from './draw.ts';
import { rowTests, type Filters } from './filters.ts';
import { idLists, requireIds, type IdList } from './id-list.ts';
import { RowFinder } from './named-rows.ts';
import { writeSelection, type Written } from './write-selection.ts';

const ROWS_PER_CHECKPOINT = 1024;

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
    return { ...written, total: keysOf(db).length, skipped: badItems.skipped };
  });
}

/** How many records the subset would have. */
export function countSubset(options: SubsetOptions, context: Context): Promise<{ count: number; total: number }> {
  return withDatabases(options, async (open) => {
    const db = open(options.source);
    const rows = await chooseRows(db, options, open, new BadItems(options.skipBad), context);
    return { count: rows.length, total: keysOf(db).length };
  });
}

async function chooseRows(
  db: Database,
  options: SubsetOptions,
  open: (path: string) => Database,
  badItems: BadItems,
  context: Context,
): Promise<number[]> {
  const { id, excludeId } = options;
  const all = keysOf(db).map((_, row) => row);
  const finder = new RowFinder(db);
  const wanted = (await idLists(options.ids, id, context)).map((list) => finder.require(list, badItems));
  const excluded = excludedRows(finder, await idLists(options.exclude, excludeId, context), context);
  const tests = rowTests(db, options, open);

  let rows: number[] = [];
  for (const row of all) {
    const isNamed = wanted.length === 0 || wanted.some((named) => named.has(row));
    if (isNamed && !excluded.has(row) && tests.every((test) => test(row))) rows.push(row);
    if (row % ROWS_PER_CHECKPOINT > 0) continue;
    context.progress({ stage: 'Choosing', done: row, total: all.length, unit: `${nounOf(db)}s` });
    await checkpoint(context);
  }
  if (options.wholeImages) rows = withTheirImages(db, all, new Set(rows)).filter((row) => !excluded.has(row));
  const chosen = new Set(drawn(db, rows, options, context));
  rows = all.filter((row) => chosen.has(row) !== options.invert);
  if (rows.length === 0) {
    const reason = `none of its ${counted(all.length, nounOf(db))} is chosen, so nothing was written`;
    throw new BoxwoodError('empty-input', reason, { path: db.path });
  }
  return rows;
}

/** An exclusion list often serves several DBs, so an id that this one lacks is no error. */
function excludedRows(finder: RowFinder, lists: IdList[], context: Context): Set<number> {
  for (const list of lists) requireIds(list, (id) => finder.knows(id));
  const ids = lists.flatMap((list) => list.ids);
  const found = ids.map((id) => finder.rowsOf(id));
  const unknown = ids.filter((_, index) => found[index].length === 0);
  if (unknown.length > 0) context.warn(`The DB lacks ${counted(unknown.length, 'id')} to exclude: ${someOf(unknown)}`);
  return new Set(found.flat());
}

function withTheirImages(db: Database, all: number[], chosen: Set<number>): number[] {
  return groupByImage(db, all)
    .filter((group) => group.some((row) => chosen.has(row)))
    .flat();
}

function drawn(db: Database, rows: number[], { count, fraction, seed }: SubsetOptions, context: Context): number[] {
  const target = drawTarget({ count, fraction }, rows.length);
  if (target === undefined) return rows;
  const sample = drawRows(groupByImage(db, rows), target, seed);
  if (count !== undefined && sample.length !== count) {
    const why = count > rows.length ? 'there are no more' : "an image's texts stay together";
    context.warn(`${counted(sample.length, nounOf(db))} drawn instead of ${count}, because ${why}`);
  }
  return sample;
}
