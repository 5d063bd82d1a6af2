// Which index a build makes.
import { totalmem } from 'node:os';
import { BoxwoodError } from '../../base/errors.ts';
import { counted, formatBytes } from '../../base/wording.ts';
import type { SearchParameters } from '../../compute/vectors/hits.ts';
import type { FloatType } from '../../formats/arrays/ndarray.ts';
import { exactFactory } from '../../formats/faiss/exact-file.ts';
import { factoryNeeds } from '../../formats/faiss/factory-string.ts';
import type { Feed } from './feed.ts';

/** What was asked of a build. With none of the first three, the index is exact. */
export interface IndexRequest extends SearchParameters {
  factory?: string;
  recall?: number;
  /** The most bytes that the index may take. */
  memory?: number;
  /** A file of queries to tune with, in place of held-out vectors. */
  queries?: string;
  efConstruction?: number;
  trainSize?: number;
  seed?: number;
}

export interface Choice {
  factory: string;
  /** Set for an exact index: how its rows are stored. */
  dtype?: FloatType;
  /** Expected. Absent for a type whose size is not known here. */
  bytes?: number;
}

export const DEFAULT_RECALL = 0.95;
/** FAISS's advice for k-means. */
export const MIN_TRAINING_PER_LIST = 39;
/** Below this count a full scan is about as quick as any index. */
const FEWEST_FOR_LISTS = 2000;
/** From here, finding the nearest lists costs more than scanning them, unless a graph does it. */
const FEWEST_LISTS_FOR_GRAPH = 32_768;

export function isExactRequest({ factory, recall, memory }: IndexRequest): boolean {
  return factory === undefined && recall === undefined && memory === undefined;
}

export function exactType({ sources, settings }: Feed): FloatType {
  // Unit vectors are not float16 values, and rounding them would reorder near neighbours.
  return settings.metric !== 'cosine' && sources.every(({ dtype }) => dtype === 'float16') ? 'float16' : 'float32';
}

/** The most accurate type that fits the memory. Tuning its search parameters then reaches the recall. */
export function chooseIndex(request: IndexRequest, count: number, dim: number, dtype: FloatType): Choice {
  const { factory, recall = DEFAULT_RECALL } = request;
  const sized = (name: string): Choice => ({ factory: name, bytes: factoryNeeds(name, count, dim).bytes });
  const exact = { ...sized(exactFactory(dtype, 'IDMap2')), dtype };
  if (isExactRequest(request)) return exact;
  const memory = request.memory ?? (factory === undefined ? totalmem() / 2 : Infinity);
  const candidates =
    factory !== undefined
      ? [sized(factory)]
      : [
          ...(count < FEWEST_FOR_LISTS || recall >= 0.999 ? [exact] : []),
          ...approximateTypes(count, dim)
            .filter((name) => factoryNeeds(name, count, dim).minTraining <= count)
            .map(sized),
        ];
  const fitting = candidates.find(({ bytes = 0 }) => bytes <= memory);
  if (fitting) return fitting;
  const [smallest] = candidates.toSorted((a, b) => (a.bytes ?? 0) - (b.bytes ?? 0));
  const needs = `${smallest.factory} takes ${formatBytes(smallest.bytes ?? 0)} for ${counted(count, 'vector')}`;
  const reason = `no index fits in ${formatBytes(memory)}: ${needs}`;
  throw new BoxwoodError('over-budget', reason, {}, { hint: 'Raise --memory.' });
}

/** From the most faithful to the smallest. */
function approximateTypes(count: number, dim: number): string[] {
  const wanted = Math.min(Math.round(Math.log2(2 * Math.sqrt(count))), Math.log2(count / 50));
  const lists = 2 ** Math.max(0, Math.floor(wanted));
  const ivf = `IVF${lists}${lists >= FEWEST_LISTS_FOR_GRAPH ? '_HNSW32' : ''}`;
  const types = ['SQfp16', 'SQ8', 'SQ6'].map((codec) => `${ivf},${codec}`);
  // Each byte of a PQ code stands for `width` dimensions. If they do not divide evenly, a rotation pads the vector.
  for (const width of [2, 3, 4, 5, 6, 8, 12, 16, 24, 32, 48, 64, 128, 256].filter((most) => most <= dim)) {
    const bytes = Math.ceil(dim / width);
    types.push(`${dim % width === 0 ? '' : `RR${bytes * width},`}${ivf},PQ${bytes}np`);
  }
  return types;
}
