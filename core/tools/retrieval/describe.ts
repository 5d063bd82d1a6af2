// What `inspect` says about saved retrieval results.
import { BoxwoodError } from '../../base/errors.ts';
import type { KindReader, Description } from '../../data/kind.ts';
import { sourceFacts } from '../../data/source-facts.ts';
import type { LinkTarget } from '../../storage/links.ts';
import {
  isResult,
  rankedQueries,
  readSummary,
  resultSources,
  savedPairs,
  type Pair,
  type RankedQuery,
} from './results.ts';
import { duplicateFacts, evaluationFacts, negativeFacts } from './wording.ts';

function withSources(
  path: string,
  facts: Description['facts'],
): Pick<Description, 'facts'> & { sourceStates: LinkTarget[] } {
  const sourceStates = resultSources(path);
  return { sourceStates, facts: [...facts, ...sourceFacts(sourceStates)] };
}

export const evaluationKind: KindReader = {
  matches: (path: string): boolean => isResult('evaluation', path),

  describe(path: string): Description {
    const summary = readSummary('evaluation', path);
    const count = summary.textToImage.queries + summary.imageToText.queries;
    return {
      ...summary,
      kind: 'evaluation',
      title: 'Retrieval scores',
      count,
      ...withSources(path, evaluationFacts(summary)),
    };
  },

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
  matches: (path: string): boolean => isResult('duplicates', path),

  describe(path: string): Description {
    const summary = readSummary('duplicates', path);
    return { ...summary, kind: 'duplicates', title: 'Near duplicates', ...withSources(path, duplicateFacts(summary)) };
  },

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

export const negativesKind: KindReader = {
  matches: (path: string): boolean => isResult('negatives', path),

  describe(path: string): Description {
    const summary = readSummary('negatives', path);
    const count = summary.texts + summary.images;
    return {
      ...summary,
      kind: 'negatives',
      title: 'Hard negatives',
      count,
      ...withSources(path, negativeFacts(summary)),
    };
  },
};
