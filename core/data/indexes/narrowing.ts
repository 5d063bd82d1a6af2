// Which vectors a search may find: those of a filter's samples, and none of the query's own photo.
import type { Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { hasFilter } from '../datasets/attachments.ts';
import { datasetBehind } from '../datasets/back-links.ts';
import { withDataset, type Dataset } from '../datasets/dataset.ts';
import { requireSomeRows } from '../datasets/keying.ts';
import { chosenRows, type SampleChoice } from '../datasets/selection.ts';
import { splitRegionId } from '../images/region-id.ts';
import type { Passes } from './pass-over.ts';
import { SampleVectors } from './sample-vectors.ts';
import type { KeptVectors } from './subset.ts';
import type { VectorIndex } from './vector-index.ts';

export interface NarrowingOptions extends SampleChoice {
  /** The one whose samples the hits stand for, where the index does not lead to it. */
  dataset?: string;
  /** A 1 for each sample that the filter keeps, where that is known already. */
  mask?: Uint8Array;
  /** An id whose image, or else whose sample, gives no hits. */
  own?: string;
}

export interface Narrowing {
  kept?: KeptVectors;
  isOther?: Passes;
}

export async function withNarrowing<T>(
  index: VectorIndex,
  options: NarrowingOptions,
  context: Context,
  work: (narrowing: Narrowing) => Promise<T>,
): Promise<T> {
  const { own } = options;
  const isFiltered = hasFilter(options) || options.mask !== undefined;
  const idsOf = (labels: BigInt64Array): string[] => Array.from(labels, (label) => index.idOf(label));
  const key = own !== undefined && index.provenance?.options.pool ? splitRegionId(own).key : undefined;
  const ofOtherImage: Passes | undefined =
    key === undefined ? undefined : (labels) => idsOf(labels).map((id) => splitRegionId(id).key !== key);
  if (!isFiltered && (own === undefined || ofOtherImage)) return work({ isOther: ofOtherImage });

  const path = index.location.folder ?? index.location.file;
  const folder = options.dataset ?? (await datasetBehind(path, context));
  if (folder === undefined) {
    const [flag, or] = isFiltered
      ? [options.where === undefined ? '--top' : '--where', '']
      : ['--skip-own', ' or an image DB'];
    const hint = 'If it belongs to a dataset, run "boxwood dataset attach".';
    throw new BoxwoodError('usage', `${flag} applies only to an index of a dataset${or}`, { path }, { hint });
  }
  return withDataset(folder, 'read', (dataset) => {
    const vectors = new SampleVectors(dataset, index);
    const mask = isFiltered ? (options.mask ?? maskOf(dataset, options)) : undefined;
    const [ownRows] = own === undefined ? [] : vectors.rowsOf([own]);
    const ofOtherSample: Passes = (labels) => {
      const ids = idsOf(labels);
      return vectors.rowsOf(ids).map((some, place) => ids[place] !== own && !some.some((row) => ownRows.includes(row)));
    };
    const isOther = own === undefined ? undefined : (ofOtherImage ?? ofOtherSample);
    return work({ kept: mask && vectors.keeping(mask, context), isOther });
  });
}

function maskOf(dataset: Dataset, choice: SampleChoice): Uint8Array {
  const mask = new Uint8Array(dataset.count);
  for (const row of requireSomeRows(dataset, chosenRows(dataset, choice))) mask[row] = 1;
  return mask;
}
