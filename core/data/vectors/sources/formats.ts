// Which files hold vectors. A new format is one file here and one line in FORMATS.
import { basename, extname, join } from 'node:path';
import { BadItems } from '../../../base/bad-items.ts';
import { silentContext } from '../../../base/context.ts';
import { BoxwoodError, toBoxwoodError } from '../../../base/errors.ts';
import { isFile, isFolder, requireExisting, visibleEntries } from '../../../base/files.ts';
import { formatCount } from '../../../base/wording.ts';
import { MAX_DIM } from '../../../formats/arrays/ndarray.ts';
import { asBuffer } from '../../../formats/bytes/byte-source.ts';
import { readHead } from '../../../formats/bytes/file-source.ts';
import { whyUnknown } from '../../../formats/bytes/why-unknown.ts';
import { isFaissFile } from '../../../formats/faiss/faiss-file.ts';
import { isDangling, refuseDangling } from '../../../storage/dangling.ts';
import { familyOf } from '../../../storage/shard-names.ts';
import { requireOneModel } from '../same-model.ts';
import { filesInRole } from './benchmark-folder.ts';
import { binFormat, vecsFormat } from './binary.ts';
import { clipRetrievalFormat } from './clip-retrieval.ts';
import { hdf5Format, npyFormat, npzFormat, pickleFormat, safetensorsFormat, torchFormat } from './containers.ts';
import { faissFormat } from './faiss.ts';
import { imageDbFormat } from './image-db.ts';
import { isJson, jsonFormat } from './json.ts';
import { findListTable } from './list-cells.ts';
import { parquetFormat } from './parquet.ts';
import { namesOf, shardNotices } from './shard-set.ts';
import { emptySource, type SourceOptions, type VectorFormat, type VectorSource } from './source.ts';
import { storeFormat } from './store.ts';
import { hasOnlyHeader, textFormat, textStart } from './text.ts';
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
  jsonFormat,
];
const FOLDER_FORMATS: VectorFormat[] = [storeFormat, clipRetrievalFormat, imageDbFormat];

function formatOf(path: string): VectorFormat | undefined {
  if (isDangling(path)) return undefined;
  const [formats, head] = isFolder(path) ? [FOLDER_FORMATS, Buffer.alloc(0)] : [FORMATS, readHead(path)];
  return formats.find((format) => format.matches(path, head));
}

/**
 * `path` itself, or the vector files directly in it, in the order of Python's `sorted`. Of several formats only the
 * first counts, since the others are usually ids and metadata.
 */
export function findVectorFiles(path: string): string[] {
  return sortOut(path).found;
}

/** A file that is named like those found counts among them, so that its damage shows. `others` might hold vectors. */
function sortOut(path: string): { found: string[]; others: string[] } {
  if (formatOf(path)) return { found: [path], others: [] };
  const names = isFolder(path) ? visibleEntries(path) : [];
  const files = names.map((name) => join(path, name)).filter((file) => !isFolder(file));
  const formats = files.map((file) => formatOf(file) ?? FORMATS.find(({ fileName }) => fileName?.test(file)));
  const first = FORMATS.find((format) => formats.includes(format));
  if (!first) return { found: [], others: [] };
  const known = files.filter((_, index) => formats[index] === first);
  const [families, extensions] = [new Set(known.map(familyOf)), new Set(known.map((file) => extname(file)))];
  const found = new Set(
    files.filter((file) => families.has(familyOf(file)) || (extensions.has(extname(file)) && isDangling(file))),
  );
  const others = files.filter((file, index) => !found.has(file) && (formats[index] ?? extensions.has(extname(file))));
  return { found: [...found], others };
}

/** Opens files, folders of them and databases, and checks that they agree on the dimension and the model. */
export async function openVectorSources(
  paths: readonly string[],
  options: SourceOptions & { except?: string; mixModels?: boolean } = {},
): Promise<VectorSource[]> {
  const groups = paths.map((path) => filesAt(path, options));
  const sources = await openFiles(
    groups.flatMap(({ files }) => files),
    options,
  );
  const isNumbered = (some: VectorSource[]): boolean => some.some(({ hasIds }) => !hasIds);
  let start = 0;
  for (const { path, files, notice, others } of groups) {
    const own = sources.slice(start, (start += files.length));
    if (files[0] === path) continue;
    addNotices(own[0], [
      notice,
      ...shardNotices(files, isNumbered(own), path, options.except !== undefined),
      others.length > 0 ? `other files of its folder are not read: ${namesOf(others)}` : undefined,
    ]);
  }
  if (paths.length > 1) addNotices(sources[0], shardNotices(paths, isNumbered(sources)));
  requireOneDim(sources);
  if (!options.mixModels) requireOneModel(sources);
  return sources;
}

