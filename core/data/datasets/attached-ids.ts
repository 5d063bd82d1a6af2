// From the ids of a DB, a store, an index or a map to the samples of its dataset, where that is known for certain.
import type { Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { batchesOf } from '../../base/threads/pool.ts';
import type { Dataset } from './dataset.ts';
import { attachedFinder, type FindTargets } from './id-ways.ts';
import { knownKeying } from './keying.ts';
import { fileStalenessOf, stalenessOf } from './staleness.ts';

const IDS_AT_ONCE = 8192;

/** Why the ids cannot be followed. It reads on from the path. */
export interface Unlinked {
  path: string;
  reason: string;
}

/** Without a `context` to warn in, it skips the slow checks, which do not bear on where an id leads. */
export function finderFor(
  dataset: Dataset,
  path: string,
  context?: Pick<Context, 'warn'>,
  column?: string,
): FindTargets | Unlinked {
  const keying = knownKeying(dataset, path, column);
  if (!keying) return { path, reason: `was not made from ${dataset.folder} as it is now, and is not attached to it` };
  const { attachment } = keying;
  const stale = attachment && (context ? stalenessOf : fileStalenessOf)(dataset, attachment);
  if (attachment && stale?.cause === 'changed') return { path: attachment.path, reason: stale.reason };
  if (attachment && stale) context?.warn(`${attachment.path} ${stale.reason}`);
  return attachedFinder(dataset, attachment ?? keying);
}

export function unlinkedError({ path, reason }: Unlinked): BoxwoodError {
  const hint = 'If it belongs to the dataset as it is, run "boxwood dataset attach".';
  return new BoxwoodError('changed-source', `it ${reason}`, { path }, { hint });
}

/** For each id, the rows of its samples: none, one, or several that share a photo. */
export function* rowsBehind(
  dataset: Dataset,
  path: string,
  ids: Iterable<string>,
  context?: Pick<Context, 'warn'>,
): Generator<number[]> {
  const find = finderFor(dataset, path, context);
  if (typeof find !== 'function') throw unlinkedError(find);
  for (const batch of batchesOf(ids, IDS_AT_ONCE)) {
    for (const targets of find(batch)) yield targets === 'ambiguous' ? [] : targets.map(({ row }) => row);
  }
}
