// The sample that each hit stands for, where the index belongs to a dataset.
import type { Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { batchesOf } from '../../base/threads/pool.ts';
import { isDataset } from '../datasets/dataset-file.ts';
import { withDataset, type Dataset } from '../datasets/dataset.ts';
import { attachedFinder, type FindTargets } from '../datasets/id-ways.ts';
import { knownKeying } from '../datasets/keying.ts';
import { stalenessOf } from '../datasets/staleness.ts';

const HITS_AT_ONCE = 512;
const MOST_SHARERS_NAMED = 20;

export interface NamedHit {
  id: string;
  /** For a typed or photo query, where the indexed store has it. For a hit on a sample's text, that text. */
  text?: string;
  /** In an index of a dataset: the sample's id, the name of its photo, and its texts. */
  sample?: string;
  photo?: string;
  texts?: string[];
  /** Further samples that have the same photo. */
  sharedWith?: string[];
}

/** `isAsked` if the user named the dataset: then it is an error if the hits cannot be named. */
export async function nameSamples(
  hits: NamedHit[],
  { index, folder, isAsked }: { index: string; folder: string; isAsked: boolean },
  context: Context,
): Promise<void> {
  const withhold = (path: string, reason: string): void => {
    const hint = 'If it belongs to the dataset as it is, run "boxwood dataset attach".';
    if (isAsked) throw new BoxwoodError('changed-source', `it ${reason}`, { path }, { hint });
    context.warn(`${path} ${reason}, so the hits come without their samples`);
  };
  if (!isAsked && !isDataset(folder)) return withhold(folder, 'is gone');
  await withDataset(folder, 'read', (dataset) => {
    const keying = knownKeying(dataset, index);
    if (!keying) return withhold(index, `was not made from ${folder} as it is now, and is not attached to it`);
    const { attachment } = keying;
    const stale = attachment && stalenessOf(dataset, attachment);
    if (attachment && stale?.cause === 'changed') return withhold(attachment.path, stale.reason);
    if (attachment && stale) context.warn(`${attachment.path} ${stale.reason}`);
    const find = attachedFinder(dataset, attachment ?? keying);
    for (const batch of batchesOf(hits, HITS_AT_ONCE)) nameBatch(dataset, batch, find);
  });
}

function nameBatch(dataset: Dataset, hits: NamedHit[], find: FindTargets): void {
  const found = find(hits.map(({ id }) => id)).flatMap((targets, index) =>
    targets === 'ambiguous' || targets.length === 0 ? [] : [{ hit: hits[index], targets }],
  );
  const samples = dataset.samples(found.map(({ targets }) => targets[0].row));
  for (const [index, { hit, targets }] of found.entries()) {
    const [{ id, photos, texts }, [{ part }, ...others]] = [samples[index], targets];
    hit.sample = id;
    hit.photo = photos.at(part?.modality === 'image' ? part.position : 0)?.name;
    hit.texts = texts.map(({ text }) => text);
    if (part?.modality === 'text') hit.text = hit.texts[part.position];
    if (others.length > 0)
      hit.sharedWith = others.slice(0, MOST_SHARERS_NAMED).map(({ row }) => dataset.idOf(row) ?? '');
  }
}
