// Adding to an index, and rebuilding it. Both replace its folder in one step.
import { join } from 'node:path';
import type { SkippedItem } from '../../base/bad-items.ts';
import { checkpoint, type Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { isFile } from '../../base/files.ts';
import { stepwise } from '../../base/steps.ts';
import { someOf } from '../../base/wording.ts';
import { writeOutput } from '../../storage/atomic-output.ts';
import { LAYOUTS } from '../../storage/layouts.ts';
import type { Link } from '../../storage/links.ts';
import { PROVENANCE_FILE, resolveProvenance } from '../../storage/provenance.ts';
import { locateIndex } from '../index-files/locate.ts';
import { withAppender } from './append.ts';
import { buildFromFeed, type RunOptions } from './build.ts';
import type { IndexRequest } from './choose.ts';
import { Feed, Numbering, type FeedPart } from './feed.ts';
import { HeldIds } from './held-ids.ts';
import { sealIndex, type BuiltIndex, type IndexFacts } from './index-folder.ts';
import { indexedRowsOf, stillHolds, type IndexedRows } from './indexed-rows.ts';
import { modelFactsOf, type ModelFacts } from './models.ts';
import type { RemovedIds } from './removed-ids.ts';
import { changedSources, recordedParts, removedIdsOf, sourceStates, type IndexProvenance } from './sources.ts';
import { VectorIndex } from './vector-index.ts';

/** The folder of an index that Boxwood built. Its index.faiss may be damaged or gone. */
export function ownFolder(path: string): { folder: string; provenance: IndexProvenance } {
  const folder = isFile(join(path, PROVENANCE_FILE)) ? path : locateIndex(path).folder;
  const provenance = folder === undefined ? undefined : resolveProvenance<IndexFacts>(folder);
  if (folder !== undefined && provenance?.kind === 'index' && provenance.sources.length > 0)
    return { folder, provenance };
  const reason = 'Boxwood did not build this index, so it knows neither its sources nor what else depends on it';
  throw new BoxwoodError('unsupported-format', reason, { path }, { hint: 'Use "boxwood index build".' });
}

export interface RebuiltIndex extends BuiltIndex {
  /** Sources that are not as they were at the last build. */
  changedSources: string[];
  /** Files beside a moved index that have a source's name but other content. The source at its old place was read. */
  passedOver: string[];
}

/** A new factory string, recall or memory limit takes the place of the whole recorded request. */
export async function rebuildIndex(
  path: string,
  changes: IndexRequest,
  options: Omit<RunOptions, 'out' | 'force'> & { mixModels?: boolean },
  context: Context,
): Promise<RebuiltIndex> {
  const { folder, provenance } = ownFolder(path);
  const { request: recorded = {}, metric = 'ip' } = provenance.options;
  const given = Object.fromEntries(Object.entries(changes).filter(([, value]) => value !== undefined));
  const isNewType = ['factory', 'recall', 'memory'].some((name) => name in given);
  const request = { ...(isNewType ? { seed: recorded.seed } : recorded), ...given };
  const parts = recordedParts(provenance).map((part) => (options.mixModels ? { ...part, mixModels: true } : part));
  const feed = await Feed.open(parts, { metric, context, threads: options.threads, removed: removedIdsOf(provenance) });
  const changed = changedSources(provenance, feed);
  if (changed.length > 0) {
    context.warn(`Rebuilding from sources that have changed since they were indexed: ${someOf(changed, 3)}`);
  }
  const passedOver = sourceStates(provenance).flatMap(({ path: source, changedBeside }) => {
    if (changedBeside === undefined) return [];
    const remedy = 'To index the other, use "boxwood index build"';
    context.warn(`The rebuild reads ${source}, which is unchanged, and not ${changedBeside}, which differs. ${remedy}`);
    return [changedBeside];
  });
  const built = await buildFromFeed(
    feed,
    { parts, request, metric, earlier: isNewType ? undefined : provenance.options },
    { ...options, out: folder, force: true },
    context,
  );
  return { ...built, changedSources: changed, passedOver };
}

export interface Addition {
  path: string;
  count: number;
  added: number;
  bytes: number;
  skipped: SkippedItem[];
}

/** What an addition may ask about the index while it makes its vectors. */
export interface Joined {
  index: VectorIndex;
  has(id: string): boolean;
  /** The id of the next vector that comes without one. It reads all ids. */
  nextNumber(): Promise<number>;
}

export async function addToIndex(
  path: string,
  given: FeedPart | ((joined: Joined) => Promise<FeedPart>),
  threads: number | undefined,
  context: Context,
): Promise<Addition> {
  const { folder } = ownFolder(path);
  return writeOutput({ path: folder, force: true, folder: LAYOUTS.index }, context, async (staged) => {
    // Read only now, under the output's lock, so that two additions at once cannot lose one.
    const { provenance } = ownFolder(folder);
    const [index, removed, earlier] = [new VectorIndex(folder), removedIdsOf(provenance), recordedParts(provenance)];
    return withAppender(index, staged, context, threads, async (held, append) => {
      const has = await held.membership(context);
      const nextNumber = (): Promise<number> => {
        if (!provenance.options.samples) return numberAfter(held, removed, context);
        const reason =
          "this index is of a dataset, and what is added has no ids; a number could be taken for a sample's";
        const hint = 'Give a column of ids, or for vectors --ids.';
        throw new BoxwoodError('usage', reason, { path: folder }, { hint });
      };
      const asked = typeof given === 'function' ? await given({ index, has, nextNumber }) : given;
      // Catching up with a source that has grown must not bring back what was removed from it.
      const again = asked.skipBad
        ? earlier.find(({ sources }) => sources.some((one) => asked.sources.includes(one)))
        : undefined;
      const part = { ...asked, pool: asked.pool ?? provenance.options.pool, removed: again?.removed };
      const feed = await Feed.open([part], { metric: index.metric, context, threads, removed });
      const models = modelsAfterAdding(folder, provenance.options, feed);
      feed.requireDim(index.header.dim);
      const isNumbered = part.ids === undefined && feed.sources.some(({ hasIds }) => !hasIds);
      feed.held = { has, nextNumber: isNumbered ? await nextNumber() : 0 };
      const { added, idType, skipped, checksum } = await append(feed);
      removed?.copyTo(staged.path);
      const sources = [...provenance.sources, ...feed.sources.map((source) => source.path)];
      const { stores, carried } = await linksAfterAdding(provenance, feed);
      const parts = [...earlier, { ...part, firstNumber: removed && isNumbered ? feed.held.nextNumber : undefined }];
      const facts = { ...provenance.options, ...models, idType, parts, stores, blocks: undefined };
      const bytes = sealIndex(staged.path, sources, facts, carried, checksum);
      return { path: folder, count: index.header.count + added, added, bytes, skipped };
    });
  });
}

/** The number of a removed vector is not given out again. */
async function numberAfter(held: HeldIds, removed: RemovedIds | undefined, context: Context): Promise<number> {
  const numbering = new Numbering();
  for (const ids of removed ? [held, new HeldIds(removed.table, new BigInt64Array())] : [held]) {
    for (const piece of ids.pieces()) {
      numbering.note(piece);
      await checkpoint(context);
    }
  }
  return numbering.next;
}

/** Vectors of unknown origin are taken to be of the index's model, so that it can still be searched with a text. */
function modelsAfterAdding(path: string, held: ModelFacts, feed: Feed): ModelFacts {
  const named = feed.sources.filter(({ model, partialModel }) => model ?? partialModel);
  const origins = [{ path, model: held.model, partialModel: held.partialModel }, ...named];
  const { model, partialModel } = modelFactsOf(origins, feed.mixesModels, feed.settings.context);
  return held.model ? { model: model ?? partialModel } : { partialModel };
}

/**
 * The vectors that the index held are not read again, so their sources keep their fingerprints. The exception is a store
 * that has only grown and is now added again: the index has caught up with it.
 */
async function linksAfterAdding(
  provenance: IndexProvenance,
  feed: Feed,
): Promise<Pick<IndexFacts, 'stores'> & { carried: Link[] }> {
  const { context } = feed.settings;
  const { sources, options, links } = provenance;
  const { stores = [] } = options;
  const byOwnIds = feed.parts[0].ids === undefined ? feed.sources.filter(({ hasIds }) => hasIds) : [];
  const grown: IndexedRows[] = [];
  for (const rows of stores.filter(({ path }) => byOwnIds.some((source) => source.path === path))) {
    if (await stepwise(stillHolds(rows), context)) grown.push(rows);
  }
  const isKept = (path: string): boolean => !grown.some((rows) => rows.path === path);
  const carried = links.carried([sources, options]).filter(({ path }) => isKept(path));
  const earlier = new Set(sources.filter(isKept));
  const read = feed.sources.map(({ path }) => path);
  const stale = read.filter((path) => earlier.has(path) && links.follow(path).state === 'changed');
  if (stale.length > 0) {
    const remedy = '"boxwood index rebuild" replaces them';
    context.warn(`The index keeps the vectors that ${someOf(stale, 3)} held before changing; ${remedy}`);
  }
  const renewed = await stepwise(indexedRowsOf(read.filter((path) => !earlier.has(path))), context);
  for (const { path, count, grewAt = [] } of grown) {
    const now = renewed.find((rows) => rows.path === path);
    if (now) now.grewAt = now.count > count ? [...grewAt, [count, recordedParts(provenance).length]] : grewAt;
  }
  return { stores: [...stores.filter(({ path }) => isKept(path)), ...renewed], carried };
}
