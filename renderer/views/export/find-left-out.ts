// Turns what is marked as left out, and a dataset's filter, into the inputs of `export`.
import type { SampleChoice } from '../../../core/data/datasets/selection.ts';
import { LEFT_OUT_TAG } from '../../../core/workbench/model.ts';
import type { Input } from '../../forms/form-values.ts';
import { leftOutRule, withoutLeftOut } from '../../selections/left-out.ts';
import { tags } from '../../selections/tags.svelte.ts';
import { call, query } from '../../state/bridge.ts';
import { workbench } from '../../state/workbench.svelte.ts';

export interface LeftOutMarks {
  added: Input;
  /** How many samples are marked. */
  samples: number;
  /** The marks that DBs have of their own. */
  records: { path: string; ids: string[] }[];
}

/** Without `leaves`, marks are counted and not obeyed. */
export async function findLeftOut(paths: string[], typed: SampleChoice, leaves: boolean): Promise<LeftOutMarks> {
  const ticked = paths.flatMap((path) => workbench.item(path) ?? []);
  await Promise.all(ticked.map(({ path }) => tags.load(path)));
  const choices = new Map<string, SampleChoice>();
  let samples = 0;
  for (const owner of new Set(ticked.flatMap((item) => workbench.ownerOf(item)?.path ?? []))) {
    const { where, top } = paths.includes(owner) ? typed : {};
    choices.set(owner, { where: leaves ? await withoutLeftOut(owner, where) : where, top });
    samples += (await leftOutRule(owner))?.count ?? 0;
  }
  const narrows = (owner = ''): boolean => (choices.get(owner)?.where ?? choices.get(owner)?.top) !== undefined;
  // A whole dataset brings its attachments, ticked or not.
  const brought = ticked.flatMap(({ path, attachments = [] }) => (narrows(path) ? [] : attachments));
  const databases = workbench
    .itemsOf('image-db', 'text-db')
    .filter(({ path }) => [...paths, ...brought].includes(path));

  const records: LeftOutMarks['records'] = [];
  const [exclude, excludeFrom]: string[][] = [[], []];
  for (const item of databases) {
    const { path } = item;
    const own = [...tags.idsWith(path, LEFT_OUT_TAG)];
    if (own.length > 0) records.push({ path, ids: own });
    const dataset = workbench.ownerOf(item)?.path;
    const outside =
      dataset && narrows(dataset)
        ? await query('lookup records outside', { dataset, path, ...choices.get(dataset) })
        : [];
    const ids = [...new Set([...(leaves ? own : []), ...outside])];
    if (ids.length === 0) continue;
    exclude.push(await call('selections.keep', { ids }));
    excludeFrom.push(path);
  }
  // One filter serves all the datasets of a package.
  const where = paths.map((path) => choices.get(path)?.where).find((filter) => filter && filter !== typed.where);
  return {
    added: { where: where ?? typed.where, ...(exclude.length > 0 && { exclude, excludeFrom }) },
    samples,
    records,
  };
}
