import type { Context } from '../base/context.ts';
import { SCORE_MEANINGS } from '../indexes/hits.ts';
import { searchIndex } from '../indexes/search.ts';
import { cachedIndex } from '../indexes/vector-index.ts';
import { imageCards, type ImageCard, type ImageSource } from './image-cards.ts';

export interface Hit {
  id: string;
  score: number;
  /** Where the index was built from an image DB that is at hand. */
  card?: ImageCard;
  /** The box's row, for a region. */
  row?: number;
}

export interface Neighbours {
  query: Omit<Hit, 'score'>;
  /** Closest first, without the query itself. */
  hits: Hit[];
  scoreMeaning: string;
}

export interface NeighbourQuery {
  index: string;
  /** Without one, the first id of an index with text ids. An image's key stands for its first region. */
  id?: string;
  k: number;
  images?: ImageSource;
}

export async function findNeighbours(
  { index, id, k, images }: NeighbourQuery,
  context: Context,
): Promise<Neighbours | null> {
  const { idTable, provenance } = cachedIndex(index);
  const holdsRegions = provenance?.options.pool === 'regions';
  const named = id ?? (idTable?.count ? idTable.idAt(0) : undefined);
  if (named === undefined) return null;
  const queryId = holdsRegions && !/#\d+$/.test(named) ? `${named}#0` : named;
  const search = { index, id: queryId, k: k + 1, device: 'auto', reconstruct: false } as const;
  const { results, metric } = await searchIndex(search, context);
  const found = results[0].filter((hit) => hit.id !== queryId).slice(0, k);

  const picture = (vectorId: string): Pick<Hit, 'card' | 'row'> => {
    const region = holdsRegions ? /^(.*)#(\d+)$/s.exec(vectorId) : null;
    const card = images && imageCards(images, [region?.[1] ?? vectorId])[0];
    return card && !card.error ? { card, row: region ? Number(region[2]) : undefined } : {};
  };
  return {
    query: { id: queryId, ...picture(queryId) },
    hits: found.map((hit) => ({ id: hit.id, score: hit.score, ...picture(hit.id) })),
    scoreMeaning: SCORE_MEANINGS[metric],
  };
}
