// `retrieval duplicates` for vectors that belong to a dataset: it sets the fields that a scan sets.
import { lastCheckpoint, type Context } from '../../base/context.ts';
import { DisjointSets } from '../../base/disjoint-sets.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { batchesOf } from '../../base/threads/pool.ts';
import type { Modality } from '../../compute/models/embedder.ts';
import { datasetBehind } from '../../data/datasets/back-links.ts';
import { isDataset } from '../../data/datasets/dataset-file.ts';
import { withDataset, type Dataset } from '../../data/datasets/dataset.ts';
import { recordDuplicates } from '../../data/datasets/duplicates.ts';
import { attachedFinder, type FindTargets, type Target } from '../../data/datasets/id-ways.ts';
import { knownKeying } from '../../data/datasets/keying.ts';
import { recordLeaks } from '../../data/datasets/leaks.ts';
import { isConversation, type Sample } from '../../data/datasets/sample.ts';
import { chosenRows, type SampleChoice } from '../../data/datasets/selection.ts';
import { requireFresh } from '../../data/datasets/staleness.ts';
import type { SourceOptions } from '../../data/vectors/sources/source.ts';
import { findDuplicates, type CloseVectors, type DuplicateOptions } from '../retrieval/duplicates.ts';
import type { FoundDuplicates } from '../retrieval/duplicates.ts';
import { sampleVectorsOf, type VectorChoice } from './attached-vectors.ts';

const IDS_AT_ONCE = 1 << 14;

export interface SampleDuplicateOptions extends DuplicateOptions, SampleChoice, VectorChoice {
  /** The one that `source` is attached to. */
  dataset?: string;
}

export interface SampleDuplicates extends FoundDuplicates {
  /** Whose fields were set, with the number of its samples that now have `duplicate_of`, or `leak`. */
  dataset?: string;
  duplicates?: number;
  leaks?: number;
}

/** Vectors, and how their ids lead to samples if they belong to a dataset. */
interface VectorSet {
  path: string;
  options?: SourceOptions;
  owner?: { folder: string; modality?: Modality; finder: (dataset: Dataset) => FindTargets };
}

export async function findSampleDuplicates(
  options: SampleDuplicateOptions,
  context: Context,
): Promise<SampleDuplicates> {
  const { source, against, dataset } = options;
  const ours = await vectorSet(source, { ...options, dataset }, context);
  const other = { modality: ours.owner?.modality ?? options.modality, ids: options.againstIds };
  const theirs = against === undefined ? undefined : await vectorSet(against, other, context);
  let close: CloseVectors | undefined;
  const reading = { source: ours.path, against: theirs?.path, first: ours.options, second: theirs?.options };
  const found = await findDuplicates({ ...options, ...reading, onFound: (vectors) => (close = vectors) }, context);
  if (!ours.owner || !close) return found;
  const { folder, finder } = ours.owner;
  try {
    const named = theirs && (await otherIds(close, theirs));
    const counts = await withDataset(folder, 'write', async (opened) => {
      const chosen = new Uint8Array(opened.count);
      for (const row of chosenRows(opened, options)) chosen[row] = 1;
      const targets = targetsOf(close as CloseVectors, Boolean(theirs), finder(opened), chosen);
      await lastCheckpoint(context);
      if (named) return { leaks: recordLeaks(opened, 'retrieval duplicates', leaksOf(targets, named), context.warn) };
      const { ids, links, groups: chains } = close as CloseVectors;
      const copies = new DisjointSets(ids.length);
      for (const { a, b } of links) copies.join(a, b);
      const [groups, linked] = [copies, chains].map((sets) => sampleGroups(opened, sets, targets));
      return { duplicates: recordDuplicates(opened, groups, context.warn, linked).duplicates };
    });
    return { ...found, dataset: folder, ...counts };
  } catch (error) {
    if (!(error instanceof BoxwoodError) || error.code !== 'permission-denied') throw error;
    context.warn(`The dataset's fields are not set. ${error.message}`);
    return found;
  }
}

