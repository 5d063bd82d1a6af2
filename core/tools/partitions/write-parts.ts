import { dirname, join } from 'node:path';
import { checkpoint, type Context } from '../../base/context.ts';
import { makeFolders } from '../../base/files.ts';
import { batchesOf } from '../../base/threads/pool.ts';
import { ndarray } from '../../formats/arrays/ndarray.ts';
import { writeIdTable } from '../../storage/id-table.ts';
import { pickRows } from '../retrieval/matrix.ts';
import { membersByPart, type Book, type Edges } from './graph.ts';
import type { Layout } from './layout.ts';
import { featureBlocks, type Nodes } from './nodes.ts';
import { appendTensor, asInt64, saveIndexes } from './tensor-files.ts';

const IDS_PER_WRITE = 100_000;

export async function writeNodes(layout: Layout, nodes: Nodes, book: Book, context: Context): Promise<void> {
  const { type, ids, dtype, dim } = nodes;
  saveIndexes(layout.nodeBook(type), book);
  makeFolders(dirname(layout.nodeIds(type)));
  writeIdTable(layout.nodeIds(type), [...batchesOf(ids, IDS_PER_WRITE)]);
  membersByPart(book, layout.parts).forEach((members, part) => {
    const folder = layout.features(type, part);
    appendTensor(join(folder, 'ids.pkl'), asInt64(members));
    const rowOfNode = new Int32Array((members.at(-1) ?? -1) + 1).fill(-1);
    members.forEach((node, row) => (rowOfNode[node] = row));
    saveIndexes(join(folder, 'id2idx.pt'), rowOfNode);
    // graphlearn cannot read an empty file.
    if (members.length === 0) appendTensor(join(folder, 'feats.pkl'), ndarray(dtype, [0, dim], new Uint8Array()));
  });
  for (const { start, block } of featureBlocks(nodes)) {
    await checkpoint(context);
    const end = start + block.shape[0];
    membersByPart(book.subarray(start, end), layout.parts).forEach((rows, part) => {
      if (rows.length > 0) appendTensor(join(layout.features(type, part), 'feats.pkl'), pickRows(block, [...rows]));
    });
    context.progress({ stage: `Writing ${type}s`, done: end, total: ids.length, unit: 'nodes' });
  }
}

/** Edges keep their order and their global node numbers. */
export function writeEdges(layout: Layout, { type, rows, cols }: Edges, book: Book): void {
  saveIndexes(layout.edgeBook(type), book);
  membersByPart(book, layout.parts).forEach((eids, part) => {
    const files = { rows: eids.map((edge) => rows[edge]), cols: eids.map((edge) => cols[edge]), eids };
    for (const [name, values] of Object.entries(files))
      saveIndexes(join(layout.graph(type, part), `${name}.pt`), values);
  });
}
