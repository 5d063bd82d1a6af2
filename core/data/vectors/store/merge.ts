// Joins what ranks saved: Megatron's `<rank>.pkl`, or any vector files or stores named by rank.
import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { BadItems } from '../../../base/bad-items.ts';
import type { Context } from '../../../base/context.ts';
import { BoxwoodError } from '../../../base/errors.ts';
import { isFile, isFolder, isWithin, realPath, requireExisting, visibleEntries } from '../../../base/files.ts';
import { someOf } from '../../../base/wording.ts';
import type { OutputChoice } from '../../../storage/atomic-output.ts';
import { isDangling } from '../../../storage/dangling.ts';
import { outputConflict } from '../../../storage/replaceable.ts';
import { clearUp } from '../../../storage/remove-own.ts';
import { modelOfAll } from '../same-model.ts';
import { findVectorFiles, openVectorSources, requireOneDim } from '../sources/formats.ts';
import type { VectorSource } from '../sources/source.ts';
import { formatOfName, writeExport } from './export.ts';
import { IDS_SUFFIX, withIdsFrom } from './ids-beside.ts';
import { writeStore } from './import.ts';
import { removeShards, requireRemovable, type Shard } from './remove-shards.ts';

export interface MergeOptions extends OutputChoice {
  folder: string;
  world?: number;
  removeShards: boolean;
  mixModels?: boolean;
}

export interface MergedShards {
  path: string;
  count: number;
  dim: number;
  shards: number;
}

export async function mergeShards(options: MergeOptions, context: Context): Promise<MergedShards> {
  const { folder, out, force, mixModels } = options;
  const files = listShards(options, context);
  const shards: Shard[] = [];
  for (const file of files) shards.push(await openShard(file));
  const sources = shards.flatMap((shard) => shard.sources);
  if (sources.length === 0) throw new BoxwoodError('empty-input', 'every shard is empty', { path: folder });
  requireOneDim(sources);
  if (formatOfName(out)) modelOfAll(sources, mixModels, context);
  const unnamed = sources.find(({ hasIds, count }) => !hasIds && count !== 0);
  if (unnamed && shards.some(({ idsFiles }) => idsFiles.length > 0))
    throw new BoxwoodError('not-found', `it has no ${IDS_SUFFIX} file, as other shards do`, { path: unnamed.path });
  if (options.removeShards) for (const shard of shards) requireRemovable(shard, !formatOfName(out));
  const writing = formatOfName(out)
    ? writeExport(sources, { out, force }, context)
    : writeStore(sources, { files, out, force, mixModels }, context);
  const { count, dim } = await writing.catch(async (error: BoxwoodError) => {
    throw error.code === 'duplicate-key' ? await overlap(error, sources, context) : error;
  });
  clearUp(folder, context, () => {
    const kept = options.removeShards ? removeShards(folder, shards) : [];
    if (kept.length > 0) context.warn(`Not merged, and so kept: ${someOf(kept)}`);
  });
  return { path: out, count, dim, shards: shards.length };
}

/** NaN for a name that is no shard's. */
function rankOf(name: string): number {
  return Number(/^(?:.*[_-]|rank|shard|part)?(\d+)(\.[a-z]\w*)?$/i.exec(name)?.[1]);
}

async function openShard(path: string): Promise<Shard> {
  let sources: VectorSource[] = [];
  try {
    sources = await openVectorSources([path]);
  } catch (error) {
    // A rank may have had no rows, and its shard is then empty.
    if ((error as BoxwoodError).code !== 'empty-input' || findVectorFiles(path).length > 1) throw error;
  }
  const hasIdsFile = (source: VectorSource): boolean =>
    isFile(source.path) && (existsSync(source.path + IDS_SUFFIX) || isDangling(source.path + IDS_SUFFIX));
  return {
    path,
    sources: sources.map((source) => (hasIdsFile(source) ? withIdsFrom(source.path + IDS_SUFFIX, source) : source)),
    idsFiles: sources.filter(hasIdsFile).map((source) => source.path + IDS_SUFFIX),
  };
}

/** In rank order. A missing or stale shard would otherwise pass unnoticed. */
function listShards({ folder, out, world }: MergeOptions, context: Context): string[] {
  requireExisting(folder);
  const fail = (code: 'not-found' | 'ambiguous' | 'empty-input' | 'unknown-format', reason: string): BoxwoodError =>
    new BoxwoodError(code, reason, { path: folder });
  if (!isFolder(folder)) throw fail('unknown-format', 'this is a file, where a folder of shards is expected');
  const entries = visibleEntries(folder);
  const target = realPath(out);
  const holder = entries.find((name) => rankOf(name) >= 0 && isWithin(realPath(join(folder, name)), target));
  if (holder) throw outputConflict(`this is the shard ${holder}, or lies inside it`, out);
  const isEarlierOutput = (name: string): boolean =>
    [target, target + IDS_SUFFIX].includes(realPath(join(folder, name)));
  const isShardsIds = (name: string): boolean => name.endsWith(IDS_SUFFIX) && rankOf(basename(name, IDS_SUFFIX)) >= 0;
  const names = entries.filter((name) => !isEarlierOutput(name));
  const orphan = names.find((name) => isShardsIds(name) && !names.includes(basename(name, IDS_SUFFIX)));
  if (orphan) throw fail('not-found', `the shard whose ids are in ${orphan} is missing`);
  const byRank = Map.groupBy(
    names.filter((name) => !isShardsIds(name)),
    rankOf,
  );
  const others = byRank.get(NaN);
  byRank.delete(NaN);
  if (byRank.size === 0) throw fail('empty-input', 'it holds no shards, which are named by rank: 0.pkl, 1.pkl, …');
  const stray = others?.find(formatOfName);
  if (stray) throw fail('ambiguous', `${stray} is not named by a rank; move it away`);
  if (others) context.warn(`${folder}: not shards, and left out: ${someOf(others)}`);
  for (const [rank, files] of byRank) {
    if (files.length > 1) throw fail('ambiguous', `rank ${rank} has several shards: ${someOf(files)}`);
    if (world !== undefined && rank >= world) throw fail('ambiguous', `${files[0]} is outside a world of ${world}`);
  }
  return Array.from({ length: world ?? byRank.size }, (_, rank) => {
    const name = byRank.get(rank)?.[0];
    if (name === undefined) throw fail('not-found', `the shard of rank ${rank} is missing`);
    return join(folder, name);
  });
}

/** Names the other shard too. */
async function overlap({ place }: BoxwoodError, sources: VectorSource[], context: Context): Promise<BoxwoodError> {
  const holds = async (source: VectorSource): Promise<boolean> => {
    for await (const { ids } of source.blocks({ bad: new BadItems(true), context })) {
      if (ids?.some((id: string | bigint) => String(id) === place.key)) return true;
    }
    return false;
  };
  let first = 0;
  while (first < sources.length - 1 && !(await holds(sources[first]))) first++;
  const reason = `the shards overlap: this id is already in ${basename(sources[first].path)}. Nothing was changed`;
  return new BoxwoodError('duplicate-key', reason, place);
}
