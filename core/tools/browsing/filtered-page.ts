// Filters that have to read records work a slice at a time, so that the first matches show at once and the engine
// stays free for other requests.
import { checkpoint, type Context } from '../../base/context.ts';
import { pageOf, type Page, type PageRange } from './page.ts';

const SLICE_MS = 60;
const SCANS_KEPT = 4;

/** Both ends count. */
export type Span = [from: number, to: number];

export function isWithinSpan(value: number, span: Span | undefined): boolean {
  return !span || (value >= span[0] && value <= span[1]);
}

export interface Sieve {
  /** The open DB. Its scans end with it. */
  owner: object;
  /** Plain data that tells this filter from others. */
  filter: unknown;
  count: number;
  /** Returns how many list entries each record gives: none, one, or one for each of its regions. */
  prepare(): (index: number) => number;
  /** What the view's histogram counts of a record. */
  measure(index: number): number;
}

interface Scan {
  entriesAt(index: number): number;
  next: number;
  /** The records that matched, and the entries up to and including each. */
  matches: number[];
  ends: number[];
  tally: Map<number, number>;
}

const scansByOwner = new WeakMap<object, Map<string, Scan>>();

function advance(sieve: Sieve): Scan {
  const scans = scansByOwner.get(sieve.owner) ?? new Map<string, Scan>();
  scansByOwner.set(sieve.owner, scans);
  const name = JSON.stringify(sieve.filter);
  const scan: Scan = scans.get(name) ?? {
    entriesAt: sieve.prepare(),
    next: 0,
    matches: [],
    ends: [],
    tally: new Map(),
  };
  scans.delete(name);
  scans.set(name, scan);
  if (scans.size > SCANS_KEPT) scans.delete([...scans.keys()][0]);

  const deadline = performance.now() + SLICE_MS;
  for (; scan.next < sieve.count && (scan.next % 16 > 0 || performance.now() < deadline); scan.next++) {
    const entries = scan.entriesAt(scan.next);
    if (entries === 0) continue;
    const value = sieve.measure(scan.next);
    scan.matches.push(scan.next);
    scan.ends.push((scan.ends.at(-1) ?? 0) + entries);
    scan.tally.set(value, (scan.tally.get(value) ?? 0) + 1);
  }
  return scan;
}

/** `itemAt` is given a record's position, and which of that record's entries is wanted. */
export function filteredPage<Item>(
  sieve: Sieve,
  range: PageRange,
  itemAt: (index: number, entry: number) => Item,
): Page<Item> {
  const { matches, ends, next, tally } = advance(sieve);
  const page = pageOf(ends.at(-1) ?? 0, range, (position) => {
    let [low, high] = [0, ends.length - 1];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (ends[middle] > position) high = middle;
      else low = middle + 1;
    }
    return itemAt(matches[low], position - (ends[low - 1] ?? 0));
  });
  return { ...page, tally: [...tally], searched: next < sieve.count ? next / sieve.count : undefined };
}

/** Every match's position. The sieve is made anew after each pause, since its DB may have been reopened. */
export async function allMatches(sieveNow: () => Sieve, context: Context): Promise<number[]> {
  for (;;) {
    const sieve = sieveNow();
    const { next, matches } = advance(sieve);
    if (next >= sieve.count) return matches;
    await checkpoint(context);
  }
}

/** Remembers a value for each record of an open DB, so that only the first filter has to read it. */
export function recordMemo<Db extends object, Value>(
  read: (db: Db, index: number) => Value,
  ifDamaged: Value,
): (db: Db, index: number) => Value {
  const memos = new WeakMap<Db, Value[]>();
  return (db, index) => {
    let memo = memos.get(db);
    if (!memo) memos.set(db, (memo = []));
    try {
      return (memo[index] ??= read(db, index));
    } catch {
      return (memo[index] = ifDamaged); // Its own tile or row says what is wrong.
    }
  };
}
