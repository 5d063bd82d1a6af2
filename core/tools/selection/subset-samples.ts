// `subset` of a dataset.
import { BadItems } from '../../base/bad-items.ts';
import type { Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { counted, someOf } from '../../base/wording.ts';
import { withDataset, type Dataset } from '../../data/datasets/dataset.ts';
import { chosenRows, type SampleChoice } from '../../data/datasets/selection.ts';
import { sampleGroups } from '../../data/datasets/split-groups.ts';
import { writeOutput } from '../../storage/atomic-output.ts';
import { LAYOUTS } from '../../storage/layouts.ts';
import { drawGroups, drawTarget } from './draw.ts';
import { idLists } from './id-list.ts';
import { attachChildren, listedRows, requiredRows, writeChild } from './sample-choice.ts';
import type { SubsetOptions, SubsetResult } from './subset.ts';

type Options = SubsetOptions & SampleChoice;

export function subsetSamples(options: Options, context: Context): Promise<SubsetResult> {
  const { source, out, force, where, top, ids, exclude, count, fraction, seed, invert } = options;
  return withDataset(source, 'read', async (dataset) => {
    const badItems = new BadItems(options.skipBad);
    const filtered = chosenRows(dataset, options);
    const rows = await chooseRows(dataset, filtered, options, badItems, context);
    const selection = { where, top, ids, exclude, count, fraction, seed, invert };
    const output = { path: out, force, folder: LAYOUTS.dataset, sources: [source, ids ?? [], exclude ?? []].flat() };
    const written = await writeOutput(output, context, ({ path: staged }) =>
      writeChild(dataset, rows, { staged, path: out, selection }, context),
    );
    await attachChildren(dataset, [written], { where, top, rows: filtered }, context);
    return { ...written, total: dataset.count, skipped: badItems.skipped };
  });
}

/** How many samples the subset would have. */
export function countSampleSubset(options: Options, context: Context): Promise<{ count: number; total: number }> {
  return withDataset(options.source, 'read', async (dataset) => {
    const badItems = new BadItems(options.skipBad);
    const rows = await chooseRows(dataset, chosenRows(dataset, options), options, badItems, context);
    return { count: rows.length, total: dataset.count };
  });
}

async function chooseRows(
  dataset: Dataset,
  filtered: Uint32Array,
  options: Options,
  badItems: BadItems,
  context: Context,
): Promise<Uint32Array> {
  const { source, invert } = options;
  let rows = await drawn(dataset, await named(dataset, filtered, options, badItems, context), options, context);
  if (invert) {
    const isChosen = marks(dataset, rows);
    rows = chosenRows(dataset, {}).filter((row) => !isChosen[row]);
  }
  if (rows.length === 0) {
    const reason = `none of its ${counted(dataset.count, 'sample')} is chosen, so nothing was written`;
    throw new BoxwoodError('empty-input', reason, { path: source });
  }
  return rows;
}

function marks({ count }: Dataset, rows: Iterable<number>): Uint8Array {
  const isMarked = new Uint8Array(count);
  for (const row of rows) isMarked[row] = 1;
  return isMarked;
}

/** An exclusion list often serves several datasets, so an id that this one lacks is no error. */
async function named(
  dataset: Dataset,
  rows: Uint32Array,
  options: Options,
  badItems: BadItems,
  context: Context,
): Promise<Uint32Array> {
  const wanted = await idLists(options.ids, options.id, context);
  const excluded = await idLists(options.exclude, options.excludeId, context);
  const unknown: string[] = [];
  const isWanted = marks(
    dataset,
    wanted.flatMap((list) => requiredRows(dataset, list, badItems)),
  );
  const isExcluded = marks(
    dataset,
    excluded.flatMap((list) => listedRows(dataset, list, (id) => unknown.push(id))),
  );
  if (unknown.length > 0) {
    context.warn(`The dataset lacks ${counted(unknown.length, 'id')} to exclude: ${someOf(unknown)}`);
  }
  return rows.filter((row) => (wanted.length === 0 || isWanted[row]) && !isExcluded[row]);
}

/** Groups are drawn whole, so that `--invert` gives a rest that leaks nothing. */
async function drawn(dataset: Dataset, rows: Uint32Array, options: Options, context: Context): Promise<Uint32Array> {
  const { count, seed } = options;
  const target = drawTarget(options, rows.length);
  if (target === undefined) return rows;
  const groups = await sampleGroups(dataset, context);
  const sizes = new Uint32Array(dataset.count);
  for (const row of rows) sizes[groups[row]]++;
  const present = sizes.map((_, group) => group).filter((group) => sizes[group] > 0);
  const places = await drawGroups(
    present.map((group) => sizes[group]),
    target,
    seed,
    context,
  );
  const isDrawn = marks(
    dataset,
    places.map((place) => present[place]),
  );
  const sample = rows.filter((row) => isDrawn[groups[row]]);
  if (count !== undefined && sample.length !== count) {
    const why = count > rows.length ? 'there are no more' : 'duplicates, and samples that share a photo, stay together';
    context.warn(`${counted(sample.length, 'sample')} drawn instead of ${count}, because ${why}`);
  }
  return sample;
}
