// The other indexes that can answer a page's question.
import type { Question } from '../../../core/tools/browsing/questions.ts';
import type { Subject } from '../../../core/tools/browsing/subjects.ts';
import type { CatalogItem } from '../../../core/workbench/model.ts';
import { Loader } from '../../shared/loader.svelte.ts';
import { query } from '../../state/bridge.ts';
import { workbench } from '../../state/workbench.svelte.ts';
import { originsOf } from '../images/catalog-indexes.ts';
import type { Search } from './search.svelte.ts';

export interface Rival {
  index: CatalogItem;
  question: Question;
}

/** Call it while a component initialises. */
export function rivalsOf(search: Search, question: () => Question, dim: () => number): Loader<Rival[]> {
  function askedOf(index: CatalogItem, own: CatalogItem): (Question & { dim?: number }) | undefined {
    const [asked, subject] = [question(), search.found?.query];
    const isOfSameDataset = workbench.scopeOf(index) === search.scope;
    if ((asked.text ?? asked.image) !== undefined) return isOfSameDataset ? asked : undefined;
    if (!subject || (search.where !== undefined && !isOfSameDataset)) return undefined;
    const [theirs, ours] = [originsOf(index), originsOf(own)];
    if (ours.length > 0 && theirs.join() === ours.join()) return { id: subject.id, of: asked.of };
    const isWhole = subject.row === undefined || asked.sample !== undefined;
    if (isOfSameDataset && subject.sample && isWhole) return { sample: subject.sample.id };
    // Another tool's index does not say what it was made from.
    const mayBeTwin = (ours.length === 0 || theirs.length === 0) && index.count === own.count;
    return mayBeTwin ? { id: subject.id, dim: dim() } : undefined;
  }

  return new Loader(async (signal) => {
    const own = search.index as CatalogItem;
    const candidates = workbench.itemsOf('index').filter(({ path }) => path !== own.path);
    const rivals = candidates.map(async (index) => {
      const asked = askedOf(index, own);
      const input = { index: index.path, dataset: workbench.scopeOf(index)?.path, ...asked };
      const { dim: _, ...question } = asked ?? {};
      return asked && (await query('lookup can answer', input, signal)) ? [{ index, question }] : [];
    });
    return (await Promise.all(rivals)).flat();
  });
}

/** From 1, and 0 if it is not there. A region and its image count as the same, and so do a sample's photo and text. */
export function rankIn(others: Search, own: Search, hit: Subject): number {
  const isPartOf = (part: Subject, whole: Subject): boolean => part.id === `${whole.id}#${part.row}`;
  const hasSameIds =
    !hit.sample || (others.index && own.index && originsOf(others.index).join() === originsOf(own.index).join());
  const isSame = (other: Subject): boolean =>
    hasSameIds || !other.sample
      ? other.id === hit.id || isPartOf(other, hit) || isPartOf(hit, other)
      : other.sample.id === hit.sample?.id;
  return (others.found?.hits ?? []).findIndex(isSame) + 1;
}
