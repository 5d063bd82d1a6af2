import { closest, distance } from 'fastest-levenshtein';

/** Names a key that `owner` does not take, the one that may be meant, and all the right ones. */
export function wrongKey(key: string, keys: string[], owner: string): string {
  const nearest = closest(key, keys) ?? '';
  const isNear = distance(key, nearest) <= Math.max(2, nearest.length / 2) && nearest.length > 2;
  const guess = isNear ? ` (did you mean "${nearest}"?)` : '';
  return `Unrecognized key: ${JSON.stringify(key)}${guess}; ${owner} takes ${keys.join(', ') || 'none'}`;
}
