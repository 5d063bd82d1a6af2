// What `subset` and `split` share when they are given a dataset.
import type { BadItems } from '../../base/bad-items.ts';
import type { Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { sizeOnDisk } from '../../base/files.ts';
import { attachOutput } from '../../data/datasets/attachments.ts';
import { copySamples } from '../../data/datasets/copy-samples.ts';
import type { Dataset } from '../../data/datasets/dataset.ts';
import type { SampleChoice } from '../../data/datasets/selection.ts';
import { writeProvenance } from '../../storage/provenance.ts';
import { requireIds, type IdList } from './id-list.ts';
import type { Written } from './write-selection.ts';

/** A list's rows. `onUnknown` is given each id that the dataset lacks. */
export function listedRows(dataset: Dataset, list: IdList, onUnknown: (id: string) => void): number[] {
  requireIds(list, (id) => dataset.rowOf(id) !== undefined);
  return list.ids.flatMap((id) => dataset.rowOf(id) ?? (onUnknown(id), []));
}

/** An id that the dataset lacks is a bad item. */
export function requiredRows(dataset: Dataset, list: IdList, badItems: BadItems): number[] {
  return listedRows(dataset, list, (key) => {
    const hint = '--skip-bad goes on without such ids.';
    const place = { path: list.path, key };
    badItems.report(new BoxwoodError('unknown-key', `there is no such sample in ${dataset.folder}`, place, { hint }));
  });
}

export interface ChildOutput {
  /** An empty, staged folder. */
  staged: string;
  /** Where it will be. */
  path: string;
  /** How its samples were chosen, for its boxwood.json. */
  selection: object;
}

export async function writeChild(
  parent: Dataset,
  rows: Uint32Array,
  { staged, path, selection }: ChildOutput,
  context: Context,
): Promise<Written> {
  const checksum = await copySamples(parent, rows, staged, context);
  writeProvenance(staged, { kind: 'dataset', sources: [parent.folder], options: { selection, checksum } });
  return { kind: 'dataset', path, count: rows.length, bytes: sizeOnDisk(staged) };
}

/** `rows` are those that the filter kept. */
export async function attachChildren(
  { folder }: Dataset,
  children: Written[],
  choice: SampleChoice & { rows: Uint32Array },
  context: Context,
): Promise<void> {
  const { where, top, rows } = choice;
  for (const { path } of children) {
    if (!(await attachOutput(folder, { kind: 'dataset', path, idsAre: 'sample', where, top, rows }, context))) return;
  }
}
