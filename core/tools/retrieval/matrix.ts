// Vectors in memory or in a mapped file, ready to be compared.
import { BadItems } from '../../base/bad-items.ts';
import type { Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import type { EmbeddingModel } from '../../compute/models/model.ts';
import { unitRows } from '../../compute/vectors/maths.ts';
import { knownModel, requireComparable } from '../../data/indexes/models.ts';
import { openChosenVectors } from '../../data/vectors/of-samples.ts';
import { readVectors } from '../../data/vectors/read-vectors.ts';
import { totalCount } from '../../data/vectors/sources/formats.ts';
import type { SourceOptions } from '../../data/vectors/sources/source.ts';
import { toFloat32 } from '../../formats/arrays/array-values.ts';
import { byteLengthOf, ndarray, type NdArray } from '../../formats/arrays/ndarray.ts';
import type { Metric } from '../../formats/faiss/metric.ts';
import { HeldBytes } from '../../storage/held-bytes.ts';

export interface Matrix {
  path: string;
  vectors: NdArray;
  ids: string[];
  /** False if `ids` are only row numbers. */
  hasIds: boolean;
  /** What made all the vectors, or some. */
  model?: EmbeddingModel;
}

export interface MatrixOptions extends SourceOptions {
  metric: Metric;
  ids?: string;
  /** That of the vectors which these are compared with. */
  expectedModel?: EmbeddingModel;
  mixModels?: boolean;
  threads?: number;
}

/** For cosine, the rows have length 1. */
export async function loadMatrix(
  path: string,
  options: MatrixOptions,
  context: Context,
  bad = new BadItems(false),
): Promise<Matrix> {
  const { metric, ids: idsFile, threads } = options;
  const sources = await openChosenVectors([path], {
    ...options,
    except: idsFile,
    mixModels: true,
    encoding: context.encoding,
  });
  requireComparable(options.expectedModel, sources, options.mixModels);
  const [{ dim }] = sources;
  const dtype = metric !== 'cosine' && sources.every((source) => source.dtype === 'float16') ? 'float16' : 'float32';
  const total = totalCount(sources);
  const ids: string[] = [];
  const held = new HeldBytes(byteLengthOf(dtype, [total ?? 0, dim]));
  let bytes: Uint8Array;
  try {
    for await (const block of readVectors(sources, { dtype, idsFile, bad, context, threads })) {
      const { vectors } = block;
      const rows = metric === 'cosine' ? ndarray(dtype, vectors.shape, unitRows(toFloat32(vectors), dim)) : vectors;
      held.append(rows.bytes);
      for (const id of block.ids) ids.push(String(id));
      context.progress({ stage: 'Reading vectors', done: ids.length, total, unit: 'vectors' });
    }
    bad.requireSome(ids.length, 'vector', { path });
    bytes = held.all();
  } finally {
    held.close();
  }
  const shape = [ids.length, dim];
  const hasIds = idsFile !== undefined || sources.some((source) => source.hasIds);
  return {
    path,
    vectors: ndarray(dtype, shape, bytes),
    ids,
    hasIds,
    model: sources.map(knownModel).find(Boolean),
  };
}

export function requireSameDim(first: Matrix, second: Matrix): void {
  const [expected, found] = [first, second].map(({ vectors }) => vectors.shape[1]);
  if (expected === found) return;
  const reason = `its vectors have ${found} dimensions, but those of ${first.path} have ${expected}`;
  throw new BoxwoodError('dimension-mismatch', reason, { path: second.path });
}

export function pickRows({ dtype, shape: [, dim], bytes }: NdArray, rows: readonly number[]): NdArray {
  const size = byteLengthOf(dtype, [dim]);
  const picked = new Uint8Array(rows.length * size);
  rows.forEach((row, index) => picked.set(bytes.subarray(row * size, (row + 1) * size), index * size));
  return ndarray(dtype, [rows.length, dim], picked);
}
