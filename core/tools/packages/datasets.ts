// A dataset in a package: a copy of its chosen samples, with their photos and what is attached.
import { basename, dirname, posix } from 'node:path';
import type { Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { counted, formatCount } from '../../base/wording.ts';
import { hasFilter, readAttachments, type Attachment } from '../../data/datasets/attachments.ts';
import { isDataset } from '../../data/datasets/dataset-file.ts';
import { withDataset, type Dataset } from '../../data/datasets/dataset.ts';
import { digestOfRows } from '../../data/datasets/digests.ts';
import { requireSomeRows } from '../../data/datasets/keying.ts';
import { warnOfLeftOut } from '../../data/datasets/left-out.ts';
import { withSelection, type SampleChoice } from '../../data/datasets/selection.ts';
import { stalenessOf } from '../../data/datasets/staleness.ts';
import { DATASET_FILE, PROVENANCE_FILE } from '../../storage/layouts.ts';
import { inspectPath } from '../inspection/inspect.ts';
import { planContents, type Contents, type PackedItem } from './contents.ts';
import type { Exclusions, LeftOut } from './exclusions.ts';
import { packagePaths } from './package-links.ts';

export interface PackedDataset {
  item: PackedItem;
  rows: Uint32Array;
  /** If a filter leaves samples out. */
  leftOut?: LeftOut;
  /** Those that hold for the copy. */
  attachments: Attachment[];
  /** Of all its photos, for an estimate. */
  photoBytes: number;
  /** For the card. */
  facts: [string, string][];
}

/** The contents that `paths` give, and with each dataset among them, what is attached to it. */
export async function planPackage(
  options: SampleChoice & Exclusions & { paths: string[] },
  context: Context,
): Promise<{ contents: Contents; datasets: PackedDataset[] }> {
  const { paths } = options;
  const named = await planContents(paths, context);
  const found = datasetsIn(named);
  if (found.length === 0) {
    if (hasFilter(options)) throw new BoxwoodError('usage', '--where and --top apply only to a dataset');
    return { contents: named, datasets: [] };
  }
  // A list that names its DB is not about the samples.
  if (options.exclude && !options.excludeFrom) {
    const hint = 'Leave samples out with --where, or make a dataset without them with "boxwood subset --exclude".';
    throw new BoxwoodError('usage', '--exclude does not apply to a dataset', { path: found[0].source }, { hint });
  }
  const datasets: PackedDataset[] = [];
  for (const item of found) {
    const planned = await withDataset(item.source, 'read', (dataset) =>
      planDataset(dataset, item, options, packagePaths(named), context),
    );
    datasets.push(planned);
  }

  // What lies in the folder of a filtered dataset may hold the other samples.
  const dropped = datasets.filter(({ leftOut }) => leftOut).flatMap(({ item }) => othersIn(named, item));
  for (const path of dropped) named.files.delete(path);
  const inPackage = packagePaths(named);
  const added = datasets
    .flatMap(({ attachments }) => attachments)
    .flatMap(({ kind, path }) => (kind === 'dataset' || inPackage(path) !== undefined ? [] : path));
  const contents = added.length > 0 ? await planContents([...paths, ...added], context) : named;
  for (const path of dropped) contents.files.delete(path);
  for (const { item, rows, facts } of datasets) {
    const description = await inspectPath(item.source, {}, context);
    const kept =
      rows.length < description.count ? description.facts.filter(([label]) => label === 'Fields') : description.facts;
    item.description = { ...description, count: rows.length, facts: [...kept, ...facts] };
    const place = contents.datasets.findIndex(({ path }) => path === item.path);
    contents.datasets[place < 0 ? contents.datasets.length : place] = item;
    contents.files.delete(posix.join(item.path, `${DATASET_FILE}-journal`));
  }
  return { contents, datasets };
}

/** Also those inside a folder, such as the parts of a split. */
function datasetsIn({ files }: Contents): PackedItem[] {
  return [...files]
    .filter(([path, file]) => path.includes('/') && basename(file) === DATASET_FILE && isDataset(dirname(file)))
    .map(([path, file]) => ({ path: posix.dirname(path), source: dirname(file) }));
}

function othersIn({ files }: Contents, { path }: PackedItem): string[] {
  const own = [DATASET_FILE, PROVENANCE_FILE].map((name) => posix.join(path, name));
  return [...files.keys()].filter((name) => name.startsWith(`${path}/`) && !own.includes(name));
}

function planDataset(
  dataset: Dataset,
  item: PackedItem,
  choice: SampleChoice,
  inPackage: (path: string) => string | undefined,
  { warn }: Context,
): PackedDataset {
  const { rows, account } = withSelection(dataset, choice, (selection) => ({
    rows: requireSomeRows(dataset, selection.rows()),
    account: selection.account(),
  }));
  warnOfLeftOut(dataset, rows, { warn });
  const { count: total } = dataset;
  const leftOut =
    rows.length < total ? { path: item.path, kind: 'dataset', count: total - rows.length, total } : undefined;
  const attachments = readAttachments(dataset).flatMap((attachment) => {
    const { kind, path, idsAre, rowsDigest } = attachment;
    const stale = stalenessOf(dataset, attachment);
    const isOfTheseRows = rowsDigest === digestOfRows(rows) && idsAre !== 'position';
    const objection =
      stale && stale.cause !== 'filter'
        ? stale.reason
        : leftOut && !isOfTheseRows && 'was not made from just the samples that the filter keeps';
    if (!objection) return leftOut ? { ...attachment, where: undefined, top: undefined } : attachment;
    // One that lies in the dataset's folder was not asked for.
    const isNamed = inPackage(path)?.startsWith(`${item.path}/`) === false;
    const fate = isNamed ? 'is packed, but is not attached to the dataset there' : 'does not go with the dataset';
    if (kind !== 'dataset') warn(`${isNamed ? inPackage(path) : path} ${fate}, since it ${objection}.`);
    return [];
  });
  const removed = account.map(({ rule, removed }) => `${formatCount(removed)} by ${rule}`).join('\n');
  const facts: [string, string][] = leftOut
    ? [
        ['Samples', `${formatCount(rows.length)} of ${counted(total, 'sample')}`],
        ['Left out', removed],
      ]
    : [];
  const sizes = 'SELECT total(size) FROM (SELECT DISTINCT container, name, offset, size FROM photos)';
  return { item, rows, leftOut, attachments, photoBytes: dataset.value<number>(sizes) ?? 0, facts };
}
