import { formatCount, formatShare, someOf } from '../../base/wording.ts';
import { FACT } from '../../data/kind.ts';
import type { PartitionSummary } from './partitioned-graph.ts';

const SIZES_SHOWN = 16;

export function partitionFacts({ parts, nodes, edges }: PartitionSummary): [string, string][] {
  const edgeLines = edges
    .filter(({ count }) => count > 0)
    .map(
      ({ type, count, cut }) =>
        `${type.join(' ')}: ${formatCount(count)}, of which ${formatCount(cut)} cut (${formatShare(cut / count)})`,
    );
  return [
    ['Parts', String(parts)],
    ['Sizes', nodes.map(({ type, sizes }) => `${type}s: ${someOf(sizes.map(String), SIZES_SHOWN)}`).join('\n')],
    [FACT.edges, edgeLines.join('\n') || 'none'],
  ];
}
