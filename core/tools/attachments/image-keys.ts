// Which image key stands for which of a dataset's photos, by the rule that `text build --images` follows.
import { BoxwoodError } from '../../base/errors.ts';
import type { Dataset } from '../../data/datasets/dataset.ts';
import { pairId } from '../../data/images/distinct-keys.ts';
import { MATCH_WAYS, type MatchCounts } from '../../data/images/match-ways.ts';
import type { SourceNames } from '../../data/images/source-names.ts';
import { ImageClaims, type Claim } from '../../data/text/image-claims.ts';
import { photoPrefixOf, photoReference } from '../../data/text/sources/dataset.ts';
import { ImageResolver } from '../../data/text/image-resolver.ts';

export interface KeyMatches {
  photoNames: Map<string, string>;
  ways: MatchCounts;
}

/** A key that several names lead to stays only with the name that is its own. */
export function matchImageKeys(dataset: Dataset, keys: string[], names?: SourceNames): KeyMatches {
  const resolver = new ImageResolver({ imageDb: { path: '', keys, names } });
  const prefix = photoPrefixOf(dataset);
  const claims = new ImageClaims();
  const claimed: { photoName: string; claim: Claim }[] = [];
  for (const photoName of dataset.db.prepare<[], string>('SELECT DISTINCT name FROM photos').pluck().iterate()) {
    try {
      resolver.resolve(photoReference(photoName, prefix));
    } catch (error) {
      if (!(error instanceof BoxwoodError)) throw error;
    }
    const taken = resolver.takeClaims();
    claims.add(taken);
    for (const claim of taken.named) claimed.push({ photoName, claim });
  }
  const refusals = claims.refusals();
  const matches: KeyMatches = {
    photoNames: new Map(),
    ways: Object.fromEntries(MATCH_WAYS.map((way) => [way, 0])) as MatchCounts,
  };
  const accepted = claimed.filter(({ claim }) => !refusals.has(pairId(claim)));
  for (const [key, [{ photoName, claim }, ...rivals]] of Map.groupBy(accepted, ({ claim }) => claim.key)) {
    if (rivals.length > 0) continue;
    matches.photoNames.set(key, photoName);
    matches.ways[claim.way ?? 'name']++;
  }
  return matches;
}
