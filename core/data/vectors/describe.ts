// What `inspect` says about vector files.
import { BadItems } from '../../base/bad-items.ts';
import { checkpoint, type Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { isFolder, sizeOnDisk } from '../../base/files.ts';
import { counted, formatArrayType, formatBytes } from '../../base/wording.ts';
import { arrayToJson, type ArrayJson } from '../../formats/arrays/array-values.ts';
import { sliceRows, type NdArray } from '../../formats/arrays/ndarray.ts';
import { integerId } from '../../storage/ids.ts';
import { FACT, type Description, type KindReader } from '../kind.ts';
import { modalitiesOf } from './sources/clip-retrieval.ts';
import { findVectorFiles, openVectorSources, totalCount } from './sources/formats.ts';
import { arraysToChooseFrom } from './sources/named-arrays.ts';
import type { AnnotatedBlock, Metadata, SourceOptions, VectorSource } from './sources/source.ts';
import { isStore, VectorStore } from './store/vector-store.ts';

const ARRAYS_SHOWN = 50;

export interface VectorsDescription extends Description {
  dim: number;
  format: string;
  bytes: number;
  hasIds: boolean;
  model?: string;
  /** Of a clip-retrieval folder: `image`, `text` or both. */
  sides?: string[];
}

export const vectorsKind: KindReader = {
  matches: (path: string): boolean => findVectorFiles(path).length > 0,

  async describe(path: string, options: SourceOptions, context: Context): Promise<Description> {
    try {
      return await describeVectors(await openVectorSources([path], options), context);
    } catch (error) {
      const arrays = arraysToChooseFrom(error);
      if (!arrays || isFolder(path)) throw error;
      const facts = arrays
        .slice(0, ARRAYS_SHOWN)
        .map((array): [string, string] => [array.name, formatArrayType(array)]);
      return { kind: 'arrays', title: 'Arrays', count: arrays.length, facts };
    }
  },

  /** The key is an id, or a row number where there are none. */
  async record(
    path: string,
    key: string,
    options: SourceOptions,
    context: Context,
  ): Promise<{ vector: ArrayJson; metadata?: Metadata }> {
    if (isStore(path)) {
      const store = new VectorStore(path);
      const row = store.rowOf(key);
      return { vector: vectorAt(store.vectors, row), metadata: store.metadata?.slice(row, row + 1)[0] };
    }
    const number = Number(integerId(key) ?? -1);
    let first = 0;
    for await (const { vectors, ids, metadata } of blocksOf(await openVectorSources([path], options), context, true)) {
      const [rows] = vectors.shape;
      const row = ids ? ids.findIndex((id: string | bigint) => String(id) === key) : number - first;
      if (row >= 0 && row < rows) return { vector: vectorAt(vectors, row), metadata: metadata?.[row] };
      first += rows;
    }
    throw new BoxwoodError('unknown-key', `no such vector among ${counted(first, 'row')}`, { path, key });
  },
};

/** Other kinds would take a store for a folder of npy files. */
export const storeKind: KindReader = { ...vectorsKind, matches: isStore };

async function describeVectors(sources: VectorSource[], context: Context): Promise<VectorsDescription> {
  const [{ path, format, dim, dtype, hasIds, model, notice }] = sources;
  const count = totalCount(sources) ?? (await countByReading(sources, context));
  const bytes = sources.reduce((sum, source) => sum + sizeOnDisk(source.path), 0);
  const facts: [string, string][] = [
    ['Format', sources.length > 1 ? `${format}, ${counted(sources.length, 'file')}` : format],
    ['Holds', formatArrayType({ dtype, shape: [count, dim] })],
    ['Ids', hasIds ? 'stored with the vectors' : 'row numbers'],
    [FACT.size, formatBytes(bytes)],
  ];
  if (model) facts.push(['Model', model.name]);
  if (notice) facts.push(['Note', notice]);
  const title = format === 'store' ? 'Vector store' : 'Vectors';
  const sides =
    format === 'clip-retrieval' ? modalitiesOf(path).map((name) => (name === 'img_emb' ? 'image' : 'text')) : undefined;
  return { kind: 'vectors', title, count, dim, dtype, format, bytes, hasIds, sides, model: model?.name, facts };
}

function vectorAt(vectors: NdArray, row: number): ArrayJson {
  return arrayToJson({ ...sliceRows(vectors, row, row + 1), shape: [vectors.shape[1]] });
}

async function* blocksOf(
  sources: VectorSource[],
  context: Context,
  withMetadata = false,
): AsyncGenerator<AnnotatedBlock> {
  for (const source of sources) {
    for await (const block of source.blocks({ bad: new BadItems(false), context, withMetadata })) {
      await checkpoint(context);
      yield block;
    }
  }
}

async function countByReading(sources: VectorSource[], context: Context): Promise<number> {
  let count = 0;
  for await (const { vectors } of blocksOf(sources, context)) count += vectors.shape[0];
  return count;
}
