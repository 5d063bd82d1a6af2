// Replaces an output entry by entry, in a folder that also holds someone else's files. Those are never moved.
import { existsSync, lstatSync, mkdirSync, readdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import type { Move } from '../native/kernels.ts';
import type { Ownership } from './ownership.ts';
import { outputConflict } from './replaceable.ts';

/** Where the old entries go, in the staging folder. */
const WITHDRAWN = 'withdrawn';
/** The staged output takes this name once all the old entries have left. */
const PLACING = 'placing';

/**
 * The renames that put `written`, the entries of the staged output, in the place of `old`. The entry that marks the
 * kind leaves first and arrives last, so that a mixture never passes for an output.
 */
export function planExchange(staging: string, target: string, old: Ownership, written: string[]): Move[] {
  const staged = join(staging, 'new');
  const withdrawn = join(staging, WITHDRAWN);
  const placing = join(staging, PLACING);
  const shared = new Set(old.shared);
  const strangers = new Set(old.strangers);
  function arrivals(entry: string): string[] {
    if (shared.has(entry) && entryAt(join(staged, entry)) === 'folder') {
      return readdirSync(join(staged, entry)).flatMap((name) => arrivals(join(entry, name)));
    }
    if (!strangers.has(entry) && !shared.has(entry)) return [entry];
    throw outputConflict(`the output needs the name ${entry}, which something that Boxwood did not write has`, target);
  }
  const arriving = written.toReversed().flatMap(arrivals);
  for (const folder of ['', ...shared]) mkdirSync(join(withdrawn, folder));
  return [
    ...old.own.map((entry) => ({ from: join(target, entry), to: join(withdrawn, entry) })),
    { from: staged, to: placing },
    ...arriving.map((entry) => ({ from: join(placing, entry), to: join(target, entry) })),
  ];
}

/** Clears up after an exchange. One that a power cut stopped is finished if the old entries had left, else undone. */
export function finishExchange(staging: string, target: string, discard: (folder: string) => void): void {
  const withdrawn = join(staging, WITHDRAWN);
  const placing = join(staging, PLACING);
  const rest = [placing, withdrawn].find((folder) => existsSync(folder));
  if (!rest) return;
  if (entryAt(rest) === 'folder') moveInto(rest, target);
  // `placing` goes last: if `withdrawn` were left alone, the next build would put the old entries back.
  discard(withdrawn);
  discard(placing);
}

function moveInto(from: string, to: string): void {
  const present = entryAt(to);
  if (!present) renameSync(from, to);
  else if (present === 'folder' && entryAt(from) === 'folder') {
    for (const name of readdirSync(from)) moveInto(join(from, name), join(to, name));
  }
}

function entryAt(path: string): 'file' | 'folder' | undefined {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  return stats && (stats.isDirectory() ? 'folder' : 'file');
}
