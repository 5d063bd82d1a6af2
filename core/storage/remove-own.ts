// Clears a folder of working files, in which people may have left files of their own.
import { existsSync, rmdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Context } from '../base/context.ts';
import { toBoxwoodError } from '../base/errors.ts';
import { removeTree } from '../base/files.ts';
import type { FolderLayout } from './layouts.ts';
import { ownershipOf } from './ownership.ts';

/** Removes the marker last, so that the folder is still recognised after a kill, and then the folder if it is empty. */
export function removeOwnEntries(folder: string, layout: FolderLayout, staying = dirname(folder)): void {
  if (!existsSync(folder)) return;
  for (const entry of ownershipOf(folder, layout).own.toReversed()) removeTree(join(folder, entry), staying);
  removeIfEmpty(folder);
}

export function removeIfEmpty(folder: string): void {
  try {
    rmdirSync(folder);
  } catch {
    // It is gone, or is a link, or holds someone's files.
  }
}

/** Once the work is done or has failed, a failure to clear up must not take the place of that outcome. */
export function clearUp(folder: string, context: Partial<Pick<Context, 'warn'>>, remove: () => void): void {
  try {
    remove();
  } catch (error) {
    // Node's message for a folder starts with a comma.
    const reason = toBoxwoodError(error).reason.replace(/^, (Unknown error: )?/, '');
    context.warn?.(
      `Some working files in ${folder} could not be removed (${reason}). Delete them when nothing uses them.`,
    );
  }
}
