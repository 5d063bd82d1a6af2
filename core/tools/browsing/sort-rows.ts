// Sorting a large dataset takes seconds, so it has a thread of its own.
import { defineTask } from '../../base/threads/tasks.ts';
import { withDataset } from '../../data/datasets/dataset.ts';
import { withSelection } from '../../data/datasets/selection.ts';

export const sortRows = defineTask(
  import.meta.url,
  'sortRows',
  (path: string) =>
    (sort: string): Promise<Uint32Array> =>
      withDataset(path, 'read', (dataset) => withSelection(dataset, {}, (selection) => selection.rows({ sort }))),
);
