// What the file picker and the workbench agree on. The window imports this.
import { BoxwoodError } from '../base/boxwood-error.js';
import { formatBytes } from '../base/wording.ts';

export const LARGEST_UPLOAD_BYTES = 32 << 20;

export function checkUploadSize(name: string, bytes: number): void {
  if (bytes <= LARGEST_UPLOAD_BYTES) return;
  const reason = `${name} is too large to send: a query photo may take ${formatBytes(LARGEST_UPLOAD_BYTES)}`;
  throw new BoxwoodError('usage', reason, {}, { hint: 'Search with a smaller copy of it.' });
}

export interface FolderEntry {
  name: string;
  /** A link is what it leads to. An `unusable` one says why in `note`. */
  kind: 'folder' | 'file' | 'unusable';
  note?: string;
  bytes?: number;
  modified?: number;
}

export interface FolderListing {
  /** Absolute, without `~` or `..`. */
  folder: string;
  /** The first of those that match. The one whose name is the filter is always among them, if it exists. */
  entries: FolderEntry[];
  /** How many match, of the names that have been read. */
  total: number;
  /** While it is `going`, asking again gives more. A folder of too many names is `cut`. */
  reading: 'done' | 'going' | 'cut';
  /** Why the folder cannot be listed. */
  problem?: { reason: string; isMissing: boolean };
}

/** Ranks names by how they hold `filter`: as the whole name, at its start, or anywhere. The last two ignore case. */
export function matcherOf(filter: string, hidden: boolean): (name: string) => number | undefined {
  const wanted = filter.toLowerCase();
  const showsHidden = hidden || filter.startsWith('.');
  return (name) => {
    if (name === filter) return 0;
    if (!showsHidden && name.startsWith('.')) return undefined;
    const place = wanted === '' ? 0 : name.toLowerCase().indexOf(wanted);
    return place < 0 ? undefined : place === 0 ? 1 : 2;
  };
}

let collator: Intl.Collator | undefined;

/** `shard-2` comes before `shard-10`. */
export function compareNames(a: string, b: string): number {
  return (collator ??= new Intl.Collator('en', { numeric: true })).compare(a, b);
}

/** Those that match: the best matches first, and among equals the folders. */
export function matching(entries: readonly FolderEntry[], filter: string, hidden: boolean): FolderEntry[] {
  const match = matcherOf(filter, hidden);
  const rank = ({ name, kind }: FolderEntry): number => (match(name) ?? 0) * 2 + Number(kind !== 'folder');
  return entries
    .filter(({ name }) => match(name) !== undefined)
    .sort((a, b) => rank(a) - rank(b) || compareNames(a.name, b.name));
}
