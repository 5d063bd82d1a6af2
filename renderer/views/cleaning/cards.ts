import type { SampleCard } from '../../../core/tools/browsing/sample-pages.ts';
import { query } from '../../state/bridge.ts';

/** By id. One that the dataset does not have is absent. */
export async function cardsOf(path: string, ids: string[], signal: AbortSignal): Promise<Map<string, SampleCard>> {
  const page = ids.length > 0 && (await query('lookup samples', { path, ids, offset: 0, limit: ids.length }, signal));
  return new Map(page ? page.items.map((card) => [card.id, card]) : []);
}
