// The image, photo and box of a hit in an index of image DBs.
import type { Context } from '../../base/context.ts';
import { isImageDb } from '../../data/images/locate.ts';
import { splitRegionId } from '../../data/images/region-id.ts';
import type { SearchHit } from '../../data/indexes/search.ts';
import type { IndexProvenance } from '../../data/indexes/sources.ts';
import { cardReader } from '../browsing/image-cards.ts';
import { imageDbs } from '../browsing/open-databases.ts';

export function pictureReader(
  { sources, links, options }: IndexProvenance,
  context: Context,
): (id: string) => Partial<SearchHit> {
  const databases = [...new Set(sources)].flatMap((path) => {
    const { state } = links.follow(path);
    if (state === 'found') return isImageDb(path) ? [{ path, photos: imageDbs.get(path).photos, texts: [] }] : [];
    context.warn(
      `${path} ${state === 'missing' ? 'is gone' : 'has changed'} since it was indexed, so its hits come without their photos`,
    );
    return [];
  });
  return (id) => {
    const { key, row } = options.pool === 'regions' ? splitRegionId(id) : { key: id, row: undefined };
    const source = databases.find(({ path }) => imageDbs.get(path).has(key));
    const card = source && cardReader(source)(key);
    const box = row === undefined ? [] : [...(card?.boxesNorm.subarray(4 * row, 4 * row + 4) ?? [])];
    return {
      image: key,
      ...(card?.photo !== undefined && { photo: card.photo }),
      ...(row !== undefined && { region: row }),
      ...(box.length > 0 && { box }),
    };
  };
}
