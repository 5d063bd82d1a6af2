// What `inspect` says about vector files.
import { BadItems } from '../base/bad-items.ts';
import { checkpoint, type Context } from '../base/context.ts';
import { BoxwoodError } from '../base/errors.ts';
import { counted, formatArrayType, formatBytes } from '../base/wording.ts';
import { arrayToJson, type ArrayJson } from '../formats/array-values.ts';
import { sliceRows } from '../formats/ndarray.ts';
import type { DatasetKind, Description } from '../inspection/kind.ts';
import { sizeOnDisk } from '../storage/files.ts';
import { integerId } from './ids.ts';
import { findVectorFiles, openVectorSources, totalCount } from './sources/formats.ts';
import type { VectorBlock, VectorSource } from './sources/source.ts';

export const vectorsKind: DatasetKind = {
  matches: (path: string): boolean => !findVectorFiles(path).next().done,

  async describe(path: string, _: unknown, context: Context): Promise<Description & { format: string; bytes: number }> {
    const sources = await openVectorSources([path]);
    const [{ format, dim, dtype }] = sources;
    const count = totalCount(sources) ?? (await countByReading(sources, context));
    const bytes = sources.reduce((sum, source) => sum + sizeOnDisk(source.path), 0);
    const facts: [string, string][] = [
      ['Format', sources.length > 1 ? `${format}, ${counted(sources.length, 'file')}` : format],
      ['Holds', formatArrayType({ dtype, shape: [count, dim] })],
      ['Size', formatBytes(bytes)],
    ];
    return { kind: 'vectors', title: 'Vectors', count, dim, dtype, format, bytes, facts };
  },

  /** The key is an id, or a row number where there are none. */
  async record(path: string, key: string, _: unknown, context: Context): Promise<{ vector: ArrayJson }> {
    const number = Number(integerId(key) ?? -1);
    let first = 0;
    for await (const { vectors, ids } of blocksOf(await openVectorSources([path]), context)) {
      const [rows, dim] = vectors.shape;
      const row = ids ? ids.findIndex((id: string | bigint) => String(id) === key) : number - first;
      if (row >= 0 && row < rows) return { vector: arrayToJson({ ...sliceRows(vectors, row, row + 1), shape: [dim] }) };
      first += rows;
    }
    throw new BoxwoodError('unknown-key', `no such vector among ${counted(first, 'row')}`, { path, key });
  },
};

async function* blocksOf(sources: VectorSource[], context: Context): AsyncGenerator<VectorBlock> {
  for (const source of sources) {
    for await (const block of source.blocks({ bad: new BadItems(false), context })) {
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
