// Which index a build makes.
import { BoxwoodError } from '../../base/errors.ts';
import { usableMemory } from '../../base/memory.ts';
import { counted, formatBytes } from '../../base/wording.ts';
import { findBackend } from '../../compute/faiss/find-backend.ts';
import { PARAMETER_NAMES, type SearchParameters } from '../../compute/vectors/hits.ts';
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
/** Below this count, timing several types would take longer than it could ever save. */
const FEWEST_FOR_CONTEST = 10_000;
/** With fewer parts than this, scanning is so small a share of a search that coarser codes gain nothing. */
const FEWEST_FAST_PARTS = 64;
/** The sizes of PQ code that FAISS's GPU indexes take. */
const GPU_CODE_BYTES = [1, 2, 3, 4, 8, 12, 16, 20, 24, 28, 32, 40, 48, 56, 64, 96];
/** From here, the largest of those would lose too much recall. */
const FEWEST_BEYOND_GPU = 128;

export function isExactRequest({ factory, recall, memory }: IndexRequest): boolean {
  return factory === undefined && recall === undefined && memory === undefined;
}

export function exactType({ sources, settings }: Feed): FloatType {
  // Unit vectors are not float16 values, and rounding them would reorder near neighbours.
  return settings.metric !== 'cosine' && sources.every(({ dtype }) => dtype === 'float16') ? 'float16' : 'float32';
}

/** The most accurate type that fits the memory, then any fast-scan types that fit too and may be quicker. */
export function candidateTypes(request: IndexRequest, count: number, dim: number, dtype: FloatType): Choice[] {
  const { factory, recall = DEFAULT_RECALL } = request;
  const sized = (name: string): Choice => ({ factory: name, bytes: factoryNeeds(name, count, dim).bytes });
  const exact = { ...sized(exactFactory(dtype, 'IDMap2')), dtype };
  if (isExactRequest(request)) return [exact];
  const memory = request.memory ?? (factory === undefined ? usableMemory() / 2 : Infinity);
  const fits = ({ bytes = 0 }: Choice): boolean => bytes <= memory;
  const candidates =
    factory !== undefined
      ? [sized(factory)]
      : [
          ...(count < FEWEST_FOR_LISTS || recall >= 0.999 ? [exact] : []),
          ...approximateTypes(count, dim)
            .filter((name) => factoryNeeds(name, count, dim).minTraining <= count)
            .map(sized),
        ];
  const fitting = candidates.find(fits);
  if (!fitting) {
    const [smallest] = candidates.toSorted((a, b) => (a.bytes ?? 0) - (b.bytes ?? 0));
    const needs = `${smallest.factory} takes ${formatBytes(smallest.bytes ?? 0)} for ${counted(count, 'vector')}`;
    const reason = `no index fits in ${formatBytes(memory)}: ${needs}`;
    throw new BoxwoodError('over-budget', reason, {}, { hint: 'Raise --memory.' });
  }
  // A given search parameter is meant for the one type that can be foreseen. faiss-node cannot tune refinement.
  const isOpen = factory === undefined && !fitting.dtype && !PARAMETER_NAMES.some((name) => request[name]);
  if (!isOpen || count < FEWEST_FOR_CONTEST || findBackend()?.name !== 'native') return [fitting];
  const refined = fastScanTypes(count, dim).flatMap(
    (name) => ['SQfp16', 'SQ8'].map((codec) => sized(`${name},Refine(${codec})`)).find(fits) ?? [],
  );
  return [fitting, ...refined];
}

function listsFor(count: number): string {
  const wanted = Math.min(Math.round(Math.log2(2 * Math.sqrt(count))), Math.log2(count / 50));
  const lists = 2 ** Math.max(0, Math.floor(wanted));
  return `IVF${lists}${lists >= FEWEST_LISTS_FOR_GRAPH ? '_HNSW32' : ''}`;
}

/** If the parts of a PQ code do not divide the vector evenly, a rotation pads it. */
function productType(ivf: string, dim: number, parts: number, kind: string): string {
  return `${dim % parts === 0 ? '' : `RR${parts * Math.ceil(dim / parts)},`}${ivf},PQ${parts}${kind}`;
}

/** From the most faithful to the smallest. */
function approximateTypes(count: number, dim: number): string[] {
  const ivf = listsFor(count);
  // Each byte of a PQ code stands for `width` dimensions.
  const sizes = [2, 3, 4, 5, 6, 8, 12, 16, 24, 32, 48, 64, 128, 256]
    .filter((width) => width <= dim)
    .map((width) => Math.ceil(dim / width))
    .map((bytes) => GPU_CODE_BYTES.find((size) => size >= bytes) ?? (bytes < FEWEST_BEYOND_GPU ? 96 : bytes));
  return [
    ...['SQfp16', 'SQ8', 'SQ6'].map((codec) => `${ivf},${codec}`),
    ...[...new Set(sizes)].map((bytes) => productType(ivf, dim, bytes, 'np')),
  ];
}

/** Four bits stand for `width` dimensions, of the vector or of its residual from the list's centroid (`fsr`). */
function fastScanTypes(count: number, dim: number): string[] {
  const ivf = listsFor(count);
  return [2, 4, 8]
    .filter((width) => width === 2 || dim / width >= FEWEST_FAST_PARTS)
    .flatMap((width) => ['x4fs', 'x4fsr'].map((kind) => productType(ivf, dim, 2 * Math.ceil(dim / width / 2), kind)));
}
