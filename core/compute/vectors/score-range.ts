// Scores are float32. One that overflows loses its hit, and those that vanish all tie, so both are errors.
import { BoxwoodError, type Place } from '../../base/errors.ts';
import { NO_HIT } from '../../storage/ids.ts';
import type { Hits } from './hits.ts';

const SMALLEST_NORMAL = 2 ** -126;
/** The squared norm below which a query's scores may vanish, as against being truly zero. */
const SHORT_QUERY = 2 ** -100;
const HINT = 'Scale the vectors, or use --metric cosine.';

/** `place.row` counts within the batch, until a caller names the query with `namingQuery`. */
export class ScoreRangeError extends BoxwoodError {
  constructor(row: number, how: 'overflow' | 'vanish') {
    const [code, reason] =
      how === 'overflow'
        ? (['non-finite', 'a score overflows float32: the values are too large'] as const)
        : (['bad-value', 'the scores vanish in float32: the values are too small'] as const);
    super(code, reason, { row }, { hint: HINT });
  }
}

/** For `catch` after a search. */
export function namingQuery(placeOf: (row: number) => Place): (error: unknown) => never {
  return (error) => {
    if (!(error instanceof ScoreRangeError)) throw error;
    throw new BoxwoodError(error.code, error.reason, placeOf(error.place.row as number), { hint: error.hint });
  };
}

export function squaredNorm(values: Float32Array, row: number, dim: number): number {
  let sum = 0;
  for (let at = row * dim; at < (row + 1) * dim; at++) sum += values[at] * values[at];
  return sum;
}

/** `isTooFew` is asked about a query with fewer than k hits. */
export function requireScoresInRange(
  queries: Float32Array,
  k: number,
  { scores, labels }: Hits,
  isTooFew: (found: number) => boolean,
): Hits {
  const count = labels.length / k;
  for (let query = 0; query < count; query++) {
    let found = k;
    while (found > 0 && labels[query * k + found - 1] === NO_HIT) found--;
    if (found < k && isTooFew(found)) throw new ScoreRangeError(query, 'overflow');
    if (found === 0) continue;
    const largest = Math.max(Math.abs(scores[query * k]), Math.abs(scores[query * k + found - 1]));
    if (!Number.isFinite(largest)) throw new ScoreRangeError(query, 'overflow');
    if (largest >= SMALLEST_NORMAL) continue;
    const norm = squaredNorm(queries, query, queries.length / count);
    if (norm > 0 && norm < SHORT_QUERY) throw new ScoreRangeError(query, 'vanish');
  }
  return { scores, labels };
}

/** Every approximate type trains or links by distances among its vectors, so it cannot leave the check to a search. */
export function tooLongError(): BoxwoodError {
  const reason = 'a vector is longer than 6.5e18, so its scores could overflow float32';
  return new BoxwoodError('non-finite', reason, {}, { hint: HINT });
}
