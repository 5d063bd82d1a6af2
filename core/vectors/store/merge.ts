// Joins what ranks saved: Megatron's `<rank>.pkl`, or any vector files or stores named by rank.
import { readdirSync, rmdirSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { BadItems } from '../../base/bad-items.ts';
import type { Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { someOf } from '../../base/wording.ts';
import { isFolder, requireExisting, visibleEntries } from '../../storage/files.ts';
import { openVectorSources, requireOneDim } from '../sources/formats.ts';
import type { VectorSource } from '../sources/source.ts';
import { formatOfName, writeExport } from './export.ts';
import { writeStore } from './import.ts';

export interface MergeOptions {
  folder: string;
  out: string;
  world?: number;
  removeShards: boolean;
  force: boolean;
}

export interface MergedShards {
  path: string;
  count: number;
  dim: number;
  shards: number;
}

export async function mergeShards(options: MergeOptions, context: Context): Promise<MergedShards> {
  const { folder, out, force } = options;
  const shards = listShards(options, context);
  const sources: VectorSource[] = [];
  for (const shard of shards) {
    try {
      sources.push(...(await openVectorSources([shard])));
    } catch (error) {
      // A rank may have had no rows.
      if ((error as BoxwoodError).code !== 'empty-input') throw error;
    }
  }
  if (sources.length === 0) throw new BoxwoodError('empty-input', 'every shard is empty', { path: folder });
  requireOneDim(sources);
  const writing = formatOfName(out)
    ? writeExport(sources, { out, force }, context)
    : writeStore(sources, { files: shards, out, force }, context);
  const { count, dim } = await writing.catch(async (error: BoxwoodError) => {
    throw error.code === 'duplicate-key' ? await overlap(error, sources, context) : error;
  });
  if (options.removeShards) {
    for (const shard of shards) rmSync(shard, { recursive: true });
    if (readdirSync(folder).length === 0) rmdirSync(folder);
  }
  return { path: out, count, dim, shards: shards.length };
}

/** In rank order. A missing or stale shard would otherwise pass unnoticed. */
function listShards({ folder, out, world }: MergeOptions, context: Context): string[] {
  requireExisting(folder);
  const fail = (code: 'not-found' | 'ambiguous' | 'empty-input' | 'unknown-format', reason: string): BoxwoodError =>
    new BoxwoodError(code, reason, { path: folder });
  if (!isFolder(folder)) throw fail('unknown-format', 'this is a file, where a folder of shards is expected');
  const names = visibleEntries(folder).filter((name) => join(folder, name) !== out);
  const byRank = Map.groupBy(names, (name) =>
    Number(/^(?:.*[_-]|rank|shard|part)?(\d+)(\.[a-z]\w*)?$/i.exec(name)?.[1]),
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
