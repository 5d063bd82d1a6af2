import type { NextStep } from '../../core/operations/spec.ts';
import { STEPS } from '../../core/workbench/menus.ts';
import { photosOf, type CatalogItem } from '../../core/workbench/model.ts';
import { workbench } from '../state/workbench.svelte.ts';

/** What can be done with an item, the main action first. Each form starts with what the item's job proposed for it. */
export function nextSteps(item: CatalogItem): NextStep[] {
  const job = workbench.job(item.madeBy);
  const proposed = job?.made.length === 1 ? job.next : [];
  const dataset = workbench.ownerOf(item);
  // A dataset's regions have their texts already, and lead on to a search.
  const needless = dataset ? ['dataset create', item.kind === 'image-db' && 'text build'] : [];
  // A plan leads on to an index of its images.
  const images = workbench.itemsOf('image-db').flatMap(({ path }) => (item.sources.includes(path) ? path : []));
  if (item.kind === 'plan' && (dataset || images.length === 0)) needless.push('index build');
  const operations = new Set([...(STEPS[item.kind] ?? []), ...proposed.map(({ operation }) => operation)]);
  return [...operations].flatMap((operation) => {
    const spec = workbench.spec(operation);
    if (spec?.mode !== 'job' || needless.includes(operation)) return [];
    const field = spec.fields.find(({ accepts }) => accepts?.includes(item.kind));
    const input = {
      ...(operation === 'images build' && { photos: photosOf(item) }),
      ...(operation === 'buckets' && item.uses && { images: item.uses }),
      ...(operation === 'index build' && { sources: images }),
      ...(item.kind === 'dataset' && { where: workbench.scopeOf(item)?.where }),
      ...(field && { [field.name]: field.list ? [item.path] : item.path }),
    };
    return {
      label: spec.title,
      operation,
      input: { ...proposed.find((step) => step.operation === operation)?.input, ...input },
    };
  });
}
