// `dataset export`.
import { writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { BadItems, type SkippedItem } from '../../base/bad-items.ts';
import type { Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { sizeOnDisk } from '../../base/files.ts';
import { Random } from '../../base/random.ts';
import { counted, someOf } from '../../base/wording.ts';
import { followContainer } from '../../data/datasets/containers.ts';
import { withDataset, type Dataset } from '../../data/datasets/dataset.ts';
import { findField } from '../../data/datasets/fields.ts';
import { warnOfLeftOut } from '../../data/datasets/left-out.ts';
import { isSequential } from '../../data/datasets/member-reader.ts';
import { withSelection, type RuleAccount, type SampleChoice } from '../../data/datasets/selection.ts';
import { writeOutput, type StagedOutput } from '../../storage/atomic-output.ts';
import { LAYOUTS } from '../../storage/layouts.ts';
import { writeProvenance } from '../../storage/provenance.ts';
import { exportCard } from './card.ts';
import type { Chosen, ExportFormat, FormatFlags, FormatName, Plan, WrittenSplit } from './format.ts';
import { EXPORT_FORMATS } from './formats.ts';
import { gatherSamples, type Spool } from './gather.ts';
import { SampleLoader } from './sample-loader.ts';
import { splitter, type SplitFlags } from './splits.ts';
import { countWhere, surveySamples } from './survey.ts';
import { writeSplits } from './write-splits.ts';

const FLAG_NAMES: Record<keyof FormatFlags, string> = {
  shardSize: '--shard-size',
  metadata: '--metadata',
  prompt: '--prompt',
  keepPaths: '--keep-paths',
};

export interface ExportOptions extends SampleChoice, SplitFlags, FormatFlags {
  dataset: string;
  format: FormatName;
  out: string;
  shuffle: boolean;
  title?: string;
  license?: string;
  skipBad: boolean;
  threads?: number;
  force: boolean;
}

export interface ExportResult {
  path: string;
  format: FormatName;
  count: number;
  /** The samples of the whole dataset. */
  total: number;
  bytes: number;
  splits: WrittenSplit[];
  /** By each rule of the filter, and last as bad items. */
  removed: RuleAccount[];
  skipped: SkippedItem[];
}

export async function exportDataset(options: ExportOptions, context: Context): Promise<ExportResult> {
  const { out, force } = options;
  for (const [flag, name] of Object.entries(FLAG_NAMES) as [keyof FormatFlags, string][]) {
    if ((options[flag] ?? false) === false || EXPORT_FORMATS[options.format].obeys.includes(flag)) continue;
    throw new BoxwoodError('usage', `${name} does not apply to --format ${options.format}`);
  }
  return withDataset(options.dataset, 'read', (dataset) => {
    // While this reads, no other command can change the fields that the filter and the types were taken from.
    dataset.db.exec('BEGIN');
    const places = dataset.containers.map((container) => followContainer(dataset.folder, container).path);
    const output = { path: out, force, folder: LAYOUTS.datasetExport, sources: [dataset.folder, ...places] };
    return writeOutput(output, context, (staged) => writeExport(dataset, options, staged, context));
  });
}

async function writeExport(
  dataset: Dataset,
  options: ExportOptions,
  { path: folder, scratch }: StagedOutput,
  context: Context,
): Promise<ExportResult> {
  const { where, top, fractions, splitBy, shuffle, seed, shardSize, metadata, prompt, keepPaths } = options;
  const format = EXPORT_FORMATS[options.format];
  const flags = { shardSize, metadata, prompt, keepPaths };
  const split = splitter(dataset, options);
  const [kept, removed] = withSelection(
    dataset,
    options,
    (selection) => [selection.rows(), selection.account()] as const,
  );
  if (kept.length === 0) throw new BoxwoodError('empty-input', 'the filter keeps no sample', { path: dataset.folder });

  // Bad samples are found first, so that they leave no shard short. That reading also fills the spool.
  const needsOrder = !keepPaths && dataset.containers.some(({ kind }) => isSequential(kind));
  const spool: Spool | undefined =
    needsOrder && shuffle ? { path: join(scratch, 'spool'), offsets: new Float64Array(dataset.count) } : undefined;
  const bad = new BadItems(options.skipBad);
  let rows = kept;
  if (spool ?? options.skipBad) {
    const loader = new SampleLoader(dataset, format, flags);
    rows = await gatherSamples(dataset, kept, { loader, bad, spool }, context).finally(() => loader.close());
    bad.requireSome(rows.length, 'sample', { path: dataset.folder });
    for (const [code, items] of Map.groupBy(bad.skipped, (item) => item.code)) {
      removed.push({ rule: `bad item: ${code}`, removed: items.length });
    }
  }

  const chosen: Chosen = { dataset, rows, survey: await surveySamples(dataset, rows, context) };
  const { splits, notes: splitNotes } = await split(rows.slice(), context);
  if (shuffle) for (const [index, part] of splits.entries()) new Random(seed, index + 1).shuffle(part.rows);
  const { mostPhotos } = chosen.survey;
  const plan: Plan = { folder, flags, mostPhotos, ...(await format.plan(chosen, flags, context)) };
  // Each thread would inflate or decode all of such a container.
  const threads = needsOrder && !spool ? 1 : options.threads;
  const written = await writeSplits(chosen, splits, { format: options.format, plan, spool, threads }, context);
  const { features, notes: formatNotes = [] } = await format.finish(written, plan, chosen, context);

  const notes = [...sampleNotes(chosen, format, plan), ...splitNotes, ...formatNotes];
  for (const note of notes) context.warn(note);
  warnOfLeftOut(dataset, rows, context);
  const { title = basename(dataset.folder), license } = options;
  const summary = { format: options.format, splits: written.splits, total: dataset.count, removed };
  const card = exportCard({ ...summary, title, license, features, method: methodOf(options), notes });
  writeFileSync(join(folder, 'README.md'), card);
  const names = splits.map(({ name }) => name);
  writeProvenance(folder, {
    kind: LAYOUTS.datasetExport.kind,
    sources: [dataset.folder],
    options: { format: options.format, splits: names, where, top, fractions, splitBy, shuffle, seed, ...flags },
  });
  return { ...summary, path: options.out, count: rows.length, bytes: sizeOnDisk(folder), skipped: bad.skipped };
}

function methodOf({ fractions, splitBy, shuffle, seed }: ExportOptions): string[] {
  const drawn = `The splits were drawn as ${fractions?.join(' : ')} with the seed ${seed}. Known duplicates, and samples that share a photo, lie in one split.`;
  return [
    ...(fractions ? [drawn] : []),
    ...(splitBy === undefined ? [] : [`The splits follow the field "${splitBy}".`]),
    shuffle ? `The samples are shuffled with the seed ${seed}.` : "The samples are in the dataset's order.",
  ];
}

function sampleNotes({ dataset, rows, survey }: Chosen, format: ExportFormat, { layout }: Plan): string[] {
  const isScanned = (findField(dataset.fields, 'problem')?.origin ?? 'source') !== 'source';
  const problems = isScanned ? countWhere(dataset, rows, 'problem', (column) => `${column} IS NOT NULL`) : 0;
  const renamed = [...layout.fieldKeys].flatMap(([name, key]) => (name === key ? [] : `"${name}" as "${key}"`));
  const quoted = (keys: string[]): string => someOf(keys.map((key) => `"${key}"`));
  const extras = (): string[] =>
    dataset.rows<[string]>('SELECT DISTINCT coalesce(field, name) FROM extras LIMIT 20').flat();
  return [
    problems > 0 &&
      `The scan found a problem in ${counted(problems, 'exported sample')}. --where "problem IS NULL" leaves such samples out.`,
    renamed.length > 0 && `Fields whose names the format needs are renamed: ${someOf(renamed)}.`,
    layout.jsonText.length > 0 && `Stored as JSON text, since the values have no one type: ${quoted(layout.jsonText)}.`,
    layout.base64.length > 0 && `Stored as base64, since the values are bytes: ${quoted(layout.base64)}.`,
    survey.extras > 0 &&
      !format.carriesExtras &&
      `Left out, since only shards can hold them: the samples' ${counted(survey.extras, 'other file')} (${someOf(extras())}).`,
  ].filter((note) => note !== false);
}
