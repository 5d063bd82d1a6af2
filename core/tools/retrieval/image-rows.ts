// Which vector is an image's, where the vectors' ids are keys, photos' names or bare numbers.
import type { Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { someOf } from '../../base/wording.ts';
import { imageStem, isPublicStem } from '../../data/images/image-names.ts';
import { KeyFinder } from '../../data/images/key-finder.ts';
import { formatMatchCounts, MATCH_WAYS, type MatchCounts } from '../../data/images/match-ways.ts';
import { setOfStem, type NameMatch } from '../../data/images/name-index.ts';
import type { Matrix } from './matrix.ts';

/** A key that no id names is left out. One that two ids name equally well is an error. */
export function rowsOfImages({ path, ids }: Matrix, keys: string[], context: Context): Map<string, number> {
  const [finder, prefix] = [new KeyFinder(keys), renumberedAs(ids, keys)];
  const claims = ids.flatMap((id, row) => {
    const matches = finder.find(id, prefix);
    return matches.length === 1 ? [{ ...matches[0], row }] : [];
  });
  const counts = Object.fromEntries(MATCH_WAYS.map((way) => [way, 0])) as MatchCounts;
  const rows = new Map<string, number>();
  for (const [key, rivals] of Map.groupBy(claims, (claim) => claim.key)) {
    const [best, ...others] = rivals.sort(surerFirst);
    const tied = others.filter((other) => surerFirst(best, other) === 0);
    if (tied.length > 0) {
      const reason = `the vector of ${key} could be that of ${someOf([best, ...tied].map(({ row }) => ids[row]))}`;
      throw new BoxwoodError('ambiguous', reason, { path }, { hint: 'Name each row by its key with --image-ids.' });
    }
    counts[best.way]++;
    rows.set(key, best.row);
  }
  if (counts.name < rows.size) context.warn(`${path}: images were matched as follows: ${formatMatchCounts(counts)}`);
  return rows;
}

function surerFirst(a: NameMatch, b: NameMatch): number {
  return MATCH_WAYS.indexOf(a.way) - MATCH_WAYS.indexOf(b.way) || Math.sign(b.depth - a.depth) || 0;
}

/** --prefix keeps only the number of `IMG_0042`. That is enough if all ids are of one series, and all keys of one set. */
function renumberedAs(ids: string[], keys: string[]): string | undefined {
  const [idStems, keyStems] = [ids.map(imageStem), keys.map(imageStem)];
  if (idStems.some(setOfStem) || keyStems.some(isPublicStem)) return undefined;
  const series = new Set(idStems.map((stem) => stem.replace(/\d+$/, '')));
  const sets = new Set(keyStems.map(setOfStem));
  return series.size === 1 && sets.size === 1 ? [...sets][0] : undefined;
}
