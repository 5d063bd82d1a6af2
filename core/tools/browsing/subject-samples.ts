// The samples that the vectors of a dataset's index stand for.
import type { Context } from '../../base/context.ts';
import { finderFor } from '../../data/datasets/attached-ids.ts';
import { browse } from './browsed-dataset.ts';
import { idsOfRows } from './sample-sets.ts';
import type { Subject } from './subjects.ts';

const LONGEST_TEXT = 2000;

/** Gives each subject its `sample`. Where the ids cannot be followed, it warns instead. */
export function withSamples(
  subjects: Subject[],
  { index, dataset: folder }: { index: string; dataset?: string },
  context: Context,
): void {
  if (folder === undefined) return;
  browse(folder, ({ dataset }) => {
    const find = finderFor(dataset, index);
    if (typeof find !== 'function') {
      return context.warn(`${find.path} ${find.reason}, so the hits come without their samples`);
    }
    for (const [place, targets] of find(subjects.map(({ id }) => id)).entries()) {
      if (targets === 'ambiguous' || targets.length === 0) continue;
      const [[{ part, row }], rows] = [targets, new Set(targets.map((target) => target.row))];
      const [{ id, photos, texts }] = dataset.samples([row]);
      const position = (modality: string): number => (part?.modality === modality ? part.position : 0);
      subjects[place].sample = {
        id,
        ids: idsOfRows(dataset, rows),
        photo: photos.length > 0 ? position('image') : undefined,
        text: texts.at(position('text'))?.text.slice(0, LONGEST_TEXT),
      };
    }
  });
}
