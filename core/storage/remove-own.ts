// Clears a folder of working files, in which people may have left files of their own.
import { existsSync, rmdirSync } from 'node:fs';
import { join } from 'node:path';
import { removeTree } from '../base/files.ts';
import type { FolderLayout } from './layouts.ts';
import { ownershipOf } from './ownership.ts';

/** Removes the marker last, so that the folder is still recognised after a kill, and then the folder if it is empty. */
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
