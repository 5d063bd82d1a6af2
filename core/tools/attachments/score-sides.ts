// The vectors of a dataset's texts, or of its photos, and how they lead to samples.
import type { Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { batchesOf } from '../../base/threads/pool.ts';
import type { Modality } from '../../compute/models/embedder.ts';
import type { Dataset } from '../../data/datasets/dataset.ts';
import type { IdWay } from '../../data/datasets/id-ways.ts';
import { knownKeying } from '../../data/datasets/keying.ts';
import { requireFresh } from '../../data/datasets/staleness.ts';
import { readIdsFile } from '../../data/vectors/ids-file.ts';
import { openVectorSources } from '../../data/vectors/sources/formats.ts';
import type { VectorSource } from '../../data/vectors/sources/source.ts';
import { attachedVectors, type ChosenVectors } from './attached-vectors.ts';
import { listVectors, sideOfFolder } from './listings.ts';
import { matchIds, type MatchedIds } from './match-ids.ts';

const IDS_AT_ONCE = 1 << 14;

export interface SideRequest {
  /** Without it, the attached ones. */
  vectors?: string;
  /** A file with an id for each vector. */
  ids?: string;
  column?: string;
  idColumn?: string;
  idsAre?: IdWay;
}

export interface Side extends MatchedIds {
  modality: Modality;
  path: string;
  sources: VectorSource[];
  idsFile?: string;
}

export async function openSide(
  dataset: Dataset,
  modality: Modality,
  request: SideRequest,
  context: Context,
): Promise<Side> {
  const { vectors, ids: idsFile } = request;
  const flags = `--${modality}-vectors PATH`;
  const chosen: ChosenVectors =
    vectors === undefined
      ? attachedVectors(dataset, { modality }, { flags, orImageDb: false }, context)
      : { path: vectors };
  const { path } = chosen;
  const { column } = sideOfFolder(path, { column: request.column ?? chosen.column, modality });
  const known = idsFile === undefined ? knownKeying(dataset, path, column) : undefined;
  if (known?.attachment && vectors !== undefined) requireFresh(dataset, known.attachment, context);
  const idColumn = request.idColumn ?? known?.attachment?.idColumn;
  const sources = await openVectorSources([path], { column, idColumn, except: idsFile, encoding: context.encoding });
  const listing = listVectors(path, sources);
  const made = listing.modality ?? known?.modality ?? modality;
  if (made !== modality) {
    const reason = `these vectors were made from ${made === 'text' ? 'texts' : 'photos'}, so they are no --${modality}-vectors`;
    throw new BoxwoodError('bad-value', reason, { path });
  }
  if (idsFile !== undefined) {
    const ids = Array.from<string | bigint, string>(await readIdsFile(idsFile, context.encoding), String);
    Object.assign(listing, { batches: () => batchesOf(ids, IDS_AT_ONCE), isNumbered: false });
  }
  const told = request.idsAre ?? (idColumn === known?.attachment?.idColumn ? known?.idsAre : undefined);
  const matched = await matchIds(dataset, { ...listing, modality }, { told, flag: `--${modality}-ids-are` }, context);
  return { ...matched, modality, path, sources, idsFile };
}
