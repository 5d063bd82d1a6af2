// Every layout that `dataset create` reads.
import type { Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { isFolder, visibleEntries } from '../../base/files.ts';
import { whyUnknown } from '../../formats/bytes/why-unknown.ts';
import type { SampleFormat, SourceFlags } from './format.ts';

/** Each is offered the paths that those before it have left, and is loaded only then. */
const FORMATS: (() => Promise<SampleFormat>)[] = [
  async () => (await import('./databases.ts')).databaseFormat,
  async () => (await import('./clip-retrieval.ts')).clipRetrievalFormat,
  async () => (await import('./shards/format.ts')).shardFormat,
  async () => (await import('./tables/imagefolder.ts')).imagefolderFormat,
  async () => (await import('./tables/parquet.ts')).parquetFormat,
  async () => (await import('./tables/conversations.ts')).conversationFormat,
  async () => (await import('./annotations/format.ts')).annotationFormat,
  async () => (await import('./photos.ts')).photoFormat,
];

export interface Claim {
  format: SampleFormat;
  paths: string[];
}

/** The format of each path, in the order in which the paths were given, and the paths that have none. */
export async function claimSources(
  paths: readonly string[],
  flags: SourceFlags,
  context: Context,
): Promise<{ claims: Claim[]; unknown: string[] }> {
  const claims: Claim[] = [];
  let unknown = [...paths];
  for (const load of FORMATS) {
    if (unknown.length === 0) break;
    const format = await load();
    const claimed = new Set(await format.claim(unknown, flags, context));
    if (claimed.size > 0) claims.push({ format, paths: unknown.filter((path) => claimed.has(path)) });
    unknown = unknown.filter((path) => !claimed.has(path));
  }
  return { claims: claims.sort((a, b) => paths.indexOf(a.paths[0]) - paths.indexOf(b.paths[0])), unknown };
}

/** Beside sources that name their photos, folders and zips of photos are no samples of their own. */
export async function takePhotoFolders(
  claims: readonly Claim[],
  { photos }: SourceFlags,
): Promise<{ claims: readonly Claim[]; photoFolders: string[] }> {
  if (photos) return { claims, photoFolders: [photos] };
  if (!claims.some(({ format }) => format.namesPhotos)) return { claims, photoFolders: [] };
  const { photoFormat, holdsPhotos } = await import('./photos.ts');
  const photoFolders = claims.find(({ format }) => format === photoFormat)?.paths.filter(holdsPhotos) ?? [];
  const left = claims.map(({ format, paths }) => ({
    format,
    paths: paths.filter((path) => !photoFolders.includes(path)),
  }));
  return { claims: left.filter(({ paths }) => paths.length > 0), photoFolders };
}

/** Throws the reason why no format reads it. */
export async function refuseSource(path: string, flags: SourceFlags, context: Context): Promise<never> {
  if (
    isFolder(path)
      ? visibleEntries(path).some((name) => /^dataset_dict\.json$|\.arrow$/.test(name))
      : /\.arrow$/.test(path)
  ) {
    const hint = 'Save it with to_parquet, and give the Parquet file.';
    const reason = 'this is Arrow data, as save_to_disk of "datasets" writes it, which Boxwood does not read';
    throw new BoxwoodError('unsupported-format', reason, { path }, { hint });
  }
  await (await import('./annotations/format.ts')).explainRefusal(path, flags, context);
  const hint = 'A dataset is made from photos, annotations, conversations, WebDataset shards, Parquet files or DBs.';
  throw new BoxwoodError('unknown-format', whyUnknown(path, 'with photos or texts'), { path }, { hint });
}
