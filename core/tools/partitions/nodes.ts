// Node sets: their ids in memory, and their features on the disk.
import { appendFileSync } from 'node:fs';
import type { BadItems } from '../../base/bad-items.ts';
import type { Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import type { TextDb } from '../../data/text/text-db.ts';
import { readVectors, type ReadOptions } from '../../data/vectors/read-vectors.ts';
import { totalCount } from '../../data/vectors/sources/formats.ts';
import { BLOCK_BYTES, type VectorSource } from '../../data/vectors/sources/source.ts';
import { byteLengthOf, ndarray, type Dtype, type NdArray } from '../../formats/arrays/ndarray.ts';
import { withFile } from '../../formats/bytes/file-source.ts';
import type { Edges } from './graph.ts';

export interface Nodes {
  type: string;
  ids: string[];
  dtype: Dtype;
  dim: number;
  /** The features of nodes [start, end). */
  rows(start: number, end: number): NdArray;
}

/** All features in order, a few megabytes at a time. */
export function* featureBlocks(nodes: Nodes): Generator<{ start: number; block: NdArray }> {
  const step = Math.ceil(BLOCK_BYTES / Math.max(1, byteLengthOf(nodes.dtype, [nodes.dim])));
  for (let start = 0; start < nodes.ids.length; start += step) {
    yield { start, block: nodes.rows(start, Math.min(start + step, nodes.ids.length)) };
  }
}

/** Reads the sources once, into `spoolPath`: clustering, neighbours and writing each need a pass, and pooling is slow. */
export async function vectorNodes(
  type: string,
  sources: VectorSource[],
  spoolPath: string,
  reading: ReadOptions,
): Promise<Nodes> {
  const [{ dim, path }] = sources;
  const { dtype, bad, context } = reading;
  const ids: string[] = [];
  for await (const block of readVectors(sources, reading)) {
    appendFileSync(spoolPath, block.vectors.bytes);
    for (const id of block.ids) ids.push(String(id));
    context.progress({ stage: 'Reading', done: ids.length, total: totalCount(sources), unit: 'vectors' });
  }
  bad.requireSome(ids.length, 'vector', { path });
  const rowBytes = byteLengthOf(dtype, [dim]);
  const rows = (start: number, end: number): NdArray =>
    ndarray(
      dtype,
      [end - start, dim],
      withFile(spoolPath, (spool) => spool.read(start * rowBytes, (end - start) * rowBytes)),
    );
  return { type, ids, dtype, dim, rows };
}

/** Captions, whose features are their token ids padded with zeros, and an edge from each to its image or images. */
export function captionNodes(
  texts: TextDb,
  images: Nodes,
  bad: BadItems,
  context: Context,
): { nodes: Nodes; edges: Edges } {
  const imageNumbers = new Map(images.ids.map((key, node) => [key, node]));
  const [ids, rows, cols]: [string[], number[], number[]] = [[], [], []];
  texts.ids.forEach((id, index) => {
    const keys = texts.imagesAt(index);
    const absent = keys.length === 0 ? 'none is named' : keys.find((key) => !imageNumbers.has(key));
    if (absent !== undefined) {
      return bad.report(
        new BoxwoodError('missing-image', `its image is not in the image DB (${absent})`, {
          path: texts.path,
          key: id,
        }),
      );
    }
    for (const key of keys) {
      rows.push(ids.length);
      cols.push(imageNumbers.get(key) as number);
    }
    context.progress({ stage: 'Reading', done: ids.push(id), total: texts.count, unit: 'captions' });
  });
  bad.requireSome(ids.length, 'caption', { path: texts.path });

  const dim = texts.lengths.reduce((longest, length) => Math.max(longest, length), 0);
  const tokensOf = (start: number, end: number): NdArray => {
    const tokens = new BigInt64Array((end - start) * dim);
    ids.slice(start, end).forEach((id, row) => {
      const own = texts.read(id).input_ids;
      if (own.length > dim)
        throw new BoxwoodError('corrupt', 'it has more tokens than id2len.json says', { path: texts.path, key: id });
      own.forEach((token, column) => (tokens[row * dim + column] = BigInt(token)));
    });
    return ndarray('int64', [end - start, dim], tokens);
  };
  return {
    nodes: { type: 'caption', ids, dtype: 'int64', dim, rows: tokensOf },
    edges: { type: ['caption', 'describes', images.type], rows: Uint32Array.from(rows), cols: Uint32Array.from(cols) },
  };
}