function filesAt(
  path: string,
  options: SourceOptions & { except?: string },
): { path: string; files: string[]; others: string[]; notice?: string } {
  refuseDangling(path);
  requireExisting(path);
  const listed = sortOut(path);
  const [found, others] = [listed.found, listed.others].map((files) =>
    files.filter((file) => file === path || file !== options.except),
  );
  if (found.length > 1 && formatOf(found[0]) === faissFormat)
    throw new BoxwoodError('ambiguous', `it holds several indexes; name one of ${namesOf(found)}`, { path });
  const { files, notice } = filesInRole(found, options.asQueries);
  return { path, files: files.length > 0 ? files : [path], others, notice };
}

/** A shard without rows takes its dimension and type from the others. */
async function openFiles(files: string[], options: SourceOptions): Promise<VectorSource[]> {
  const opened: (VectorSource | BoxwoodError)[] = [];
  for (const file of files) opened.push(await openOne(file, options).catch((error: BoxwoodError) => error));
  const sound = opened.filter((each): each is VectorSource => !(each instanceof Error) && each.dim > 0);
  const model = sound.find(({ header }) => header) ?? sound.at(0);
  return opened.map((source, index) => {
    const path = files[index];
    const isBare = model?.header && hasOnlyHeader(path, model.header);
    if (source instanceof Error && !isBare) throw source;
    if (!isBare && (source as VectorSource).dim > 0) return source as VectorSource;
    if (!model) throw new BoxwoodError('empty-input', 'it holds no vectors', { path });
    const { format, dim, dtype, hasIds } = model;
    return { ...emptySource({ path, format }), dim, dtype, hasIds };
  });
}

function addNotices(source: VectorSource, notices: (string | undefined)[]): void {
  source.notice = [...notices, source.notice].filter(Boolean).join('; ') || undefined;
}

export function requireOneDim(sources: readonly VectorSource[]): void {
  const odd = sources.find(({ dim }) => dim !== sources[0].dim);
  if (!odd) return requireOneOrder(sources);
  const reason = `its vectors have ${odd.dim} dimensions, but those of ${basename(sources[0].path)} have ${sources[0].dim}`;
  throw new BoxwoodError('dimension-mismatch', reason, { path: odd.path });
}

/** Columns are read by position, so tables with the same names in another order would mix up their dimensions. */
function requireOneOrder(sources: readonly VectorSource[]): void {
  const tables = sources.flatMap(({ path, dimNames }) => (dimNames ? [{ path, dimNames }] : []));
  for (const { path, dimNames } of tables.slice(1)) {
    const expected = tables[0].dimNames;
    const moved = dimNames.find((name, column) => name !== expected[column] && expected.includes(name));
    if (moved === undefined) continue;
    const reason = `its column "${moved}" is not at the same place as in ${basename(tables[0].path)}`;
    throw new BoxwoodError('shape-mismatch', reason, { path });
  }
}

async function openOne(path: string, options: SourceOptions): Promise<VectorSource> {
  try {
    refuseDangling(path);
    const source = await (formatOf(path) ?? unmarkedFormat(path, options))?.open(path, options);
    if (!source)
      throw new BoxwoodError('unknown-format', `no vectors can be read from it: ${await whyNoVectors(path)}`);
    if (source.dim === 0 && source.count !== 0) throw new BoxwoodError('empty-input', 'its vectors have no dimensions');
    await refuseSerializedIndex(source);
    if (source.dim <= MAX_DIM) return source;
    const reason = `its vectors have ${formatCount(source.dim)} dimensions; the limit is ${formatCount(MAX_DIM)}`;
    throw new BoxwoodError('limit-exceeded', reason);
  } catch (error) {
    throw toBoxwoodError(error, { path });
  }
}

/** Text that shows no vectors by itself: an empty list, or a table whose vectors `--column` names. */
function unmarkedFormat(path: string, { column }: SourceOptions): VectorFormat | undefined {
  const text = isFile(path) ? textStart(path) : '';
  if (/^\s*(\[\s*\]|\{\s*\})\s*$/.test(text)) return jsonFormat;
  if (column === undefined) return undefined;
  return findListTable(text) ? textFormat : isJson(text) ? jsonFormat : undefined;
}

/** `faiss.serialize_index` gives an array of bytes, which would pass for one long vector. */
async function refuseSerializedIndex(source: VectorSource): Promise<void> {
  if (source.dtype !== 'uint8' || source.count !== 1) return;
  for await (const { vectors } of source.blocks({ bad: new BadItems(true), context: silentContext() })) {
    if (!isFaissFile(asBuffer(vectors.bytes.subarray(0, 64)))) return;
    const hint = 'Save it as an index file, which Boxwood reads: array.tofile("index.faiss")';
    throw new BoxwoodError('unsupported-format', 'it holds a serialised FAISS index, not vectors', {}, { hint });
  }
}

async function whyNoVectors(path: string): Promise<string> {
  const { tfRecordsKind } = await import('../../tfrecords/describe.ts');
  if (await tfRecordsKind.matches(path))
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
