import type { KindReader, Description } from '../../data/kind.ts';
import { partitionFacts } from './facts.ts';
import { isPartitionFolder, PartitionedGraph, type PartitionSummary } from './partitioned-graph.ts';

export type PartitionsDescription = Description & PartitionSummary;

export const partitionsKind: KindReader = {
  matches: isPartitionFolder,

  describe(path: string): PartitionsDescription {
    const summary = new PartitionedGraph(path).summary();
    return { kind: 'partitions', title: 'Partitioned graph', ...summary, facts: partitionFacts(summary) };
  },

  record(path: string, key: string): { type: string; node: number; part: number } {
    const graph = new PartitionedGraph(path);
    const { type, node } = graph.find(key);
    return { type, node, part: graph.book(type)[node] };
  },
};
