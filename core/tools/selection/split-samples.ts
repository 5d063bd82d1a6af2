// `split` of a dataset.
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { BadItems } from '../../base/bad-items.ts';
import type { Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { counted } from '../../base/wording.ts';
import { withDataset, type Dataset } from '../../data/datasets/dataset.ts';
import { findField } from '../../data/datasets/fields.ts';
import { requireSomeRows } from '../../data/datasets/keying.ts';
import { chosenRows, type SampleChoice } from '../../data/datasets/selection.ts';
import { sampleGroups, splitRows } from '../../data/datasets/split-groups.ts';
import { readIdList } from './id-list.ts';
import { attachChildren, requiredRows, writeChild } from './sample-choice.ts';
import { planSplit, writeSplit, type SplitOptions, type SplitResult } from './split.ts';

export function splitSamples(options: SplitOptions & SampleChoice, context: Context): Promise<SplitResult> {
  const { source, out, where, top, lists, seed } = options;
  const { weights, names } = planSplit(options);
  return withDataset(source, 'read', async (dataset) => {
    const badItems = new BadItems(options.skipBad);
    const rows = requireSomeRows(dataset, chosenRows(dataset, options));
    const chosen = lists
      ? await listedParts(dataset, rows, lists, badItems, context)
      : await splitRows(dataset, rows, { weights, seed }, context);
    const parts = await writeSplit({ ...options, names }, chosen, context, (partRows, { folder, name, selection }) => {
      const staged = join(folder, name);
      mkdirSync(staged);
      const output = { staged, path: join(out, name), selection: { ...selection, where, top } };
      return writeChild(dataset, partRows, output, context);
    });
    await attachChildren(dataset, parts, { where, top, rows }, context);
    if (dataset.totals.photoCount > 0 && findField(dataset.fields, 'problem')?.origin !== 'dataset scan') {
      context.warn('The dataset is not scanned, so copies of a photo may lie in different parts.');
    }
    return { kind: 'dataset', path: out, count: rows.length, parts, skipped: badItems.skipped };
  });
}

/** A part for each list, and one more for what no list names. The lists are obeyed even where they cut a group. */
async function listedParts(
  dataset: Dataset,
  rows: Uint32Array,
  lists: string[],
  badItems: BadItems,
  context: Context,
): Promise<Uint32Array[]> {
  const rest = lists.length;
  const partOf = new Uint32Array(dataset.count).fill(rest);
  for (const [part, path] of lists.entries()) {
    for (const row of requiredRows(dataset, await readIdList(path, context.encoding), badItems)) {
      if (partOf[row] !== rest && partOf[row] !== part) {
        throw new BoxwoodError('duplicate-key', `${lists[partOf[row]]} names it too`, { path, key: dataset.idOf(row) });
      }
      partOf[row] = part;
    }
  }
  const parts = Array.from({ length: rest + 1 }, (_, part) => rows.filter((row) => partOf[row] === part));
  const empty = lists.find((_, part) => parts[part].length === 0);
  if (empty) throw new BoxwoodError('empty-input', 'it names none of the chosen samples', { path: empty });

  const groups = await sampleGroups(dataset, context);
  const [firstPart, isCut] = [new Int32Array(dataset.count).fill(-1), new Uint8Array(dataset.count)];
  for (const row of rows) {
    if (firstPart[groups[row]] < 0) firstPart[groups[row]] = partOf[row];
    else if (firstPart[groups[row]] !== partOf[row]) isCut[groups[row]] = 1;
  }
  const cut = isCut.reduce((a, b) => a + b, 0);
  if (cut > 0) {
    context.warn(`The lists cut ${counted(cut, 'group')} of duplicates or of samples that share a photo, which leaks.`);
  }
  return parts.filter(({ length }) => length > 0);
}
