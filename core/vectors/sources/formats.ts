// Which files hold vectors. A new format is one file here and one line in FORMATS.
import { basename, join } from 'node:path';
import { BoxwoodError, toBoxwoodError } from '../../base/errors.ts';
import { formatCount } from '../../base/wording.ts';
import { whyUnknown } from '../../inspection/why-unknown.ts';
import { isFile, isFolder, requireExisting, visibleEntries } from '../../storage/files.ts';
import { imageDbFormat } from './image-db.ts';
import { npyFormat } from './npy.ts';
import { MAX_DIM, type SourceOptions, type VectorFormat, type VectorSource } from './source.ts';

/** The first that matches wins. */
const FORMATS: VectorFormat[] = [npyFormat, imageDbFormat];

/** A vector file in a folder that has lost its first bytes must be an error, not a gap in the numbering. */
const VECTOR_FILE_NAME = /\.npy$/i;

function formatOf(path: string): VectorFormat | undefined {
  return FORMATS.find((format) => format.matches(path));
}

/** `path` itself, or the vector files directly in it, in the order of Python's `sorted`. */
export function* findVectorFiles(path: string): Generator<string> {
  if (formatOf(path)) yield path;
  else if (isFolder(path)) {
    for (const name of visibleEntries(path)) {
      const file = join(path, name);
      if (isFile(file) && (VECTOR_FILE_NAME.test(name) || formatOf(file))) yield file;
    }
  }
}

/** Opens files, folders of them and databases, and checks that they agree on the dimension. */
export async function openVectorSources(
  paths: readonly string[],
  options: SourceOptions & { except?: string } = {},
): Promise<VectorSource[]> {
  const sources: VectorSource[] = [];
  for (const path of paths) {
    requireExisting(path);
    const files = [...findVectorFiles(path)].filter((file) => file === path || file !== options.except);
    for (const file of files.length > 0 ? files : [path]) sources.push(await openOne(file, options));
  }
  const odd = sources.find(({ dim }) => dim !== sources[0].dim);
  if (!odd) return sources;
  const reason = `its vectors have ${odd.dim} dimensions, but those of ${basename(sources[0].path)} have ${sources[0].dim}`;
  throw new BoxwoodError('dimension-mismatch', reason, { path: odd.path });
}

async function openOne(path: string, options: SourceOptions): Promise<VectorSource> {
  try {
    const source = await formatOf(path)?.open(path, options);
    if (!source) throw new BoxwoodError('unknown-format', `no vectors can be read from it: ${whyUnknown(path)}`);
    if (source.dim === 0) throw new BoxwoodError('empty-input', 'its vectors have no dimensions');
    if (source.dim <= MAX_DIM) return source;
    const reason = `its vectors have ${formatCount(source.dim)} dimensions; the limit is ${formatCount(MAX_DIM)}`;
    throw new BoxwoodError('limit-exceeded', reason);
  } catch (error) {
    throw toBoxwoodError(error, { path });
  }
}

/** Undefined if any source does not know its own. */
export function totalCount(sources: readonly VectorSource[]): number | undefined {
  const total = sources.reduce((sum, { count }) => sum + (count ?? NaN), 0);
  return Number.isNaN(total) ? undefined : total;
}
