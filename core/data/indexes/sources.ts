// What an index was built from, and whether that is still the same.
import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { BoxwoodError } from '../../base/errors.ts';
import { someOf } from '../../base/wording.ts';
import { hasFingerprint } from '../../storage/fingerprint.ts';
import type { LinkTarget } from '../../storage/links.ts';
import type { ResolvedProvenance } from '../../storage/provenance.ts';
import { Feed, type FeedPart, type FeedSettings } from './feed.ts';
import type { IndexFacts } from './index-folder.ts';
import { RemovedIds } from './removed-ids.ts';

export type IndexProvenance = ResolvedProvenance<IndexFacts>;

export function recordedParts({ sources, options }: IndexProvenance): FeedPart[] {
  return options.parts ?? [{ sources, ids: options.ids, pool: options.pool }];
}

export function removedIdsOf(provenance: IndexProvenance): RemovedIds | undefined {
  return RemovedIds.of(provenance.links.folder, recordedParts(provenance));
}

/** The files of vectors and of ids. */
function recordedPaths(provenance: IndexProvenance): string[] {
  return [...new Set([...provenance.sources, ...recordedParts(provenance).flatMap(({ ids }) => ids ?? [])])];
}

export function sourceStates(provenance: IndexProvenance): LinkTarget[] {
  return recordedPaths(provenance).map((path) => provenance.links.follow(path));
}

/**
 * Where `feed`, opened on the recorded parts, differs from what the index holds: files that have changed, and files that
 * have come to or gone from a folder. Empty for an index that has no fingerprints.
 */
export function changedSources(provenance: IndexProvenance, feed: Feed): string[] {
  const { links } = provenance;
  const recorded = links.carried(recordedPaths(provenance));
  if (recorded.every(({ fingerprint }) => fingerprint === undefined)) return [];
  const read = new Set(feed.paths);
  const changed = recorded.filter(({ path }) => read.has(path) && links.follow(path).state !== 'found');
  const known = new Set(recorded.map(({ path }) => path));
  const come = new Set([...read].filter((path) => !known.has(path)));
  // A folder and its files are followed one by one, so they may lead to different copies of the same thing.
  const gone = recorded.filter(({ path, fingerprint }) => {
    if (read.has(path)) return false;
    const isCopy = (other: string): boolean =>
      basename(other) === basename(path) && fingerprint !== undefined && hasFingerprint(other, fingerprint);
    return !come.delete(come.values().find(isCopy) ?? '');
  });
  return [...[...changed, ...gone].map(({ path }) => path), ...come];
}

/** The vectors that the index holds, from its sources. `consequence` completes "…, so …". */
export async function openUnchangedSources(
  provenance: IndexProvenance,
  settings: FeedSettings,
  { consequence, hint }: { consequence: string; hint: string },
): Promise<Feed> {
  const parts = recordedParts(provenance);
  const gone = parts.flatMap(({ sources }) => sources).find((path) => !existsSync(path));
  if (gone !== undefined) provenance.links.require(gone, 'a source of the index', hint);
  const feed = await Feed.open(parts, { ...settings, removed: removedIdsOf(provenance) });
  const { samples } = provenance.options;
  if (samples && samples.rowsDigest !== feed.sources[0].samples?.madeFrom.rowsDigest) {
    const reason = `the filter keeps other samples than when the index was built, so ${consequence}`;
    throw new BoxwoodError('changed-source', reason, { path: samples.dataset }, { hint });
  }
  const [path, ...others] = changedSources(provenance, feed);
  if (path === undefined) return feed;
  const more = others.length > 0 ? `. The same holds for ${someOf(others, 3)}` : '';
  const reason = `this source is not as it was when the index was built, so ${consequence}${more}`;
  throw new BoxwoodError('changed-source', reason, { path }, { hint });
}
