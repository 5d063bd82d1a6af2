// Each point's samples, found once and kept as arrays.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { checkpoint, silentContext } from '../../../base/context.ts';
import type { Modality } from '../../../compute/models/embedder.ts';
import { finderFor, unlinkedError } from '../../../data/datasets/attached-ids.ts';
import { withDataset, type Dataset } from '../../../data/datasets/dataset.ts';
import { knownKeying } from '../../../data/datasets/keying.ts';
import type { IdTable } from '../../../storage/id-table.ts';
import { DATASET_FILE, PROVENANCE_FILE } from '../../../storage/layouts.ts';

const IDS_AT_ONCE = 8192;

export interface SampleLinks {
  /** A point's samples are `rows` from its start to the next point's: none, one, or several that share a photo. */
  starts: Uint32Array;
  rows: Uint32Array;
  /** Which text or photo of its first sample each point is. */
  parts: Uint32Array;
  /** Absent where points stand for whole samples. */
  modality?: Modality;
}

const known = new WeakMap<IdTable, { stamp: string; links: Promise<SampleLinks> }>();

/** Tags and fields come and go, but a dataset's rows stay for as long as its file does. */
export function sampleLinks(dataset: Dataset, path: string, ids: IdTable): Promise<SampleLinks> {
  const { ino, birthtimeMs } = statSync(join(dataset.folder, DATASET_FILE));
  // NFS tells no time of birth, and gives an inode's number out again.
  const madeAt = statSync(join(dataset.folder, PROVENANCE_FILE), { throwIfNoEntry: false })?.mtimeMs;
  const stamp = [dataset.folder, ino, birthtimeMs, madeAt, dataset.count, knownKeying(dataset, path)?.idsAre].join();
  let entry = known.get(ids);
  if (entry?.stamp !== stamp) {
    // With a connection of its own and no way to cancel, since several lookups wait for it.
    known.set(ids, (entry = { stamp, links: withDataset(dataset.folder, 'read', (own) => follow(own, path, ids)) }));
    entry.links.catch(() => known.delete(ids));
  }
  return entry.links;
}

async function follow(dataset: Dataset, path: string, ids: IdTable): Promise<SampleLinks> {
  const find = finderFor(dataset, path);
  if (typeof find !== 'function') throw unlinkedError(find);
  const [starts, parts, rows] = [new Uint32Array(ids.count + 1), new Uint32Array(ids.count), [] as number[]];
  let modality: Modality | undefined;
  for (let start = 0; start < ids.count; start += IDS_AT_ONCE) {
    const batch = Array.from({ length: Math.min(IDS_AT_ONCE, ids.count - start) }, (_, at) => ids.idAt(start + at));
    find(batch).forEach((found, at) => {
      const targets = found === 'ambiguous' ? [] : found;
      for (const { row } of targets) rows.push(row);
      starts[start + at + 1] = rows.length;
      parts[start + at] = targets[0]?.part?.position ?? 0;
      modality ??= targets[0]?.part?.modality;
    });
    await checkpoint(silentContext());
  }
  return { starts, parts, modality, rows: Uint32Array.from(rows) };
}
