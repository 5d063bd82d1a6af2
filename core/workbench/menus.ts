// Which operations the window's menus offer, and under which headings. The window imports this.
import type { Kind } from '../tools/inspection/kinds.ts';

/** In the order of the menus. An operation that is not named here is listed under "Other". */
export const OPERATION_GROUPS: Record<string, string[]> = {
  Build: [
    ...['dataset create', 'images extract', 'images build', 'text build', 'buckets'],
    ...['vectors embed', 'vectors import', 'index build', 'index add', 'index remove', 'index rebuild'],
    'retrieval mine',
  ],
  Explore: ['map', 'index search', 'dataset list', 'text preview', 'images thresholds', 'neighbourhood', 'inspect'],
  Measure: ['retrieval eval', 'index eval', 'index estimate', 'images compression'],
  'Clean and check': [
    'dataset scan',
    'dataset score',
    'retrieval duplicates',
    'records scan',
    'check',
    'verify',
    'diff',
  ],
  'Cut and join': ['subset', 'split', 'merge', 'vectors merge', 'partition'],
  Export: [
    ...['dataset export', 'export', 'text export', 'vectors export'],
    ...['records convert', 'records batches', 'batch', 'loader'],
  ],
  Organise: ['dataset tag', 'dataset attach', 'dataset detach', 'dataset relink'],
};

/** What makes sense for each kind. The first is its main action. The Tools menu has all the rest. */
export const STEPS: Partial<Record<Kind, string[]>> = {
  dataset: [
    ...['dataset export', 'images extract', 'text build', 'vectors embed', 'dataset scan', 'dataset score'],
    ...['subset', 'split', 'export', 'dataset attach', 'dataset relink'],
  ],
  samples: ['dataset create'],
  features: ['images build', 'images compression'],
  annotations: ['text build', 'dataset create', 'vectors embed'],
  'image-db': [
    ...['text build', 'index build', 'images build', 'dataset create', 'map', 'retrieval duplicates', 'check', 'diff'],
    ...['subset', 'split', 'merge', 'export'],
  ],
  'text-db': [
    ...['buckets', 'vectors embed', 'dataset create', 'retrieval eval', 'check', 'diff'],
    ...['subset', 'split', 'merge', 'export', 'text export'],
  ],
  vectors: [
    ...['index build', 'vectors import', 'map', 'retrieval eval', 'retrieval duplicates'],
    ...['subset', 'partition', 'vectors export'],
  ],
  arrays: ['vectors import', 'vectors export'],
  index: ['export', 'map', 'index add', 'index remove', 'index rebuild', 'index eval', 'check'],
  plan: ['index build', 'export', 'check', 'batch', 'loader'],
  records: ['records convert', 'records scan', 'records batches'],
  package: ['verify', 'check'],
};

export function groupOf(operation: string): string {
  return Object.keys(OPERATION_GROUPS).find((group) => OPERATION_GROUPS[group].includes(operation)) ?? 'Other';
}

export function inMenuOrder<Entry>(entries: readonly Entry[], operationOf: (entry: Entry) => string): Entry[] {
  const order = Object.values(OPERATION_GROUPS).flat();
  const place = (entry: Entry): number => [...order, operationOf(entry)].indexOf(operationOf(entry));
  return entries.toSorted((a, b) => place(a) - place(b));
}
