// Clears a folder of working files, in which people may have left files of their own.
import { existsSync, rmdirSync } from 'node:fs';
import { join } from 'node:path';
import { removeTree } from '../base/files.ts';
import type { FolderLayout } from './layouts.ts';
import { ownershipOf } from './ownership.ts';

/** The layout's marker goes last, so that what a kill leaves is still known. The folder goes if nothing else is in it. */
export function removeOwnEntries(folder: string, layout: FolderLayout): void {
  if (!existsSync(folder)) return;
  for (const entry of ownershipOf(folder, layout).own.toReversed()) removeTree(join(folder, entry));
  removeIfEmpty(folder);
}

export function removeIfEmpty(folder: string): void {
  try {
    rmdirSync(folder);
  } catch {
    // It is gone, or is a link, or holds someone's files.
  }
}
