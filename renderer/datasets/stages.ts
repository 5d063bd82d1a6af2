export interface Stage {
  title: string;
  /** What the stage does, for the start page. */
  summary: string;
  /** The kinds of dataset that the catalog lists under it. */
  kinds: string[];
  /** The operation that makes one. */
  operation: string;
}

/** From photos to a package, in the order that the sidebar and the start page show. */
export const STAGES: Stage[] = [
  {
    title: 'Datasets',
    summary: 'Photos and texts, to scan and filter',
    kinds: ['samples', 'dataset'],
    operation: 'dataset create',
  },
  {
    title: 'Images',
    summary: 'Region features into an image DB',
    kinds: ['features', 'image-db'],
    operation: 'images build',
  },
  {
    title: 'Text',
    summary: 'Captions or questions into a text DB',
    kinds: ['annotations', 'text-db'],
    operation: 'text build',
  },
  { title: 'Buckets', summary: 'Batches that fit a token budget', kinds: ['plan'], operation: 'buckets' },
  { title: 'Index', summary: 'Vectors into a searchable index', kinds: ['vectors', 'index'], operation: 'index build' },
  { title: 'Export', summary: 'A package with checksums and a card', kinds: ['package'], operation: 'export' },
];

export function stageOf(kind: string): Stage | undefined {
  return STAGES.find(({ kinds }) => kinds.includes(kind));
}
