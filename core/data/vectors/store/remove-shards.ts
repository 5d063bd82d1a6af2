// `vectors merge --remove-shards` deletes only what the output now holds.
import { lstatSync, readdirSync, rmdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { BoxwoodError } from '../../../base/errors.ts';
import { isFolder, removeTree } from '../../../base/files.ts';
import { someOf } from '../../../base/wording.ts';
import { LAYOUTS } from '../../../storage/layouts.ts';
import { layoutOf, ownershipOf } from '../../../storage/ownership.ts';
import { droppedFrom } from '../dropped.ts';
import type { VectorSource } from '../sources/source.ts';
import { isStore } from './vector-store.ts';

export interface Shard {
  path: string;
  /** None if the rank had no rows. */
  sources: VectorSource[];
  idsFiles: string[];
}

export function requireRemovable({ path, sources }: Shard, keepsMetadata: boolean): void {
  const isMoreThanVectors = !isStore(path) && (layoutOf(path) || sources.some((source) => isFolder(source.path)));
  const lost = isMoreThanVectors
    ? ['what it holds besides vectors']
    : sources.flatMap((source) => droppedFrom(source, keepsMetadata));
  if (lost.length === 0) return;
  const reason = `--remove-shards would lose ${someOf(lost)}, which the output does not get`;
  throw new BoxwoodError('output-conflict', reason, { path }, { hint: 'Merge without it.' });
}

/** A shard that is a link loses only the link. Gives what stays in the shards' folders. */
export function removeShards(folder: string, shards: Shard[]): string[] {
  const remove = (file: string): void => removeTree(file, dirname(folder));
  const kept = shards.flatMap(({ path, sources, idsFiles }) => {
    if (!lstatSync(path).isDirectory()) {
      for (const file of isFolder(path) ? [path] : [path, ...idsFiles]) remove(file);
      return [];
    }
    const own = isStore(path)
      ? ownershipOf(path, LAYOUTS.store).own.map((name) => join(path, name))
      : [...sources.map((source) => source.path), ...idsFiles];
    for (const file of own) remove(file);
    return removeIfEmpty(path);
  });
  removeIfEmpty(folder);
  return kept;
}

function removeIfEmpty(folder: string): string[] {
  const left = readdirSync(folder).map((name) => join(folder, name));
  if (left.length === 0 && lstatSync(folder).isDirectory()) rmdirSync(folder);
  return left;
}
