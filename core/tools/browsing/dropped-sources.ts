// Which of the dropped paths are sources of a dataset, and whether they have been read before.
import { statSync } from 'node:fs';
import { dirname, extname, join } from 'node:path';
import { checkpoint, type Context } from '../../base/context.ts';
import { isFolder, keyOfPaths, visibleEntries } from '../../base/files.ts';
import { isDataset } from '../../data/datasets/dataset-file.ts';
import { isPhotoName } from '../../data/images/image-names.ts';
import { isStore } from '../../data/vectors/store/vector-store.ts';
import { PROVENANCE_FILE, resolveProvenance } from '../../storage/provenance.ts';
import { annotationFormat } from '../importing/annotations/format.ts';
import { databaseFormat } from '../importing/databases.ts';
import { openFileTree } from '../importing/file-tree.ts';
import type { SampleFormat, SourceFlags } from '../importing/format.ts';
import { claimSources } from '../importing/formats.ts';
import { holdsPhotos, photoFormat } from '../importing/photos.ts';
import { detectKind, KINDS_BUT_SAMPLES, type Kind } from '../inspection/kinds.ts';
import { MOST_ENTRIES_OF_A_PROJECT } from './find-data.ts';

/** Tables and clip-retrieval's folders pass for annotations, vectors or an index. */
const SOURCE_KINDS: (Kind | undefined)[] = ['samples', 'annotations', 'vectors', 'index'];
/** A folder with one of these in it is a project, which stands for its parts. */
const PROJECT_KINDS: (Kind | undefined)[] = ['dataset', 'image-db', 'text-db', 'features', 'plan', 'records'];

const LARGE_FOLDER = 200;
const MOST_TYPES_TRIED = 20;

/** What makes one dataset. */
export interface SourceGroup {
  sources: string[];
  /** Annotations make a dataset only if their photos are in reach. */
  needsPhotos: boolean;
}

/** Files of one format in one folder go together, and so do annotations and the photos that came with them. */
export async function groupSources(paths: readonly string[], context: Context): Promise<SourceGroup[]> {
  const quiet = { ...context, warn() {} };
  const flags = {};
  const groups = new Map<string, { format: SampleFormat; sources: string[] }>();
  for (const path of paths) {
    await checkpoint(context);
    // What is wrong with a path is said when it is opened as any other.
    const format = await formatOf(path, flags, quiet).catch(() => undefined);
    if (!format) continue;
    const isWhole = isFolder(path) || (format === photoFormat && holdsPhotos(path));
    const key = isWhole ? path : `${format.title} ${dirname(path)}`;
    groups.set(key, { format, sources: [...(groups.get(key)?.sources ?? []), path] });
  }
  const all = [...groups.values()];
  const naming = all.filter(({ format, sources }) => format.namesPhotos && !isFolder(sources[0]));
  const photos = all.filter(({ format, sources }) => format === photoFormat && holdsPhotos(sources[0]));
  if (naming.length === 1) naming[0].sources.push(...photos.flatMap(({ sources }) => sources));
  return all
    .filter((group) => naming.length !== 1 || !photos.includes(group))
    .map(({ format, sources }) => ({ sources, needsPhotos: format === annotationFormat }));
}

async function formatOf(path: string, flags: SourceFlags, context: Context): Promise<SampleFormat | undefined> {
  // Its table of metadata would pass for annotations.
  if (isStore(path)) return undefined;
  const kindOf = async (each: string): Promise<Kind | undefined> =>
    (await detectKind(each, KINDS_BUT_SAMPLES, context))?.kind;
  const isSource = async (each: string): Promise<boolean> => SOURCE_KINDS.includes((await kindOf(each)) ?? 'samples');
  const names = isFolder(path) ? visibleEntries(path) : [];
  const bulk = bulkOf(names);
  // Asking every kind about each of 100,000 files takes seconds, so one file of each type stands for all.
  const typical = bulk ? [...new Map(names.map((name) => [extname(name), name])).values()] : [''];
  for (const name of typical.slice(0, MOST_TYPES_TRIED)) if (!(await isSource(join(path, name)))) return undefined;
  if (bulk === 'photos') return photoFormat;
  const entries = names.map((name) => join(path, name));
  for (const entry of entries.length <= MOST_ENTRIES_OF_A_PROJECT ? entries.filter(isFolder) : []) {
    if (PROJECT_KINDS.includes(await kindOf(entry))) return undefined;
  }
  const { format } = (await claimSources([path], flags, context)).claims.at(0) ?? {};
  return format === databaseFormat ? undefined : format;
}

/** What a large folder is full of. A photo may have a text and a JSON file beside it, and a shard two such files. */
function bulkOf(names: string[]): 'photos' | 'shards' | undefined {
  const isCommon = (fits: (name: string) => boolean): boolean => 4 * names.filter(fits).length > names.length;
  if (names.length < LARGE_FOLDER) return undefined;
  return isCommon(isPhotoName) ? 'photos' : isCommon((name) => name.endsWith('.tar')) ? 'shards' : undefined;
}

/** The newest dataset in these folders that was made of just these sources, and of all their splits. */
export function datasetMadeOf(sources: readonly string[], folders: readonly string[]): string | undefined {
  const wanted = keyOfPaths(sources);
  const fits = (path: string): boolean => {
    try {
      const made = isDataset(path) ? resolveProvenance(path) : undefined;
      return made !== undefined && made.options.split === undefined && keyOfPaths(made.sources) === wanted;
    } catch {
      // Another dataset's damage is no reason to refuse this source.
      return false;
    }
  };
  return folders
    .filter(isFolder)
    .flatMap((folder) => visibleEntries(folder).map((name) => join(folder, name)))
    .filter(fits)
    .sort((a, b) => madeAt(b) - madeAt(a))[0];
}

function madeAt(dataset: string): number {
  return statSync(join(dataset, PROVENANCE_FILE)).mtimeMs;
}

/** Whether a file of its sources came, went or was written to since the dataset was made. */
export async function haveSourcesChanged(dataset: string, context: Context): Promise<boolean> {
  const since = madeAt(dataset);
  // A copy can keep its date, but not its time of change.
  const isNewer = (path: string): boolean => (statSync(path, { throwIfNoEntry: false })?.ctimeMs ?? 0) > since;
  for (const source of resolveProvenance(dataset)?.sources ?? []) {
    if (isNewer(source)) return true;
    for (const { folder, files } of isFolder(source) ? openFileTree(source).folders() : []) {
      for (const name of ['', ...files]) {
        await checkpoint(context);
        if (isNewer(join(source, folder, name))) return true;
      }
    }
  }
  return false;
}
