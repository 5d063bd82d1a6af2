import { counted, formatCount } from '../../base/wording.ts';

/** How a name found its image, from the surest way to the weakest. */
export const MATCH_WAYS = ['name', 'extension', 'letterCase', 'folder', 'cocoSplit', 'id'] as const;

export type MatchWay = (typeof MATCH_WAYS)[number];

/** Images, not texts. */
export type MatchCounts = Record<MatchWay, number>;

const WORDS: Record<MatchWay, string> = {
  name: 'by name',
  extension: 'with another extension',
  letterCase: 'in other letter case',
  folder: 'in another folder',
  cocoSplit: 'by COCO id in another split',
  id: 'by id alone',
};

export function formatRenamed(count: number): string | undefined {
  return count > 0 ? `${counted(count, 'image')}, whose names would have shared keys` : undefined;
}

export function formatMatchCounts(counts: MatchCounts): string {
  const ways = MATCH_WAYS.filter((way) => counts[way] > 0);
  return ways.map((way) => `${formatCount(counts[way])} ${WORDS[way]}`).join(', ');
}
