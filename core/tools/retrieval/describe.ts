// What `inspect` says about saved retrieval results.
import { BoxwoodError } from '../../base/errors.ts';
import type { KindReader, Description } from '../../data/kind.ts';
import { sourceFacts, sourceStatesOf } from '../../data/source-facts.ts';
import {
  isResult,
  rankedQueries,
  readSummary,
  savedPairs,
  type Pair,
  type RankedQuery,
  type ResultKind,
  type Summaries,
} from './results.ts';
import { duplicateFacts, evaluationFacts, negativeFacts } from './wording.ts';

function resultKind<Kind extends ResultKind>(
  kind: Kind,
  title: string,
  factsOf: (summary: Summaries[Kind]) => Description['facts'],
  countOf: (summary: Summaries[Kind]) => number,
): KindReader {
  return {
    matches: (path) => isResult(kind, path),
    describe(path) {
      const summary = readSummary(kind, path);
      const sourceStates = sourceStatesOf(path);
      const facts = [...factsOf(summary), ...sourceFacts(sourceStates)];
      return { ...summary, kind, title, count: countOf(summary), sourceStates, facts };
    },
  };
}

export const evaluationKind: KindReader = {
  ...resultKind(
    'evaluation',
    'Retrieval scores',
    evaluationFacts,
    (all) => all.textToImage.queries + all.imageToText.queries,
  ),

  /** The key is a text's id or an image's key. */
  record(path: string, key: string): RankedQuery {
    for (const direction of ['textToImage', 'imageToText'] as const) {
      const found = rankedQueries(path, direction)
        .values()
        .find(({ id }) => id === key);
      if (found) return found;
    }
    throw new BoxwoodError('unknown-key', 'no such text or image', { path, key });
  },
};

export const duplicatesKind: KindReader = {
  ...resultKind('duplicates', 'Near duplicates', duplicateFacts, ({ count }) => count),

  record(path: string, key: string): { pairs: Pair[] } {
    const pairs = [
      ...savedPairs(path)
        .values()
        .filter(({ a, b }) => a === key || b === key),
    ];
    if (pairs.length === 0) throw new BoxwoodError('unknown-key', 'no pair has this id', { path, key });
    return { pairs };
  },
};

export const negativesKind = resultKind(
  'negatives',
  'Hard negatives',
  negativeFacts,
  ({ texts, images }) => texts + images,
);
