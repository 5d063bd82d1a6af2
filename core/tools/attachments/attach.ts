// Attaches what exists already, and detaches it.
import { lastCheckpoint, type Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { isWithin, realPath } from '../../base/files.ts';
import { someOf } from '../../base/wording.ts';
import type { Modality } from '../../compute/models/embedder.ts';
import { addAttachment, readAttachments, removeAttachment } from '../../data/datasets/attachments.ts';
import type { AttachmentKind, NewAttachment } from '../../data/datasets/attachments.ts';
import { setBackLink } from '../../data/datasets/back-links.ts';
import { withDataset, type Dataset } from '../../data/datasets/dataset.ts';
import { digestOfRows } from '../../data/datasets/digests.ts';
import type { IdWay } from '../../data/datasets/id-ways.ts';
import { knownKeying, type KnownKeying } from '../../data/datasets/keying.ts';
import { chosenRows } from '../../data/datasets/selection.ts';
import { stalenessOf } from '../../data/datasets/staleness.ts';
import type { SourceOptions } from '../../data/vectors/sources/source.ts';
import { listAttachable, sideOfFolder } from './listings.ts';
import { matchIds, type IdMatch } from './match-ids.ts';
import { requireSameTexts } from './same-texts.ts';

export interface AttachRequest extends SourceOptions {
  dataset: string;
  paths: string[];
  idsAre?: IdWay;
  modality?: Modality;
}

export interface Attached extends IdMatch {
  kind: AttachmentKind;
  path: string;
  modality?: Modality;
}

/** All of them or none. */
export function attachPaths(
  request: AttachRequest,
  context: Context,
): Promise<{ path: string; total: number; attached: Attached[] }> {
  return withDataset(request.dataset, 'write', async (dataset) => {
    const examined: { added: NewAttachment; attached: Attached }[] = [];
    for (const path of request.paths) {
      examined.push(await examine(dataset, path, { ...request, ...sideOfFolder(path, request) }, context));
    }
    await lastCheckpoint(context);
    dataset.db.transaction(() => examined.forEach(({ added }) => addAttachment(dataset, added))).immediate();
    for (const { kind, path } of examined.map(({ added }) => added)) {
      if (kind === 'vectors' || kind === 'index') setBackLink(path, dataset.folder, true, context);
    }
    return { path: dataset.folder, total: dataset.count, attached: examined.map(({ attached }) => attached) };
  });
}

async function examine(
  dataset: Dataset,
  given: string,
  request: AttachRequest,
  context: Context,
): Promise<{ added: NewAttachment; attached: Attached }> {
  const { column, idColumn } = request;
  const listing = await listAttachable(given, request, context);
  const { kind, path } = listing;
  const known = trusted(dataset, knownKeying(dataset, path, column));
  const ownModality = listing.modality ?? (known?.attachment ? undefined : known?.modality);
  if (request.modality && ownModality && request.modality !== ownModality) {
    throw new BoxwoodError('usage', `--of: this was made from ${ownModality === 'text' ? 'texts' : 'photos'}`, {
      path,
    });
  }
  const stated = request.modality ?? ownModality ?? known?.modality;
  const told = { told: request.idsAre ?? known?.idsAre, flag: '--ids-are' };
  const { match, keys } = await matchIds(dataset, { ...listing, modality: stated }, told, context);
  if (kind === 'text-db') requireSameTexts(dataset, path, match.idsAre, context);
  const modality = stated ?? (match.idsAre === 'text' ? 'text' : match.idsAre === 'imageKey' ? 'image' : undefined);
  const added = {
    kind,
    path,
    idsAre: match.idsAre,
    modality,
    column,
    idColumn,
    keys,
    ...lastingFilter(dataset, known),
  };
  return { added, attached: { kind, path, modality, ...match } };
}

/** What has changed since it was attached may have other ids now. */
function trusted(dataset: Dataset, known: KnownKeying | undefined): KnownKeying | undefined {
  return known?.attachment && stalenessOf(dataset, known.attachment)?.cause === 'changed' ? undefined : known;
}

/** The filter that it was made with, if that still keeps the same samples. */
function lastingFilter(
  dataset: Dataset,
  known: KnownKeying | undefined,
): Pick<NewAttachment, 'where' | 'top' | 'rows'> {
  if (known?.rowsDigest === undefined) return {};
  try {
    const rows = chosenRows(dataset, known);
    return digestOfRows(rows) === known.rowsDigest ? { where: known.where, top: known.top, rows } : {};
  } catch (error) {
    if (!(error instanceof BoxwoodError)) throw error;
    return {};
  }
}

/** A folder stands for all that is attached in it, such as an image DB's variants. No file is deleted. */
export function detachPaths(
  request: { dataset: string; paths: string[] },
  context: Context,
): Promise<{ path: string; detached: string[] }> {
  return withDataset(request.dataset, 'write', (dataset) => {
    const all = readAttachments(dataset);
    const chosen = request.paths.flatMap((path) => {
      const found = all.filter((attachment) => isWithin(realPath(path), realPath(attachment.path)));
      if (found.length > 0) return found;
      const others = someOf(
        all.map((attachment) => attachment.path),
        20,
      );
      throw new BoxwoodError('not-found', `this is not attached; the dataset has ${others || 'no attachment'}`, {
        path,
      });
    });
    dataset.db.transaction(() => chosen.forEach((attachment) => removeAttachment(dataset.db, attachment))).immediate();
    for (const { path } of chosen) setBackLink(path, dataset.folder, false, context);
    return { path: dataset.folder, detached: [...new Set(chosen.map(({ path }) => path))] };
  });
}
