// Adding to an index, and rebuilding it. Both replace its folder in one step.
import { join } from 'node:path';
import type { SkippedItem } from '../../base/bad-items.ts';
import { closing } from '../../base/closing.ts';
import type { Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { isFile } from '../../base/files.ts';
import { someOf } from '../../base/wording.ts';
import { requireBackend } from '../../compute/faiss/find-backend.ts';
import type { CallOptions } from '../../compute/vectors/hits.ts';
import { byteLengthOf } from '../../formats/arrays/ndarray.ts';
import { ExactWriter, type ExactLayout } from '../../formats/faiss/exact-file.ts';
import { writeOutput } from '../../storage/atomic-output.ts';
import { asFaissIds, numberedIds, type Ids } from '../../storage/ids.ts';
import { LAYOUTS } from '../../storage/layouts.ts';
import type { Link } from '../../storage/links.ts';
import { mapFile } from '../../storage/map-file.ts';
import { PROVENANCE_FILE, resolveProvenance } from '../../storage/provenance.ts';
import { INDEX_FILE, locateIndex } from '../index-files/locate.ts';
import { addVectors } from './build-steps.ts';
import { appendRows } from './build-whole.ts';
import { buildFromFeed, type RunOptions } from './build.ts';
import type { IndexRequest } from './choose.ts';
import { Feed, type FeedPart } from './feed.ts';
import { sealIndex, storeIds, type BuiltIndex, type IndexFacts } from './index-folder.ts';
import { indexedRowsOf, stillHolds } from './indexed-rows.ts';
import { modelFactsOf, type ModelFacts } from './models.ts';
import { changedSources, recordedParts, sourceStates, type IndexProvenance } from './sources.ts';
import { surveyFeed } from './survey.ts';
import { VectorIndex } from './vector-index.ts';

const COPY_BYTES = 64 << 20;

/** The folder of an index that Boxwood built. Its index.faiss may be damaged or gone. */
function ownFolder(path: string): { folder: string; provenance: IndexProvenance } {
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
  const feed = await Feed.open(parts, { metric, context, threads: options.threads });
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
    { parts, request, metric },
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

interface Appended {
  added: number;
  idType: IndexFacts['idType'];
  skipped: SkippedItem[];
}

export async function addToIndex(
  path: string,
  part: FeedPart,
  threads: number | undefined,
  context: Context,
): Promise<Addition> {
  const { folder } = ownFolder(path);
  return writeOutput({ path: folder, force: true, folder: LAYOUTS.index }, context, async ({ path: staged }) => {
    // Read only now, under the output's lock, so that two additions at once cannot lose one.
    const { provenance } = ownFolder(folder);
    const index = new VectorIndex(folder);
    index.verify();
    const parts = [...recordedParts(provenance), { ...part, pool: part.pool ?? provenance.options.pool }];
    const feed = await Feed.open(parts.slice(-1), { metric: index.metric, context, threads });
    const models = modelsAfterAdding(folder, provenance.options, feed);
    feed.requireDim(index.header.dim);
    const { added, idType, skipped } = await (index.layout
      ? appendExact(index, index.layout, feed, staged)
      : appendWithBackend(index, feed, staged, { signal: context.signal, threads }));
    const sources = [...provenance.sources, ...feed.sources.map((source) => source.path)];
    const { stores, carried } = linksAfterAdding(provenance, feed);
    const facts = { ...provenance.options, ...models, idType, parts, stores, blocks: undefined };
    const bytes = sealIndex(staged, sources, facts, carried);
    return { path: folder, count: index.header.count + added, added, bytes, skipped };
  });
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
function linksAfterAdding(provenance: IndexProvenance, feed: Feed): Pick<IndexFacts, 'stores'> & { carried: Link[] } {
  const { sources, options, links } = provenance;
  const { stores = [] } = options;
  const byOwnIds = feed.parts[0].ids === undefined ? feed.sources.filter(({ hasIds }) => hasIds) : [];
  const grown = stores.filter((rows) => byOwnIds.some(({ path }) => path === rows.path) && stillHolds(rows));
  const isKept = (path: string): boolean => !grown.some((rows) => rows.path === path);
  const carried = links.carried([sources, options]).filter(({ path }) => isKept(path));
  const earlier = new Set(sources.filter(isKept));
  const read = feed.sources.map(({ path }) => path);
  const stale = read.filter((path) => earlier.has(path) && links.follow(path).state === 'changed');
  if (stale.length > 0) {
    const remedy = '"boxwood index rebuild" replaces them';
    feed.settings.context.warn(`The index keeps the vectors that ${someOf(stale, 3)} held before changing; ${remedy}`);
  }
  const renewed = indexedRowsOf(read.filter((path) => !earlier.has(path)));
  return { stores: [...stores.filter(({ path }) => isKept(path)), ...renewed], carried };
}

function textIds({ idTable }: VectorIndex): string[] | undefined {
  return idTable && Array.from({ length: idTable.count }, (_, label) => idTable.idAt(label));
}

function appendExact(index: VectorIndex, layout: ExactLayout, feed: Feed, folder: string): Promise<Appended> {
  const { dtype, dim, count, rowsOffset, idsOffset } = layout;
  if (dtype === 'float16' && feed.sources.some((source) => source.dtype !== dtype)) {
    feed.settings.context.warn('The index holds float16, so the new vectors are rounded to that');
  }
  const file = mapFile(index.location.file);
  const held =
    textIds(index) ??
    (idsOffset === undefined ? numberedIds(0, count) : new BigInt64Array(file.slice(idsOffset, idsOffset + count * 8)));
  return closing(new ExactWriter(join(folder, INDEX_FILE), layout), async (writer) => {
    const rows = new Uint8Array(file, rowsOffset, byteLengthOf(dtype, [count, dim]));
    for (let start = 0; start < rows.length; start += COPY_BYTES)
      writer.append(rows.subarray(start, start + COPY_BYTES));
    feed.held = held;
    const { ids, skipped } = await appendRows(writer, feed, dtype);
    const { idType, labels } = storeIds(folder, [held, ...ids]);
    writer.finish(labels.length, [labels]);
    return { added: labels.length - count, idType, skipped };
  });
}

async function appendWithBackend(old: VectorIndex, feed: Feed, folder: string, work: CallOptions): Promise<Appended> {
  return closing(await requireBackend().read(old.location.file, work), async (index) => {
    const held: Ids = textIds(old) ?? (await index.ids(work));
    feed.held = held;
    const { count, ids, skipped } = await surveyFeed(feed);
    if (!old.idTable && !ids.every(asFaissIds)) {
      const hint = 'Build a new index from all the vectors.';
      throw new BoxwoodError(
        'bad-key',
        'the index has integer ids, and these are text',
        { path: feed.paths.at(-1) },
        { hint },
      );
    }
    // Once there is a table, labels stay places in it.
    const { idType, labels } = storeIds(folder, [held, ...ids], old.idTable ? 'table' : 'any');
    await addVectors(index, feed, labels.subarray(held.length), work);
    await index.write(join(folder, INDEX_FILE), work);
    return { added: count, idType, skipped };
  });
}
