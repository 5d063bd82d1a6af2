// `dataset create`: reads sources into a new dataset. Nothing is copied.
import { existsSync } from 'node:fs';
import { braceExpand } from 'minimatch';
import { BadItems, type SkippedItem } from '../../base/bad-items.ts';
import type { Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { realPath, requireExisting } from '../../base/files.ts';
import { PassedOverList, type PassedOver } from '../../base/passed-over.ts';
import { withDataset } from '../../data/datasets/dataset.ts';
import { writeDataset } from '../../data/datasets/write-dataset.ts';
import { expandGlob } from '../../storage/globs.ts';
import type { SourceFlags } from './format.ts';
import { claimSources, refuseSource, takePhotoFolders, type Claim } from './formats.ts';
import { formatLeftOut, LeftOutList, type LeftOut } from './left-out.ts';
import { PhotoReport } from './naming/photo-report.ts';

export interface CreateRequest extends SourceFlags {
  sources: string[];
  out: string;
  force: boolean;
  skipBad: boolean;
  threads?: number;
  encoding?: string;
}

export interface CreatedDataset {
  path: string;
  count: number;
  /** The titles of the sources' formats. */
  readAs: string[];
  photoCount: number;
  textCount: number;
  fields: string[];
  /** Where the photos that the sources name were looked for. */
  photoFolders: string[];
  missingPhotos: number;
  /** The samples whose id was taken by an earlier one. */
  renamed: number;
  skipped: SkippedItem[];
  passedOver: PassedOver[];
  leftOut: LeftOut[];
}

export async function createDataset(request: CreateRequest, context: Context): Promise<CreatedDataset> {
  const { sources: patterns, out, force, skipBad, threads, encoding: _encoding, ...flags } = request;
  const sources = expandSources(patterns);
  const { claims, photoFolders } = await claimAll(sources, flags, context);

  const lists = { bad: new BadItems(skipBad), passedOver: new PassedOverList(), leftOut: new LeftOutList() };
  const photoReport = new PhotoReport();
  const output = { out, force, sources, options: { ...flags } };
  const { count, repeatedIds } = await writeDataset(output, context, async (sink, scratch) => {
    for (const { format, paths } of claims)
      await format.read(paths, { flags, threads, context, sink, scratch, photoFolders, photoReport, ...lists });
    lists.bad.requireSome(sink.count, 'sample', { path: sources[0] });
    if (flags.photos && photoReport.foundCount + photoReport.missingCount === 0) {
      throw new BoxwoodError('usage', '--photos does not apply to this source, which names no photo file');
    }
  });
  const leftOut = lists.leftOut.entries;
  for (const entry of leftOut) context.warn(`Left out ${formatLeftOut(entry)}`);
  for (const warning of photoReport.warnings) context.warn(warning);
  return withDataset(out, 'read', (dataset) => ({
    path: out,
    count,
    readAs: claims.map(({ format }) => format.title),
    ...dataset.totals,
    fields: dataset.fields.map(({ name }) => name),
    photoFolders: [...photoReport.folders],
    missingPhotos: photoReport.missingCount,
    renamed: repeatedIds?.count ?? 0,
    skipped: lists.bad.skipped,
    passedOver: lists.passedOver.entries,
    leftOut,
  }));
}

/** Refuses a source that no format reads, and a flag that none obeys. */
export async function claimAll(
  sources: readonly string[],
  flags: SourceFlags,
  context: Context,
): ReturnType<typeof takePhotoFolders> {
  if (flags.photos) requireExisting(flags.photos);
  const { claims, unknown } = await claimSources(sources, flags, context);
  if (unknown.length > 0) await refuseSource(unknown[0], flags, context);
  const taken = await takePhotoFolders(claims, flags);
  refuseIdleFlags(flags, taken.claims);
  return taken;
}

/** Shards are usually named by a pattern in quotes, such as `cc12m-{0000..0099}.tar`. */
function expandSources(patterns: readonly string[]): string[] {
  const paths = patterns
    .flatMap((pattern) => (existsSync(pattern) ? pattern : braceExpand(pattern)))
    .flatMap((pattern) => {
      const matches = expandGlob(pattern);
      return matches.length > 0 ? matches : pattern;
    });
  const seen = new Set<string>();
  for (const path of paths) {
    requireExisting(path);
    if (seen.has(realPath(path))) throw new BoxwoodError('usage', 'this source is given twice', { path });
    seen.add(realPath(path));
  }
  return paths;
}

function refuseIdleFlags(flags: SourceFlags, claims: readonly Claim[]): void {
  for (const [name, value] of Object.entries(flags)) {
    if (value === undefined || claims.some(({ format }) => format.obeys.includes(name as keyof SourceFlags))) continue;
    const flag = name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
    throw new BoxwoodError('usage', `--${flag} does not apply to this source (${claims[0].format.title})`);
  }
}
