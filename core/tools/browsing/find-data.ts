import { join } from 'node:path';
import type { Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { isFolder, visibleEntries } from '../../base/files.ts';
import { datasetBehind } from '../../data/datasets/back-links.ts';
import type { DatasetDescription } from '../../data/datasets/describe.ts';
import type { ImageDbDescription } from '../../data/images/describe.ts';
import { isImageDb, listVariants } from '../../data/images/locate.ts';
import type { Description } from '../../data/kind.ts';
import type { PlanDescription } from '../../data/plans/describe.ts';
import { isTextDb } from '../../data/text/text-db.ts';
import { isStore, type StoreFacts } from '../../data/vectors/store/vector-store.ts';
import { resolveProvenance } from '../../storage/provenance.ts';
import { annotationFormat } from '../importing/annotations/format.ts';
import { holdsPhotos } from '../importing/photos.ts';
import { inspectPath } from '../inspection/inspect.ts';
import type { Kind } from '../inspection/kinds.ts';
import { displayName } from './display-name.ts';

/** A dropped folder is searched this far, so that dropping a home folder ends soon. */
const DEEPEST_LEVEL = 3;
const MOST_ENTRIES_TRIED = 200;
/** A folder is of these kinds if it holds such files at any depth, as a project's folder does too. */
const GATHERING_KINDS: Kind[] = ['features', 'records', 'samples'];
/** These lie beside the photos of one source, so they do not make its folder a project. */
const COMPANION_KINDS: Kind[] = ['annotations', 'vectors', 'arrays'];
export const MOST_ENTRIES_OF_A_PROJECT = 30;

/** What the catalog remembers of a path. */
export interface FoundData {
  path: string;
  name: string;
  kind: Kind;
  title: string;
  count: number;
  /** Tells apart those of one name, such as the variants of an image DB. */
  variant?: string;
  /** What it was made from, where it records that. */
  sources: string[];
  photos?: string;
  /** The dataset that it is attached to, or was made from. */
  owner?: string;
  /** Of a dataset. */
  attachments?: string[];
  /** Those of its attachments that no longer fit it. */
  stale?: string[];
  /** What it goes with, and was not made from: a text DB's image DB. Items that the first release saved lack it. */
  uses?: string[];
  /** Of vectors: the model that made them. */
  model?: string;
}

/** The data at `path`. With `search`, a folder of no known kind stands for what is inside it. */
export async function findData(path: string, search: boolean, context: Context): Promise<FoundData[]> {
  try {
    return await (search ? partsOf(path, context) : dataAt(path, context));
  } catch (error) {
    const isPlainFolder = error instanceof BoxwoodError && error.code === 'unknown-format' && isFolder(path);
    const found = search && isPlainFolder ? await dataUnder(path, context) : [];
    if (found.length === 0) throw error;
    return found;
  }
}

/** A project's folder stands for what it holds. A folder of shards, all of one kind, stays whole. */
async function partsOf(path: string, context: Context): Promise<FoundData[]> {
  const whole = await dataAt(path, context);
  const { kind, title, photos } = whole[0];
  const entries = GATHERING_KINDS.includes(kind) && isFolder(path) ? visibleEntries(path) : [];
  const mayHaveParts = kind === 'samples' || entries.some((name) => isFolder(join(path, name)));
  if (entries.length === 0 || entries.length > MOST_ENTRIES_OF_A_PROJECT || !mayHaveParts) return whole;
  const parts = await dataUnder(path, context);
  // Features keep the photos beside them, which they would lose as a part.
  const others = parts.filter((part) => part.kind !== kind && part.path !== photos);
  // Annotations without their photos are only files.
  if (title === annotationFormat.title && others.length > 0 && !holdsPhotos(path)) return parts;
  if (kind === 'samples' && others.every((part) => COMPANION_KINDS.includes(part.kind))) return [...whole, ...others];
  const isProject = others.length > 0 || (parts.length === 1 && entries.length === 1 && kind !== 'records');
  return isProject ? parts : whole;
}

async function dataAt(path: string, context: Context): Promise<FoundData[]> {
  const variants = isFolder(path) && isImageDb(path) ? listVariants(path).map(({ folder }) => folder) : [];
  return Promise.all((variants.length > 0 ? variants : [path]).map((each) => summarize(each, context)));
}

async function summarize(path: string, context: Context): Promise<FoundData> {
  const description = await inspectPath(path, {}, context);
  const { kind, title, count } = description;
  const { variant, photos }: Partial<ImageDbDescription> =
    kind === 'image-db' || kind === 'features' ? (description as unknown as ImageDbDescription) : {};
  const sources = sourcesOf(path, description);
  const owner = kind === 'dataset' ? undefined : await ownerBehind(path, description, context).catch(() => undefined);
  const attached = kind === 'dataset' ? (description as unknown as DatasetDescription).attachments : undefined;
  const { images, model } = description as { images?: string; model?: string };
  return {
    path,
    name: displayName(path),
    kind,
    title,
    count,
    variant,
    sources,
    photos: photos ?? embeddedPhotos(sources) ?? (kind === 'image-db' ? owner : undefined),
    owner,
    attachments: attached?.map((one) => one.path),
    stale: attached?.filter((one) => one.stale).map((one) => one.path),
    uses: kind === 'text-db' && images ? [images] : [],
    model: kind === 'vectors' ? model : undefined,
  };
}

/** A plan that is not attached itself belongs where all its text DBs do. */
async function ownerBehind(path: string, description: Description, context: Context): Promise<string | undefined> {
  const own = await datasetBehind(path, context);
  if (own !== undefined || description.kind !== 'plan') return own;
  const { datasets } = description as PlanDescription;
  const owners = new Set(await Promise.all(datasets.map(({ text }) => datasetBehind(text, context))));
  return owners.size === 1 ? [...owners][0] : undefined;
}

function sourcesOf(path: string, description: Description): string[] {
  if (description.kind === 'plan') {
    return [...new Set((description as PlanDescription).datasets.flatMap(({ text, images }) => [text, ...images]))];
  }
  return resolveProvenance(path)?.sources ?? [];
}

/** The folder of photos that was embedded into one of these vector stores. */
function embeddedPhotos(paths: string[]): string | undefined {
  return paths
    .filter(isStore)
    .map((path) => resolveProvenance<StoreFacts>(path))
    .flatMap((store) => (store?.options.fingerprint ? store.sources : []))
    .find((source) => isFolder(source) && !isTextDb(source));
}

async function dataUnder(root: string, context: Context): Promise<FoundData[]> {
  const childrenOf = (folder: string, level: number): { path: string; level: number }[] =>
    visibleEntries(folder)
      .map((name) => ({ path: join(folder, name), level }))
      .slice(0, MOST_ENTRIES_TRIED / 4);
  const found: FoundData[] = [];
  const waiting = childrenOf(root, 1);
  for (let tried = 0; tried < Math.min(waiting.length, MOST_ENTRIES_TRIED); tried++) {
    context.signal.throwIfAborted();
    const { path, level } = waiting[tried];
    try {
      found.push(...(await partsOf(path, context)));
    } catch (error) {
      const isUnknown = error instanceof BoxwoodError && error.code === 'unknown-format';
      if (isUnknown && level < DEEPEST_LEVEL && isFolder(path)) waiting.push(...childrenOf(path, level + 1));
    }
  }
  return found;
}
