import { counted, formatCount, someOf } from '../../base/wording.ts';
import { WAY_WORDS } from '../../data/datasets/id-ways.ts';
import { formatMatchCounts } from '../../data/images/match-ways.ts';
import type { IdMatch } from './match-ids.ts';

/** `48 of 50 ids by text id; not matched: a, b`. */
export function formatIdMatch({ idsAre, ids, matched, ambiguous, unmatchedExamples, names }: IdMatch): string {
  if (idsAre === 'position') return `${counted(ids, 'vector')} without ids, by position`;
  const examples = someOf(unmatchedExamples.map((id) => JSON.stringify(id)));
  return [
    `${formatCount(matched)} of ${counted(ids, 'id')} ${WAY_WORDS[idsAre]}${names ? ` (${formatMatchCounts(names)})` : ''}`,
    matched < ids && `not matched: ${examples}${ids - matched > unmatchedExamples.length ? ', …' : ''}`,
    ambiguous > 0 && `${formatCount(ambiguous)} of those fit several texts or photos`,
  ]
    .filter(Boolean)
    .join('; ');
}
