// How retrieval results read, in `inspect` and after a command.
import { counted, formatCount, formatShare } from '../../base/wording.ts';
import { SCORE_MEANINGS } from '../../formats/faiss/metric.ts';
import type { Duplicates, Evaluation, Negatives, Recalls } from './results.ts';

type Facts = [string, string][];

function recallLine({ r1, r5, r10, medianRank, queries, ties }: Recalls): string {
  const recalls = `R@1 ${formatShare(r1)}, R@5 ${formatShare(r5)}, R@10 ${formatShare(r10)}`;
  const tied = ties > 0 ? `, ${formatCount(ties)} decided by a tie` : '';
  return `${recalls}, median rank ${medianRank} (${counted(queries, 'query', 'queries')}${tied})`;
}

export function evaluationFacts({ textToImage, imageToText, mean, metric }: Evaluation): Facts {
  return [
    ['Text to image', recallLine(textToImage)],
    ['Image to text', recallLine(imageToText)],
    ['Mean recall', formatShare(mean)],
    ['Score', SCORE_MEANINGS[metric]],
  ];
}

export function duplicateFacts(summary: Duplicates): Facts {
  const { count, vectors, affected, groups, metric, threshold, against, dropped, listed = count } = summary;
  const where = groups === undefined ? `have a match in ${against}` : `lie in ${counted(groups, 'group')}`;
  const facts: Facts = [
    ['Pairs', `${formatCount(count)} at ${threshold} or closer (${SCORE_MEANINGS[metric]})`],
    [
      'Affected',
      `${formatCount(affected)} of ${counted(vectors, 'vector')} (${formatShare(affected / vectors)}) ${where}`,
    ],
  ];
  if (dropped) facts.push(['To drop', dropLine(summary, dropped)]);
  if (listed < count)
    facts.push(['Listed', `${counted(listed, 'pair')}: each vector to drop, and its match that stays`]);
  return [...facts, ...searchFacts(summary)];
}

function dropLine({ source, affected, groups }: Duplicates, dropped: number): string {
  if (groups === undefined) return `${formatCount(dropped)} of ${source}, and none of the other set`;
  const chained = affected - groups - dropped;
  if (chained === 0) return `${formatCount(dropped)}, so that the first of each group stays`;
  const more = `${formatCount(chained)} more that only a chain of pairs links to it`;
  return `${formatCount(dropped)}, so that the first of each group stays, and ${more}`;
}

function searchFacts({ clusters = 0, probes = 0, sample }: Duplicates): Facts {
  if (!sample) return [['Search', 'exact']];
  const { vectors, pairs, found, matched, complete } = sample;
  const drawn = `a sample of ${counted(vectors, 'vector')}`;
  const share = `${roundedDown(found / pairs)}: ${formatCount(found)} of the ${counted(pairs, 'pair')} of ${drawn}`;
  const sure = `At 95% confidence, ${roundedDown(leastShare(complete, matched))} or more of the vectors with a match lack none`;
  return [
    ['Search', `the nearest ${formatCount(probes)} of ${counted(clusters, 'cluster')}, so pairs may be missing`],
    ['Recall', pairs > 0 ? `${share}. ${sure}` : `unknown: ${drawn} has no pair to measure it by`],
  ];
}

/** So that a miss never reads as 100%. */
function roundedDown(share: number): string {
  return formatShare(Math.floor(share * 1000) / 1000);
}

/** The lower end of Wilson's 95% interval. */
function leastShare(successes: number, trials: number): number {
  const z = 1.96;
  const spread = z * Math.sqrt((successes * (trials - successes)) / trials + (z * z) / 4);
  return Math.max(0, (successes + (z * z) / 2 - spread) / (trials + z * z));
}

export function negativeFacts({ negatives, pick, texts, images, metric }: Negatives): Facts {
  return [
    [
      'Holds',
      `${counted(negatives, 'negative')} for each of ${counted(texts, 'text')} and ${counted(images, 'image')}`,
    ],
    ['Picked', pick === 'hardest' ? 'the closest' : 'at random among the closest'],
    ['Score', SCORE_MEANINGS[metric]],
  ];
}
