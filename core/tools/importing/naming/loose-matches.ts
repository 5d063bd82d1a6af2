// Photos that are not under the very path that names them, by the one-to-one rule of `text build --images`.
import { join } from 'node:path';
import { checkpoint, type Context } from '../../../base/context.ts';
import { BoxwoodError } from '../../../base/errors.ts';
import { formatCount } from '../../../base/wording.ts';
import { pairId } from '../../../data/images/distinct-keys.ts';
import type { MatchWay } from '../../../data/images/match-ways.ts';
import { ImageClaims, type Claim } from '../../../data/text/image-claims.ts';
import { ImageResolver } from '../../../data/text/image-resolver.ts';
import type { PhotoName } from './photo-name.ts';
import type { PhotoRoot } from './photo-root.ts';

/** The rule needs every photo's name in memory. */
const MOST_PHOTOS_LISTED = 1_000_000;

export type LooseMatch = { root: PhotoRoot; name: string; way: MatchWay } | 'unclear';

export function keyOf({ id, fileName, prefix }: PhotoName): string {
  return `${prefix}\0${id}\0${fileName ?? ''}`;
}

/** By `keyOf`. `names` are all of the source's, each once: one that is a photo's own keeps others from that photo. */
export async function looseMatches(
  names: Iterable<PhotoName>,
  { roots, isDeep }: { roots: readonly PhotoRoot[]; isDeep: boolean },
  context: Context,
): Promise<Map<string, LooseMatch>> {
  const matches = new Map<string, LooseMatch>();
  const photos = new Map<string, { root: PhotoRoot; name: string }>();
  for (const root of roots) {
    for (const name of root.photos(isDeep)) {
      if (photos.set(join(root.tree.path, name), { root, name }).size <= MOST_PHOTOS_LISTED) continue;
      context.warn(`Among more than ${formatCount(MOST_PHOTOS_LISTED)} photos, only a photo's exact path finds it.`);
      return matches;
    }
  }
  const resolver = new ImageResolver({ imageDb: { path: '', keys: [...photos.keys()] } });
  const claims = new ImageClaims();
  const claimed = new Map<string, Claim>();
  for (const name of names) {
    await checkpoint(context);
    try {
      resolver.resolve(name);
    } catch (error) {
      if (!(error instanceof BoxwoodError)) throw error;
      if (error.code === 'ambiguous') matches.set(keyOf(name), 'unclear');
    }
    const taken = resolver.takeClaims();
    claims.add(taken);
    for (const claim of taken.named) claimed.set(keyOf(name), claim);
  }
  const refusals = claims.refusals();
  for (const [key, claim] of claimed) {
    const photo = photos.get(claim.key);
    matches.set(key, photo && !refusals.has(pairId(claim)) ? { ...photo, way: claim.way ?? 'name' } : 'unclear');
  }
  return matches;
}
