// Samples around some nodes, part by part, and merges the parts' samples into one subgraph.
import { writeFileSync } from 'node:fs';
import { checkpoint, type Context } from '../../base/context.ts';
import { Random } from '../../base/random.ts';
import type { NdArray } from '../../formats/arrays/ndarray.ts';
import { encodeNpz } from '../../formats/arrays/npz.ts';
import { writeOutput } from '../../storage/atomic-output.ts';
import { OpenCache } from '../../storage/open-cache.ts';
import { edgeTypeName, type EdgeType } from './graph.ts';
import { PartitionedGraph, type StoredEdges } from './partitioned-graph.ts';
import { asInt64 } from './tensor-files.ts';

export interface NeighbourhoodOptions {
  partitions: string;
  /** Without any, the first node. */
  nodes: string[];
  nodeType?: string;
  /** For each hop, the most edges of each type to follow from a node. -1 is all. */
  fanout: number[];
  seed: number;
  out?: string;
  force: boolean;
}

export interface Subgraph {
  /** For each type, its nodes, once each and in ascending order. */
  nodes: { type: string; members: { node: number; id: string; part: number; hop: number }[] }[];
  /** `row` and `col` are positions among the members of the source and destination types. */
  edges: { type: EdgeType; row: number[]; col: number[]; eids: number[] }[];
}

interface Edge {
  row: number;
  col: number;
  eid: number;
  /** The lowest are followed. It depends on the seed and the edge alone, so the partitioning cannot change a sample. */
  draw: number;
}

const graphs = new OpenCache((path) => new PartitionedGraph(path), 2);

export async function sampleNeighbourhood(options: NeighbourhoodOptions, context: Context): Promise<Subgraph> {
  const { out, force, fanout, seed } = options;
  const graph = graphs.get(options.partitions);
  const { nodeTypes, edgeTypes, isHomogeneous } = graph.layout;
  const hops = new Map(nodeTypes.map((type) => [type, new Map<number, number>()]));
  const hopsOf = (type: string): Map<number, number> => hops.get(type) as Map<number, number>;
  const starts = options.nodes.map((id) => graph.find(id, options.nodeType));
  for (const { type, node } of starts.length > 0 ? starts : [{ type: nodeTypes[0], node: 0 }])
    hopsOf(type).set(node, 0);

  const followed: Edge[][] = edgeTypes.map(() => []);
  for (const [hop, most] of fanout.entries()) {
    for (const [index, type] of edgeTypes.entries()) {
      await checkpoint(context);
      const isFrontier = (node: number): boolean => hopsOf(type[0]).get(node) === hop;
      const draw = (eid: number): number => new Random(seed, eid * edgeTypes.length + index).uint32();
      const offered = graph.pieces(type).flatMap((piece) => lowestDraws(edgesFrom(piece, isFrontier, draw), most));
      for (const edge of lowestDraws(offered, most)) {
        followed[index].push(edge);
        if (!hopsOf(type[2]).has(edge.col)) hopsOf(type[2]).set(edge.col, hop + 1);
      }
    }
  }

  const subgraph = merge(graph, hops, followed);
  if (out !== undefined) {
    const bytes = encodeNpz(arraysOf(subgraph, isHomogeneous), false);
    await writeOutput({ path: out, force, sources: [options.partitions] }, context, ({ path }) =>
      writeFileSync(path, bytes),
    );
  }
  return subgraph;
}

function edgesFrom(
  { rows, cols, eids }: StoredEdges,
  isFrontier: (node: number) => boolean,
  draw: (eid: number) => number,
): Edge[] {
  const edges: Edge[] = [];
  rows.forEach((row, index) => {
    if (isFrontier(row)) edges.push({ row, col: cols[index], eid: eids[index], draw: draw(eids[index]) });
  });
  return edges;
}

/** At most `most` for each source node. */
function lowestDraws(edges: Edge[], most: number): Edge[] {
  if (most < 0) return edges;
  const bySource = [...Map.groupBy(edges, ({ row }) => row).values()];
  return bySource.flatMap((own) => own.sort((a, b) => a.draw - b.draw || a.eid - b.eid).slice(0, most));
}

function merge(graph: PartitionedGraph, hops: Map<string, Map<number, number>>, followed: Edge[][]): Subgraph {
  const nodes = Array.from(hops, ([type, reached]) => ({
    type,
    members: [...reached]
      .sort(([a], [b]) => a - b)
      .map(([node, hop]) => ({ node, id: graph.idOf(type, node), part: graph.book(type)[node], hop })),
  }));
  const positions = new Map(
    nodes.map(({ type, members }) => [type, new Map(members.map(({ node }, position) => [node, position]))]),
  );
  const positionOf = (type: string, node: number): number => positions.get(type)?.get(node) as number;
  const edges = graph.layout.edgeTypes.map((type, index) => {
    const own = followed[index].sort((a, b) => a.eid - b.eid);
    return {
      type,
      row: own.map(({ row }) => positionOf(type[0], row)),
      col: own.map(({ col }) => positionOf(type[2], col)),
      eids: own.map(({ eid }) => eid),
    };
  });
  return { nodes, edges };
}

/** Named as the fields of graphlearn's sampler output. */
function arraysOf({ nodes, edges }: Subgraph, isHomogeneous: boolean): [string, NdArray][] {
  const named = (field: string, type: string, values: number[]): [string, NdArray] => [
    isHomogeneous ? field : `${field}.${type}`,
    asInt64(Uint32Array.from(values)),
  ];
  return [
    ...nodes.map(({ type, members }) =>
      named(
        'node',
        type,
        members.map(({ node }) => node),
      ),
    ),
    ...edges.flatMap(({ type, row, col, eids }) =>
      Object.entries({ row, col, edge: eids }).map(([field, values]) => named(field, edgeTypeName(type), values)),
    ),
  ];
}