async function vectorSet(
  given: string,
  choice: VectorChoice & SampleChoice & { dataset?: string; ids?: string; column?: string },
  context: Context,
): Promise<VectorSet> {
  const isOwn = isDataset(given);
  const { path, options } = isOwn
    ? await sampleVectorsOf(given, { ...choice, preferred: 'image' }, context)
    : { path: given, options: undefined };
  if (choice.dataset !== undefined && (isOwn || choice.ids !== undefined)) {
    throw new BoxwoodError('usage', '--dataset applies only to attached vectors, with their own ids');
  }
  if (choice.ids !== undefined) return { path, options };
  const folder = isOwn ? given : (choice.dataset ?? (await datasetBehind(path, context)));
  if (folder === undefined) return { path };
  const keying =
    isDataset(folder) || choice.dataset !== undefined
      ? await withDataset(folder, 'read', (dataset) => {
          const known = knownKeying(dataset, path, options?.column ?? choice.column);
          if (known?.attachment && !isOwn) requireFresh(dataset, known.attachment, context);
          return known;
        })
      : undefined;
  if (!keying) {
    if (choice.dataset !== undefined)
      throw new BoxwoodError('bad-value', `this is not attached to ${folder}`, { path });
    if (!isOwn) context.warn(`${path} does not lead to the samples of ${folder} as that is now, so no field is set`);
    return { path, options };
  }
  const idsAre = isOwn && keying.idsAre === 'position' ? 'sample' : keying.idsAre;
  const finder = (dataset: Dataset): FindTargets =>
    attachedFinder(dataset, { idsAre, number: keying.attachment?.number });
  return { path, options, owner: { folder, modality: keying.modality, finder } };
}

function* lookedUp(rows: Iterable<number>, ids: string[], find: FindTargets): Generator<[number, Target[]]> {
  for (const batch of batchesOf([...rows], IDS_AT_ONCE)) {
    for (const [index, targets] of find(batch.map((row) => ids[row])).entries()) {
      if (targets !== 'ambiguous') yield [batch[index], targets];
    }
  }
}

/** By the row of each vector that is close to another. */
function targetsOf(
  { ids, links, groups }: CloseVectors,
  isBetweenSets: boolean,
  find: FindTargets,
  chosen: Uint8Array,
): Map<number, Target[]> {
  const rows = new Set(isBetweenSets ? links.map(({ a }) => a) : []);
  for (let row = 0; !isBetweenSets && row < ids.length; row++) {
    if (groups.find(row) !== row) rows.add(groups.find(row)).add(row);
  }
  return new Map(lookedUp(rows, ids, find).map(([row, targets]) => [row, targets.filter(({ row }) => chosen[row])]));
}

/** For each of our vectors that has one, closest first: the other set's sample, or else its id. */
async function otherIds({ otherIds: ids, links }: CloseVectors, { owner }: VectorSet): Promise<[number, string][]> {
  const sampleIds = (dataset: Dataset): Map<number, string | undefined> => {
    const found = owner ? lookedUp(new Set(links.map(({ b }) => b)), ids, owner.finder(dataset)) : [];
    return new Map(Array.from(found, ([row, [first]]) => [row, first && dataset.idOf(first.row)]));
  };
  const names = owner && (await withDataset(owner.folder, 'read', sampleIds));
  return links.map(({ a, b }) => [a, names?.get(b) ?? ids[b]]);
}

/** One leaked text or photo makes its sample a leak. */
function leaksOf(targets: Map<number, Target[]>, named: [number, string][]): Map<number, string> {
  const leaks = new Map<number, string>();
  for (const [vector, other] of named) {
    for (const { row } of targets.get(vector) ?? []) if (!leaks.has(row)) leaks.set(row, other);
  }
  return leaks;
}

/** Samples are duplicates if all their photos are, or all their texts. Conversations must also say the same. */
function sampleGroups(dataset: Dataset, close: DisjointSets, targets: Map<number, Target[]>): number[][] {
  const partsByRow = new Map<number, { group: number; part: Target['part'] }[]>();
  for (const [vector, found] of targets) {
    for (const { row, part } of found) {
      partsByRow.set(row, [...(partsByRow.get(row) ?? []), { group: close.find(vector), part }]);
    }
  }
  const signatureOf = (sample: Sample): string | undefined => {
    const parts = (partsByRow.get(sample.row) ?? []).sort((a, b) => (a.part?.position ?? 0) - (b.part?.position ?? 0));
    const [{ part }] = parts;
    const count = part ? (part.modality === 'text' ? sample.texts : sample.photos).length : 1;
    if (parts.length !== count) return undefined;
    const words = isConversation(sample) && part?.modality !== 'text' ? sample.texts.map(({ text }) => text) : [];
    return JSON.stringify([parts.map(({ group }) => group), words]);
  };
  const groups = new Map<string, number[]>();
  for (const samples of dataset.batches(Uint32Array.from(partsByRow.keys()).sort())) {
    for (const sample of samples) {
      const signature = signatureOf(sample);
      if (signature !== undefined && !groups.get(signature)?.push(sample.row)) groups.set(signature, [sample.row]);
    }
  }
  return [...groups.values()];
}
