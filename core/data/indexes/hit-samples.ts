// The sample that each hit stands for, where the index belongs to a dataset.
import type { Context } from '../../base/context.ts';
import { batchesOf } from '../../base/threads/pool.ts';
import { finderFor, unlinkedError, type Unlinked } from '../datasets/attached-ids.ts';
import { isDataset } from '../datasets/dataset-file.ts';
import { withDataset, type Dataset } from '../datasets/dataset.ts';
import { plainFields } from '../datasets/field-values.ts';
import type { FindTargets } from '../datasets/id-ways.ts';

const HITS_AT_ONCE = 512;
const MOST_SHARERS_NAMED = 20;

export interface NamedHit {
  id: string;
  /** Where the indexed store has it. For a hit on a sample's text, that text. */
  text?: string;
  /** In an index of a dataset: the sample's id, the name of its photo, and its texts. */
  sample?: string;
  photo?: string;
  texts?: string[];
  /** What else the store keeps about it, or the sample's fields. */
  metadata?: Record<string, unknown>;
  /** Further samples that have the same photo. */
  sharedWith?: string[];
}

/** `isAsked` if the user named the dataset: then it is an error if the hits cannot be named. */
export async function nameSamples(
  hits: NamedHit[],
  { index, folder, isAsked }: { index: string; folder: string; isAsked: boolean },
  context: Context,
): Promise<void> {
  const withhold = (unlinked: Unlinked): void => {
    if (isAsked) throw unlinkedError(unlinked);
    context.warn(`${unlinked.path} ${unlinked.reason}, so the hits come without their samples`);
  };
  if (!isAsked && !isDataset(folder)) return withhold({ path: folder, reason: 'is gone' });
  await withDataset(folder, 'read', (dataset) => {
    const find = finderFor(dataset, index, context);
    if (typeof find !== 'function') return withhold(find);
    for (const batch of batchesOf(hits, HITS_AT_ONCE)) nameBatch(dataset, batch, find);
  });
}

function nameBatch(dataset: Dataset, hits: NamedHit[], find: FindTargets): void {
  const found = find(hits.map(({ id }) => id)).flatMap((targets, index) =>
    targets === 'ambiguous' || targets.length === 0 ? [] : [{ hit: hits[index], targets }],
  );
  const samples = dataset.samples(found.map(({ targets }) => targets[0].row));
  for (const [index, { hit, targets }] of found.entries()) {
    const [{ id, photos, texts, fields }, [{ part }, ...others]] = [samples[index], targets];
    hit.sample = id;
    hit.photo = photos.at(part?.modality === 'image' ? part.position : 0)?.name ?? hit.photo;
    if (fields.size > 0) hit.metadata = { ...hit.metadata, ...plainFields(fields) };
    hit.texts = texts.map(({ text }) => text);
    if (part?.modality === 'text') hit.text = hit.texts[part.position];
    if (others.length > 0)
      hit.sharedWith = others.slice(0, MOST_SHARERS_NAMED).map(({ row }) => dataset.idOf(row) ?? '');
  }
}
