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

export function duplicateFacts({ count, vectors, affected, groups, metric, threshold, against }: Duplicates): Facts {
  const where = groups === undefined ? `have a match in ${against}` : `lie in ${counted(groups, 'group')}`;
  return [
    ['Pairs', `${formatCount(count)} at ${threshold} or closer (${SCORE_MEANINGS[metric]})`],
    [
      'Affected',
      `${formatCount(affected)} of ${counted(vectors, 'vector')} (${formatShare(affected / vectors)}) ${where}`,
    ],
  ];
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
