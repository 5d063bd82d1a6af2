// Packs trimmed copies in the place of DBs, and makes their plans again. What is on disk stays as it is.
import { writeFileSync } from 'node:fs';
import { basename, join, posix, relative } from 'node:path';
import { BadItems } from '../../base/bad-items.ts';
import { Column, eachRow } from '../../base/columns.ts';
import type { Context } from '../../base/context.ts';
import { writeNbbRows } from '../../data/images/nbb-file.ts';
import { withPlanDatasets } from '../../data/plans/datasets.ts';
import { planDatasets } from '../../data/plans/make-plan.ts';
import { readPlan, readStoredPlan } from '../../data/plans/plan-file.ts';
import type { KeyTable } from '../../formats/text/key-table.ts';
import { NBB_FILE, PROVENANCE_FILE } from '../../storage/layouts.ts';
import { readCounts } from '../checking/check-images.ts';
import { inspectPath } from '../inspection/inspect.ts';
import { keyTableOf, withDatabases } from '../selection/collection.ts';
import { writeSelection } from '../selection/write-selection.ts';
import { filesUnder, type Contents } from './contents.ts';
import type { Trim } from './exclusions.ts';
import { withPlanMembers, type Holder } from './package-links.ts';

/** Writes the copies into `scratch`, and points `contents` at them. */
export async function applyTrims(
  contents: Contents,
  trims: Trim[],
  holders: Holder[],
  scratch: string,
  context: Context,
): Promise<void> {
  const copies = new Map<string, string>();
  for (const [index, trim] of trims.entries()) {
    copies.set(trim.dataset.path, await trimDb(contents, trim, join(scratch, `trimmed-${index}`), context));
  }
  for (const [index, holder] of holders.entries()) {
    if (holder.kind !== 'plan' || !holder.links.some(({ packed = '' }) => copies.has(packed))) continue;
    await planAgain(contents, holder, copies, join(scratch, `plan-${index}.json`), context);
  }
}

/** Returns the copy's LMDB folder. */
async function trimDb({ files }: Contents, trim: Trim, out: string, context: Context): Promise<string> {
  const { dataset, kept, fact } = trim;
  const { path, top } = await withDatabases({}, async (open) => {
    const db = open(dataset.source);
    const output = { out, force: false, selection: { export: true } };
    const { path } = await writeSelection([{ db, rows: kept }], output, context);
    // An image DB's nbb files lie beside its variant. Those of other rules serve the variant `all`.
    const top = path === out ? dataset.path : posix.dirname(dataset.path);
    for (const [name, file] of basename(dataset.path).startsWith('all') && path !== out ? files : []) {
      if (posix.dirname(name) !== top || !NBB_FILE.test(basename(name))) continue;
      await trimCounts(file, join(out, basename(name)), await keyTableOf(db, context), kept, context);
    }
    return { path, top };
  });
  for (const file of filesUnder(out)) {
    const name = file.startsWith(`${path}/`)
      ? posix.join(dataset.path, relative(path, file))
      : posix.join(top, relative(out, file));
    // The DB's own record says where its photos are and how it was built.
    if (basename(file) !== PROVENANCE_FILE) files.set(name, file);
  }
  const description = await inspectPath(path, {}, { ...context, warn: () => {} });
  dataset.description = { ...description, facts: [...description.facts, fact] };
  return path;
}

async function trimCounts(
  from: string,
  to: string,
  keys: KeyTable,
  kept: Uint32Array,
  context: Context,
): Promise<void> {
  const isKept = new Column();
  await eachRow(kept.length, context, (place) => isKept.set(kept[place], 1));
  const counts = await readCounts(from, keys, context);
  await writeNbbRows(
    to,
    keys,
    counts.rows.toArray(),
    (row) => (isKept.get(row) ? counts.get(row) : undefined),
    context,
  );
}

/** With the plan's own options and seed. Texts whose image is left out are bad items, and so leave the plan too. */
async function planAgain(
  { files, datasets: packed }: Contents,
  holder: Holder,
  copies: Map<string, string>,
  staged: string,
  context: Context,
): Promise<void> {
  const source = files.get(holder.path) as string;
  const plan = readPlan(source);
  const copyOf = (db: string): string =>
    copies.get(holder.links.find(({ target }) => target.path === db)?.packed ?? '') ?? db;
  const datasets = plan.datasets.map((set) => ({ ...set, text: copyOf(set.text), images: set.images.map(copyOf) }));
  await withPlanDatasets({ ...plan, datasets }, context, (opened) =>
    planDatasets(opened, plan.options, new BadItems(true), { staged, final: staged }, context),
  );
  const dataset = packed.find(({ path }) => path === holder.path);
  if (dataset) dataset.description = await inspectPath(staged, {}, context);
  writeFileSync(staged, withPlanMembers(staged, { datasets: readStoredPlan(source).datasets }));
  files.set(holder.path, staged);
}
