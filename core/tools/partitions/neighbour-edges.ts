import type { Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import type { DeviceChoice } from '../../compute/vectors/hits.ts';
import { unitRows } from '../../compute/vectors/maths.ts';
import { cachedIndex } from '../../data/indexes/vector-index.ts';
import { toFloat32 } from '../../formats/arrays/array-values.ts';
import { NO_HIT } from '../../storage/ids.ts';
import type { Edges } from './graph.ts';
import { featureBlocks, type Nodes } from './nodes.ts';

export interface NeighbourOptions {
  neighbours: number;
  device: DeviceChoice;
  threads?: number;
}

/** An edge from each node to its nearest others, as the index finds them. Hits that are not nodes are left out. */
export function neighbourEdges(
  nodes: Nodes,
  path: string,
  options: NeighbourOptions,
  context: Context,
): Promise<Edges> {
  const index = cachedIndex(path);
  const { dim, count } = index.header;
  if (dim !== nodes.dim) {
    throw new BoxwoodError('dimension-mismatch', `the index has ${dim} dimensions, but the vectors have ${nodes.dim}`, {
      path,
    });
  }
  const { neighbours, device, threads } = options;
  const k = Math.min(neighbours + 1, count);
  const work = { signal: context.signal, threads, warn: context.warn };
  return index.use({ ...work, device }, async (loaded) => {
    const numbers = new Map(nodes.ids.map((id, node) => [id, node]));
    const [rows, cols] = [0, 1].map(() => new Uint32Array(nodes.ids.length * Math.min(neighbours, k)));
    let edges = 0;
    await loaded.prepare?.(nodes.ids.length, k, work);
    for (const { start, block } of featureBlocks(nodes)) {
      const queries = toFloat32(block);
      const { labels } = await loaded.search(index.metric === 'cosine' ? unitRows(queries, dim) : queries, k, work);
      for (let row = 0; row < block.shape[0]; row++) {
        const found = Array.from(labels.subarray(row * k, (row + 1) * k), (label) =>
          label === NO_HIT ? undefined : numbers.get(index.idOf(label)),
        );
        for (const other of found
          .filter((node) => node !== undefined)
          .filter((node) => node !== start + row)
          .slice(0, neighbours)) {
          rows[edges] = start + row;
          cols[edges++] = other;
        }
      }
      context.progress({
        stage: 'Finding neighbours',
        done: start + block.shape[0],
        total: nodes.ids.length,
        unit: 'nodes',
      });
    }
    if (edges === 0)
      throw new BoxwoodError(
        'unknown-key',
        `none of its hits has the id of a node, such as ${JSON.stringify(nodes.ids[0])}`,
      );
    return { type: [nodes.type, 'near', nodes.type], rows: rows.subarray(0, edges), cols: cols.subarray(0, edges) };
  });
}
