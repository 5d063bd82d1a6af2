// Which files hold vectors. A new format is one file here and one line in FORMATS.
import { basename, join } from 'node:path';
import { BoxwoodError, toBoxwoodError } from '../../base/errors.ts';
import { formatCount, someOf } from '../../base/wording.ts';
import { whyUnknown } from '../../inspection/why-unknown.ts';
import { isFile, isFolder, readHead, requireExisting, visibleEntries } from '../../storage/files.ts';
import { requireOneModel } from '../same-model.ts';
import { filesInRole } from './benchmark-folder.ts';
import { binFormat, vecsFormat } from './binary.ts';
import { clipRetrievalFormat } from './clip-retrieval.ts';
import { faissFormat } from './faiss.ts';
import { hdf5Format } from './hdf5.ts';
import { imageDbFormat } from './image-db.ts';
import { npyFormat } from './npy.ts';
import { npzFormat } from './npz.ts';
import { parquetFormat } from './parquet.ts';
import { pickleFormat, torchFormat } from './pickle.ts';
import { safetensorsFormat } from './safetensors.ts';
import { MAX_DIM, type EmbeddingModel, type SourceOptions, type VectorFormat, type VectorSource } from './source.ts';
import { storeFormat } from './store.ts';
import { textFormat } from './text.ts';
import { word2vecFormat } from './word2vec.ts';

/** The first that matches wins. Those without a mark of their own come late, and an index is made from the others. */
const FORMATS: VectorFormat[] = [
  npyFormat,
  torchFormat,
  npzFormat,
  parquetFormat,
  hdf5Format,
  safetensorsFormat,
  pickleFormat,
  vecsFormat,
  binFormat,
  word2vecFormat,
  textFormat,
  faissFormat,
];
const FOLDER_FORMATS: VectorFormat[] = [storeFormat, clipRetrievalFormat, imageDbFormat];

function formatOf(path: string): VectorFormat | undefined {
  const [formats, head] = isFolder(path) ? [FOLDER_FORMATS, Buffer.alloc(0)] : [FORMATS, readHead(path)];
  return formats.find((format) => format.matches(path, head));
}

/**
 * `path` itself, or the vector files directly in it, in the order of Python's `sorted`. Of several formats only the
 * first counts, since the others are usually ids and metadata.
 */
export function findVectorFiles(path: string): string[] {
  if (formatOf(path)) return [path];
  if (!isFolder(path)) return [];
  const files = visibleEntries(path)
    .map((name) => join(path, name))
    .filter(isFile);
  const byFormat = Map.groupBy(files, (file) => formatOf(file) ?? FORMATS.find(({ fileName }) => fileName?.test(file)));
  return FORMATS.map((format) => byFormat.get(format)).find(Boolean) ?? [];
}

/** Opens files, folders of them and databases, and checks that they agree on the dimension and the model. */
export async function openVectorSources(
  paths: readonly string[],
  options: SourceOptions & { except?: string } = {},
): Promise<VectorSource[]> {
  const sources: VectorSource[] = [];
  for (const path of paths) {
    requireExisting(path);
    const found = findVectorFiles(path).filter((file) => file === path || file !== options.except);
    if (found.length > 1 && formatOf(found[0]) === faissFormat) {
      const names = someOf(found.map((file) => basename(file)));
      throw new BoxwoodError('ambiguous', `it holds several indexes; name one of ${names}`, { path });
    }
    const { files, notice } = filesInRole(found, options.asQueries);
    const first = sources.length;
    for (const file of files.length > 0 ? files : [path]) sources.push(await openOne(file, options));
    if (notice) sources[first].notice = [notice, sources[first].notice ?? []].flat().join('; ');
  }
  requireOneDim(sources);
  requireOneModel(sources);
  return sources;
}

export function requireOneDim(sources: readonly VectorSource[]): void {
  const odd = sources.find(({ dim }) => dim !== sources[0].dim);
  if (!odd) return;
  const reason = `its vectors have ${odd.dim} dimensions, but those of ${basename(sources[0].path)} have ${sources[0].dim}`;
  throw new BoxwoodError('dimension-mismatch', reason, { path: odd.path });
}

async function openOne(path: string, options: SourceOptions): Promise<VectorSource> {
  try {
    const source = await formatOf(path)?.open(path, options);
    if (!source)
      throw new BoxwoodError('unknown-format', `no vectors can be read from it: ${await whyNoVectors(path)}`);
    if (source.dim === 0) throw new BoxwoodError('empty-input', 'its vectors have no dimensions');
    if (source.dim <= MAX_DIM) return source;
    const reason = `its vectors have ${formatCount(source.dim)} dimensions; the limit is ${formatCount(MAX_DIM)}`;
    throw new BoxwoodError('limit-exceeded', reason);
  } catch (error) {
    throw toBoxwoodError(error, { path });
  }
}

async function whyNoVectors(path: string): Promise<string> {
  const { recordsKind } = await import('../../records/describe.ts');
  if (await recordsKind.matches(path))
    return 'it holds TFRecords; "boxwood records convert --to vectors" makes a store of them';
  const { textDbKind } = await import('../../text/describe.ts');
  if (await textDbKind.matches(path)) return 'it is a text DB; "boxwood vectors embed" makes vectors of its texts';
  return whyUnknown(path);
}

/** Undefined if any source does not know its own. */
export function totalCount(sources: readonly VectorSource[]): number | undefined {
  const total = sources.reduce((sum, { count }) => sum + (count ?? NaN), 0);
  return Number.isNaN(total) ? undefined : total;
}

/** The model that made all of these, if that is known. Two different ones are an error. */
export function sharedModel(sources: readonly VectorSource[]): EmbeddingModel | undefined {
  const known = requireOneModel(sources);
  return sources.every(({ model }) => model) ? known : undefined;
}
