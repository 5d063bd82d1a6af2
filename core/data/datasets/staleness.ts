// Whether an attachment still stands for the samples that it was made from.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { counted } from '../../base/wording.ts';
import { Links } from '../../storage/links.ts';
import { hasFilter, type Attachment } from './attachments.ts';
import { followContainer } from './containers.ts';
import type { Dataset } from './dataset.ts';
import { digestOfPhotos, digestOfRows } from './digests.ts';
import { chosenRows } from './selection.ts';

/** Every search checks its index, so it cannot look at all the files of a large folder. A scan does. */
const MOST_PHOTOS_CHECKED = 5000;

export interface Staleness {
  cause: 'missing' | 'changed' | 'photos' | 'filter';
  /** Completes a sentence that starts with the attachment's path. */
  reason: string;
}

/** Only whether its own files are as they were, which is quick to tell. */
export function fileStalenessOf(dataset: Dataset, { link }: Attachment): Staleness | undefined {
  const { state } = new Links(dataset.folder, [link]).follow(link.path);
  if (state === 'missing') return { cause: state, reason: 'is gone' };
  return state === 'changed' ? { cause: state, reason: 'has changed since it was attached' } : undefined;
}

/** Undefined if all is well. */
export function stalenessOf(dataset: Dataset, attachment: Attachment): Staleness | undefined {
  const { rowsDigest = '', photosDigest } = attachment;
  const ofFiles = fileStalenessOf(dataset, attachment);
  if (ofFiles) return ofFiles;
  const photos: Staleness = { cause: 'photos', reason: 'was made from photos that have changed since' };
  const filter = (now: string): Staleness => ({ cause: 'filter', reason: `was made with a filter that ${now}` });
  let rows: Uint32Array | undefined;
  try {
    rows = hasFilter(attachment) ? chosenRows(dataset, attachment) : undefined;
  } catch (error) {
    if (!(error instanceof BoxwoodError) || error.code === 'corrupt') throw error;
    return filter(`no longer works: ${error.reason}`);
  }
  if (photosDigest !== undefined && hasChangedFiles(dataset, rows)) return photos;
  if (rows && digestOfRows(rows) !== rowsDigest) {
    return filter(`kept ${counted(parseInt(rowsDigest), 'sample')}, and now keeps others (${rows.length} in all)`);
  }
  return photosDigest !== undefined && digestOfPhotos(dataset.db, rows) !== photosDigest ? photos : undefined;
}

/** For a command that computes from an attachment. Under another filter, what it holds is still right. */
export function requireFresh(dataset: Dataset, attachment: Attachment, context: Pick<Context, 'warn'>): void {
  const { path } = attachment;
  const stale = stalenessOf(dataset, attachment);
  if (!stale) return;
  if (stale.cause === 'filter') return context.warn(`${path} ${stale.reason}`);
  const hint =
    'Make it again. If it is right as it is, run "boxwood dataset attach"; "boxwood dataset detach" drops it.';
  const reason = `this is attached to ${dataset.folder}, and ${stale.reason}`;
  throw new BoxwoodError(stale.cause === 'missing' ? 'not-found' : 'changed-source', reason, { path }, { hint });
}

/** Photos that are out of reach have not changed: vectors serve without them. */
function hasChangedFiles(dataset: Dataset, rows: Uint32Array | undefined): boolean {
  const folders = new Map<number, string>();
  for (const container of dataset.containers) {
    const { path, state } = followContainer(dataset.folder, container);
    if (state === 'changed') return true;
    if (state === 'found' && container.kind === 'folder') folders.set(container.number, path);
  }
  if (folders.size === 0) return false;
  const count = rows?.length ?? dataset.count;
  const length = Math.min(count, MOST_PHOTOS_CHECKED);
  const places = Array.from({ length }, (_, index) => Math.floor((index * count) / length));
  const sql = 'SELECT container, name, size FROM json_each(?) CROSS JOIN photos ON sample = value WHERE size NOT NULL';
  return dataset
    .rows<[number, string, number]>(sql, JSON.stringify(places.map((place) => rows?.[place] ?? place)))
    .some(([container, name, size]) => {
      const folder = folders.get(container);
      return folder !== undefined && (statSync(join(folder, name), { throwIfNoEntry: false })?.size ?? size) !== size;
    });
}
