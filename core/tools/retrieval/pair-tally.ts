// What the matches add up to: groups, what to leave out, and the list of pairs. Only that list grows with the pairs.
import { checkpoint, type Context } from '../../base/context.ts';
import { DisjointSets } from '../../base/disjoint-sets.ts';
import { PAIR_LIMITS, type Pairing, type Side, type VisitMatches } from './close-pairs.ts';

const KEPT = -1;

/** Pairs of rows. A higher score is closer. */
export class Links {
  count = 0;
  readonly a: Uint32Array;
  readonly b: Uint32Array;
  readonly scores: Float32Array;

  /** Room that is not used takes no memory. */
  constructor(room: number) {
    this.a = new Uint32Array(room);
    this.b = new Uint32Array(room);
    this.scores = new Float32Array(room);
  }

  add(a: number, b: number, score: number): void {
    this.a[this.count] = a;
    this.b[this.count] = b;
    this.scores[this.count++] = score;
  }

  /** The links' numbers, closest first and then by their rows. */
  async closestFirst(context: Context): Promise<Uint32Array> {
    const bits = new Int32Array(this.scores.subarray(0, this.count).map((score) => score + 0).buffer);
    const falling = bits.map((value) => (value < 0 ? value : value ^ 0x7fffffff));
    return orderBy([falling, this.a, this.b], this.count, context);
  }
}

/** A radix sort of the numbers below `count`, which can be cancelled. Keys count as uint32, the first one most. */
export async function orderBy(keys: ArrayLike<number>[], count: number, context: Context): Promise<Uint32Array> {
  let [order, next] = [new Uint32Array(count).map((_, at) => at), new Uint32Array(count)];
  for (const key of keys.toReversed()) {
    for (const shift of [0, 16]) {
      await checkpoint(context);
      const starts = new Uint32Array(0x10001);
      for (let at = 0; at < count; at++) starts[((key[at] >>> shift) & 0xffff) + 1]++;
      for (let digit = 1; digit < starts.length; digit++) starts[digit] += starts[digit - 1];
      for (let at = 0; at < count; at++) next[starts[(key[order[at]] >>> shift) & 0xffff]++] = order[at];
      [order, next] = [next, order];
    }
  }
  return order;
}

/** A row is left out only for a match of its own that stays: one in the other set, or an earlier one that is kept. */
export class PairTally {
  /** All pairs, those of identical rows included. */
  count = 0;
  /** Within one set: the rows that pairs link, also through others. */
  readonly groups: DisjointSets;
  readonly #queries: Side;
  readonly #candidates: Side;
  readonly #queryCopies: Uint32Array;
  readonly #candidateCopies: Uint32Array;
  /** For each row, the closest match that stays. */
  readonly #keepers: Int32Array;
  readonly #keeperScores: Float32Array;
  /** Between distinct rows, while all pairs can be listed. */
  readonly #found: Links;

  constructor({ queries, candidates }: Pairing) {
    const rows = queries.ids.length;
    this.#queries = queries;
    this.#candidates = candidates;
    this.#queryCopies = copyCounts(queries);
    this.#candidateCopies = queries === candidates ? this.#queryCopies : copyCounts(candidates);
    this.groups = new DisjointSets(queries === candidates ? rows : 0);
    this.#keepers = new Int32Array(rows).fill(KEPT);
    this.#keeperScores = new Float32Array(rows);
    this.#found = new Links(Math.min(PAIR_LIMITS.listed, rows * candidates.ids.length));
  }

  readonly visit: VisitMatches = (query, { rows, scores }, start, end) => {
    const isOneSet = this.#queries === this.#candidates;
    const [keepers, copies] = [this.#keepers, this.#queryCopies[query]];
    let [keeper, best, matches] = [KEPT, -Infinity, 0];
    for (let at = start; at < end; at++) {
      const row = rows[at];
      matches += this.#candidateCopies[row];
      if (isOneSet) this.groups.join(query, row);
      if (isOneSet && keepers[row] !== KEPT) continue;
      if (scores[at] > best || (scores[at] === best && row < keeper)) [keeper, best] = [row, scores[at]];
    }
    keepers[query] = keeper;
    this.#keeperScores[query] = best;
    this.count += copies * matches + (isOneSet ? (copies * (copies - 1)) / 2 : 0);
    for (let at = start; at < end && this.count <= PAIR_LIMITS.listed; at++)
      this.#found.add(query, rows[at], scores[at]);
  };

  /** After the last visit: each row to leave out, ascending, with the match that stays. `Pair` gives the sides. */
  finish(): Links {
    const { firsts, own } = this.#queries;
    const isOneSet = this.#queries === this.#candidates;
    const drops = new Links(firsts.length);
    firsts.forEach((first, row) => {
      if (isOneSet) this.groups.join(first, row);
      if (this.#keepers[first] !== KEPT) this.#link(drops, row, this.#keepers[first], this.#keeperScores[first]);
      else if (isOneSet && first !== row) this.#link(drops, row, first, own[row]);
    });
    return drops;
  }

  /** Undefined if they are too many. */
  allPairs(): Links | undefined {
    if (this.count > PAIR_LIMITS.listed) return undefined;
    const [all, { a, b, scores, count }] = [new Links(this.count), this.#found];
    const isOneSet = this.#queries === this.#candidates;
    const ours = nextCopies(this.#queries);
    const theirs = isOneSet ? ours : nextCopies(this.#candidates);
    const linkCopies = (row: number, match: number, score: number): void => {
      for (let copy = match; copy >= 0; copy = theirs[copy]) this.#link(all, row, copy, score);
    };
    for (let at = 0; at < count; at++)
      for (let row = a[at]; row >= 0; row = ours[row]) linkCopies(row, b[at], scores[at]);
    for (let row = 0; isOneSet && row < ours.length; row++) linkCopies(row, ours[row], this.#queries.own[row]);
    return all;
  }

  #link(links: Links, row: number, match: number, score: number): void {
    if (this.#queries === this.#candidates && match < row) links.add(match, row, score);
    else links.add(row, match, score);
  }
}

function copyCounts({ firsts }: Side): Uint32Array {
  const counts = new Uint32Array(firsts.length);
  for (let row = 0; row < firsts.length; row++) counts[firsts[row]]++;
  return counts;
}

/** For each row, the next identical one, or -1. */
function nextCopies({ firsts }: Side): Int32Array {
  const next = new Int32Array(firsts.length).fill(-1);
  for (let row = firsts.length - 1; row >= 0; row--) {
    if (firsts[row] === row) continue;
    next[row] = next[firsts[row]];
    next[firsts[row]] = row;
  }
  return next;
}
