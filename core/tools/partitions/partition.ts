import { join } from 'node:path';
import { BadItems, type SkippedItem } from '../../base/bad-items.ts';
import { closingAll } from '../../base/closing.ts';
import type { Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { counted } from '../../base/wording.ts';
import { TextDb } from '../../data/text/text-db.ts';
import { openVectorSources } from '../../data/vectors/sources/formats.ts';
import type { SourceOptions } from '../../data/vectors/sources/source.ts';
import type { FloatType } from '../../formats/arrays/ndarray.ts';
import { writeOutput, type OutputChoice, type StagedOutput } from '../../storage/atomic-output.ts';
import { LAYOUTS } from '../../storage/layouts.ts';
import { writeProvenance } from '../../storage/provenance.ts';
import { atRandom, byHash, byRange, type Method } from './assign.ts';
import { byCluster } from './cluster.ts';
import { ONLY_EDGE_TYPE, ONLY_NODE_TYPE, reversed, type Book, type Edges } from './graph.ts';
import { Layout } from './layout.ts';
import { neighbourEdges, type NeighbourOptions } from './neighbour-edges.ts';
import { captionNodes, vectorNodes, type Nodes } from './nodes.ts';
import { PartitionedGraph, type PartitionSummary } from './partitioned-graph.ts';
import { writeEdges, writeNodes } from './write-parts.ts';

export interface PartitionOptions extends SourceOptions, NeighbourOptions, OutputChoice {
  source: string;
  parts: number;
  by: Method;
  /** A text DB, which makes it a graph of images and captions. */
  text?: string;
  index?: string;
  edgesBy: 'source' | 'destination';
  dtype: FloatType;
  seed: number;
  skipBad: boolean;
}

export async function partition(
  options: PartitionOptions,
  context: Context,
): Promise<PartitionSummary & { path: string; skipped: SkippedItem[] }> {
  const { source, text, index, out, force, by, seed, edgesBy, neighbours } = options;
  const sources = [source, text, index].filter((path) => path !== undefined);
  const bad = new BadItems(options.skipBad);
  const output = { path: out, force, sources, folder: LAYOUTS.partitions };
  const summary = await writeOutput(output, context, async (staged) => {
    await closingAll((own) =>
      writeGraph(staged, options, text === undefined ? undefined : own(new TextDb(text)), bad, context),
    );
    const facts = { by, seed, edgesBy, text, index, neighbours: index === undefined ? undefined : neighbours };
    writeProvenance(staged.path, { kind: 'partitions', sources, options: facts });
    return new PartitionedGraph(staged.path).summary();
  });
  return { ...summary, path: out, skipped: bad.skipped };
}

async function writeGraph(
  staged: StagedOutput,
  options: PartitionOptions,
  texts: TextDb | undefined,
  bad: BadItems,
  context: Context,
): Promise<void> {
  const { source, index, parts, dtype, threads } = options;
  const vectors = await openVectorSources([source], options);
  const spool = join(staged.scratch, 'features');
  const main = await vectorNodes(texts ? 'image' : ONLY_NODE_TYPE, vectors, spool, { dtype, bad, context, threads });
  if (main.ids.length < parts) {
    throw new BoxwoodError('bad-value', `${counted(main.ids.length, 'vector')} cannot fill ${parts} parts`, {
      path: source,
    });
  }
  const book = await assign(main, options, context);
  const nodeSets = new Map([[main.type, { nodes: main, book }]]);
  const edgeSets: Edges[] = [];
  if (texts) {
    const { nodes, edges } = captionNodes(texts, main, bad, context);
    const captionBook = new Uint32Array(nodes.ids.length);
    // Backwards, so that a caption of two images ends up with the first.
    for (let edge = edges.rows.length - 1; edge >= 0; edge--) captionBook[edges.rows[edge]] = book[edges.cols[edge]];
    nodeSets.set(nodes.type, { nodes, book: captionBook });
    edgeSets.push(edges, reversed(edges));
  }
  if (index !== undefined) edgeSets.push(await neighbourEdges(main, index, options, context));
  else if (!texts) edgeSets.push({ type: ONLY_EDGE_TYPE, rows: new Uint32Array(), cols: new Uint32Array() });

  const layout = new Layout(
    staged.path,
    parts,
    texts && { nodeTypes: [...nodeSets.keys()], edgeTypes: edgeSets.map(({ type }) => type) },
  );
  for (const set of nodeSets.values()) await writeNodes(layout, set.nodes, set.book, context);
  for (const edges of edgeSets) {
    const [ends, type] = options.edgesBy === 'source' ? [edges.rows, edges.type[0]] : [edges.cols, edges.type[2]];
    const owners = nodeSets.get(type)?.book as Book;
    writeEdges(
      layout,
      edges,
      ends.map((node) => owners[node]),
    );
  }
  layout.writeMeta();
}

function assign(nodes: Nodes, options: PartitionOptions, context: Context): Book | Promise<Book> {
  const { by, parts, seed } = options;
  if (by === 'cluster') return byCluster(nodes, parts, options, context);
  if (by === 'hash') return byHash(nodes.ids, parts);
  return by === 'range' ? byRange(nodes.ids.length, parts) : atRandom(nodes.ids.length, parts, seed);
}
