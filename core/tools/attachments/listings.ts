// The ids of each kind of thing that can be attached.
import type { Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { isFolder, requireExisting } from '../../base/files.ts';
import { batchesOf } from '../../base/threads/pool.ts';
import type { Modality } from '../../compute/models/embedder.ts';
import type { AttachmentKind } from '../../data/datasets/attachments.ts';
import { ImageDb } from '../../data/images/image-db.ts';
import { readSourceNames } from '../../data/images/source-names.ts';
import { StoredIndex } from '../../data/index-files/stored-index.ts';
import type { IndexFacts } from '../../data/indexes/index-folder.ts';
import { openUnchangedSources, sourceStates } from '../../data/indexes/sources.ts';
import { epochsOf, readPlan } from '../../data/plans/plan-file.ts';
import { TextDb } from '../../data/text/text-db.ts';
import { idsOfVectors } from '../../data/vectors/of-samples.ts';
import { clipRetrievalFormat } from '../../data/vectors/sources/clip-retrieval.ts';
import { openVectorSources } from '../../data/vectors/sources/formats.ts';
import type { SourceOptions, VectorSource } from '../../data/vectors/sources/source.ts';
import { VectorStore } from '../../data/vectors/store/vector-store.ts';
import { withFile } from '../../formats/bytes/file-source.ts';
import { invertedListIds } from '../../formats/faiss/structure/walk.ts';
import { resolveProvenance } from '../../storage/provenance.ts';
import { detectKind } from '../inspection/kinds.ts';
import { readMap } from '../maps/vector-map.ts';
import type { IdListing } from './match-ids.ts';

const IDS_AT_ONCE = 1 << 14;

export interface Attachable extends IdListing {
  kind: AttachmentKind;
}

/** Only `subset` and `split` attach a dataset. */
type ListedKind = Exclude<AttachmentKind, 'dataset'>;
type Lister = (path: string, options: SourceOptions, context: Context) => IdListing | Promise<IdListing>;

const LISTERS: Record<ListedKind, Lister> = {
  'image-db': listImageDb,
  'text-db': listTextDb,
  vectors: async (path, options) => listVectors(path, await openVectorSources([path], options)),
  index: listIndex,
  map: listMap,
  plan: (path) => ({
    ...listed(path, [
      ...new Set(
        epochsOf(readPlan(path)).flatMap(({ batches }) =>
          Array.from({ length: batches.length }, (_, number) => batches.at(number))
            .flat()
            .map(String),
        ),
      ),
    ]),
    ...TEXTS,
  }),
};

const TEXTS = { way: 'text', modality: 'text' } as const;

export async function listAttachable(path: string, options: SourceOptions, context: Context): Promise<Attachable> {
  requireExisting(path);
  // The reader of vectors says best why something is not known.
  const { kind = 'vectors' } = (await detectKind(path, undefined, context)) ?? {};
  const attachable = Object.hasOwn(LISTERS, kind) ? (kind as ListedKind) : kind === 'dataset' ? undefined : 'vectors';
  if (attachable) return { kind: attachable, ...(await LISTERS[attachable](path, options, context)) };
  throw new BoxwoodError('bad-value', 'a dataset cannot be attached to another', { path });
}

/** A clip-retrieval folder holds the vectors of both sides, so the column and the modality must agree. */
export function sideOfFolder(
  path: string,
  { column, modality }: { column?: string; modality?: Modality },
): { column?: string; modality?: Modality } {
  if (!isFolder(path) || !clipRetrievalFormat.matches(path, Buffer.alloc(0))) return { column, modality };
  const named = column === undefined ? undefined : column.startsWith('text') ? 'text' : 'image';
  if (named && modality && named !== modality) {
    throw new BoxwoodError('usage', `"${column}" holds no ${modality} vectors`, { path });
  }
  const side = named ?? modality ?? 'image';
  return { column: column ?? side, modality: side };
}

function listed(path: string, ids: string[]): IdListing {
  return { path, batches: () => batchesOf(ids, IDS_AT_ONCE), isNumbered: false };
}

function listImageDb(path: string, options: SourceOptions): IdListing {
  const db = new ImageDb(path, options);
  try {
    return { ...listed(db.path, db.keys()), way: 'imageKey', modality: 'image', names: readSourceNames(db.path) };
  } finally {
    db.close();
  }
}

function listTextDb(path: string): IdListing {
  const db = new TextDb(path);
  try {
    return { ...listed(path, db.ids), ...TEXTS };
  } finally {
    db.close();
  }
}

export function listVectors(path: string, sources: readonly VectorSource[]): IdListing {
  const [first] = sources;
  const listing = { path, batches: () => idsOfVectors(sources), isNumbered: !sources.some(({ hasIds }) => hasIds) };
  if (first.format !== 'image-db') return { ...listing, modality: modalityOf(first) };
  return { ...listing, way: 'imageKey', modality: 'image', names: readSourceNames(first.path) };
}

/** `vectors embed` notes a text or a photo's path beside each vector. */
function modalityOf({ format, path, model }: VectorSource): Modality | undefined {
  const metadata = format === 'store' && model ? new VectorStore(path).metadata?.slice(0, 1)[0] : undefined;
  return metadata && ('text' in metadata ? 'text' : 'image');
}

async function listIndex(given: string, _options: SourceOptions, context: Context): Promise<IdListing> {
  const index = new StoredIndex<IndexFacts>(given);
  const { location, header, layout, provenance } = index;
  const path = location.folder ?? location.file;
  // Only the sources tell ids from row numbers, and not every index can list its integers.
  if (provenance && sourceStates(provenance).every(({ state }) => state === 'found')) {
    const words = { consequence: 'it cannot tell the ids of the index', hint: 'Use "boxwood index rebuild" first.' };
    const feed = await openUnchangedSources(provenance, { metric: 'other', context }, words);
    if (
      feed.parts.every(({ ids, removed }) => (ids ?? removed) === undefined) &&
      (feed.count ?? header.count) === header.count
    ) {
      return listVectors(path, feed.sources);
    }
  }
  const offset = layout?.idsOffset;
  const bytes =
    offset === undefined ? undefined : withFile(location.file, (file) => file.read(offset, 8 * header.count));
  const inLists = header.tag.startsWith('Iw') ? withFile(location.file, invertedListIds) : undefined;
  const labels = inLists?.length === header.count ? inLists : undefined;
  const ids = Array.from({ length: header.count }, (_, row) =>
    index.idOf(labels?.[row] ?? bytes?.readBigInt64LE(8 * row) ?? BigInt(row)),
  );
  const isInOrder = ids.every((id, row) => id === String(row));
  const hasOwnLabels = /^(IxM[p2]|I[vw])/.test(header.tag);
  if (layout || labels || index.idTable || !hasOwnLabels) {
    return { ...listed(path, ids), isNumbered: isInOrder && (hasOwnLabels || provenance ? 'maybe' : true) };
  }
  const hint = 'Attach the vectors that it was made from, and build an index from the dataset.';
  throw new BoxwoodError('unsupported-format', 'the ids in this type of index cannot be listed', { path }, { hint });
}

/** A map may hold only some of its source's vectors, so the source says whether the ids are row numbers. */
async function listMap(path: string, options: SourceOptions, context: Context): Promise<IdListing> {
  const { ids } = readMap(path);
  const provenance = resolveProvenance<{ total: number }>(path);
  const [source] = provenance?.sources.map((each) => provenance.links.follow(each)) ?? [];
  const own = { ...listed(path, ids), total: provenance?.options.total };
  if (source?.state !== 'found') {
    const mayBeRows = ids.every((id) => /^\d+$/.test(id) && Number(id) < (own.total ?? 0));
    return { ...own, isNumbered: mayBeRows && 'maybe' };
  }
  const { isNumbered, way, modality, names } = await listAttachable(source.path, options, context);
  return { ...own, isNumbered, way, modality, names };
}
