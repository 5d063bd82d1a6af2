// Lists a folder for the file picker. It may hold millions of names on a slow disk, so nothing here waits long or blocks.
import { lstat, opendir, readlink, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import { toBoxwoodError } from '../base/errors.ts';
import { compareNames, matcherOf, matching, type FolderEntry, type FolderListing } from './folder-entries.ts';

export const MOST_LISTED = 500;
const MOST_NAMES = 3_000_000;
/** After this, the names that have been read so far are listed. */
const MOST_WAIT_MS = 500;
/** A large folder's names are kept this long after their last use, so that each typed letter need not read them again. */
const KEPT_MS = 20_000;
const NAMES_PER_TURN = 10_000;

/** One reading of a folder's names. */
class Reading {
  /** Folders, links and files. Only a `stat` can tell which of the other two a link is, and only listed ones get it. */
  readonly names: [string[], string[], string[]] = [[], [], []];
  readonly finished: Promise<void>;
  state: FolderListing['reading'] = 'going';
  count = 0;
  #isStopped = false;

  constructor(folder: string) {
    this.finished = this.#read(folder);
  }

  stop(): void {
    this.#isStopped = true;
  }

  async #read(folder: string): Promise<void> {
    for await (const entry of await opendir(folder, { bufferSize: 1024 })) {
      if (this.#isStopped || this.count === MOST_NAMES) return void (this.state = 'cut');
      this.names[entry.isDirectory() ? 0 : entry.isSymbolicLink() ? 1 : 2].push(entry.name);
      this.count++;
    }
    this.state = 'done';
  }
}

let kept: { folder: string; modified: number; reading: Reading; timer: NodeJS.Timeout } | undefined;

/** `~` is the home folder, and a relative path starts at the working folder. */
export function fullPath(typed: string): string {
  return resolve(typed.replace(/^~(?=\/|$)/, () => homedir()));
}

export async function listFolder(path: string, filter: string, hidden: boolean): Promise<FolderListing> {
  const folder = fullPath(path);
  // A folder that may be entered and not listed, as other users' homes often are, still gives what is asked for by name.
  const exact = /^\.{0,2}$|\//.test(filter) ? undefined : await describe(folder, filter);
  const named = exact ? [exact] : [];
  try {
    const reading = await namesOf(folder);
    const { state } = reading;
    const { first, total } = await firstMatches(reading, filter, hidden);
    const others = first.filter((name) => name !== exact?.name);
    const described = await Promise.all(
      others.map(async (name) => (await describe(folder, name)) ?? unusable(name, 'cannot be read')),
    );
    const entries = matching([...named, ...described], filter, hidden);
    return { folder, entries, total: Math.max(total, entries.length), reading: state };
  } catch (thrown) {
    const { code, reason } = toBoxwoodError(thrown);
    const problem = { reason, isMissing: code === 'not-found' };
    return { folder, entries: named, total: named.length, reading: 'done', problem };
  }
}

async function namesOf(folder: string): Promise<Reading> {
  const { mtimeMs: modified } = await stat(folder);
  // A folder that a job is filling changes all the time, and its reading must still come to an end.
  const isFresh = kept?.folder === folder && (kept.modified === modified || kept.reading.state === 'going');
  const reading = kept && isFresh ? kept.reading : new Reading(folder);
  try {
    await Promise.race([reading.finished, sleep(MOST_WAIT_MS, undefined, { ref: false })]);
  } catch (error) {
    if (kept?.reading === reading) forget();
    throw error;
  }
  if (kept?.reading === reading) kept.timer.refresh();
  else if (reading.state === 'going' || reading.count > NAMES_PER_TURN) {
    forget();
    kept = { folder, modified, reading, timer: setTimeout(forget, KEPT_MS).unref() };
  }
  return reading;
}

function forget(): void {
  clearTimeout(kept?.timer);
  kept?.reading.stop();
  kept = undefined;
}

/** Sorting a million names would take seconds, so only those that may be among the first are kept. */
async function firstMatches(
  { names }: Reading,
  filter: string,
  hidden: boolean,
): Promise<{ first: string[]; total: number }> {
  type Ranked = { name: string; rank: number };
  const compare = (a: Ranked, b: Ranked): number => a.rank - b.rank || compareNames(a.name, b.name);
  const match = matcherOf(filter, hidden);
  let best: Ranked[] = [];
  let worst: Ranked | undefined;
  let total = 0;
  for (const [type, some] of names.entries()) {
    for (let index = 0, count = some.length; index < count; index++) {
      if (index % NAMES_PER_TURN === NAMES_PER_TURN - 1) await setImmediate();
      const rank = match(some[index]);
      if (rank === undefined) continue;
      total++;
      const ranked = { name: some[index], rank: rank * names.length + type };
      if (worst && compare(ranked, worst) > 0) continue;
      if (best.push(ranked) < 2 * MOST_LISTED) continue;
      best = best.sort(compare).slice(0, MOST_LISTED);
      worst = best.at(-1);
    }
  }
  const first = best.sort(compare).slice(0, MOST_LISTED);
  return { first: first.map(({ name }) => name), total };
}

/** Undefined if there is no such entry. */
async function describe(folder: string, name: string): Promise<FolderEntry | undefined> {
  const path = join(folder, name);
  try {
    const stats = await stat(path);
    if (stats.isDirectory()) return { name, kind: 'folder', modified: Math.round(stats.mtimeMs) };
    if (!stats.isFile()) return unusable(name, 'neither a file nor a folder');
    return { name, kind: 'file', bytes: stats.size, modified: Math.round(stats.mtimeMs) };
  } catch (thrown) {
    if (!(await lstat(path).catch(() => undefined))?.isSymbolicLink()) return undefined;
    const why = toBoxwoodError(thrown).code === 'not-found' ? 'is missing' : 'cannot be reached';
    return unusable(name, `a link to ${await readlink(path)}, which ${why}`);
  }
}

function unusable(name: string, note: string): FolderEntry {
  return { name, kind: 'unusable', note };
}
