import type { NextStep } from '../../core/operations/spec.ts';
import { photosOf, type CatalogItem } from '../../core/workbench/model.ts';
import { workbench } from '../state/workbench.svelte.ts';
import { STAGES } from './stages.ts';

/** These come before the other jobs that accept a dataset. */
const FOREMOST = [
  'dataset scan',
  'dataset export',
  'images extract',
  ...STAGES.slice(1, -1).map(({ operation }) => operation),
  'check',
  'export',
  'dataset create',
];

/**
 * What can be done with a dataset: the steps that its job proposed, then every other job that accepts its kind. Each
 * is labelled with the title of the form that it opens.
 */
export function nextSteps(item: CatalogItem): NextStep[] {
  const job = workbench.job(item.madeBy);
  const proposed = (job?.made.length === 1 ? job.next : []).flatMap((step) => {
    const spec = workbench.spec(step.operation);
    return spec?.mode === 'job' ? { ...step, label: spec.title } : [];
  });
  const accepting = workbench.operations.flatMap(({ name, title, mode, fields }) => {
    const field = fields.find(({ accepts }) => accepts?.includes(item.kind));
    if (mode !== 'job' || !field || proposed.some(({ operation }) => operation === name)) return [];
    const photos = name === 'images build' ? { photos: photosOf(item) } : {};
    return { label: title, operation: name, input: { [field.name]: field.list ? [item.path] : item.path, ...photos } };
  });
  // Building an image DB from an image DB is possible, but seldom the next step.
  const foremost = FOREMOST.filter((name) => item.kind !== 'image-db' || name !== 'images build');
  const rank = ({ operation }: NextStep): number => [...foremost, operation].indexOf(operation);
  return [...proposed, ...accepting.sort((a, b) => rank(a) - rank(b))];
}
