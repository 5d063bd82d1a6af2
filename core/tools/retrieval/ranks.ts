// Where each query's own candidates stand, in both directions.
import type { Context } from '../../base/context.ts';
import { threadCount } from '../../base/threads/pool.ts';
import { runJob } from '../../native/job.ts';
import { scanAddon, type Standings } from '../../native/scan.ts';
import { hasExtremes, takesGpu, visitNeighbours, type Comparison } from './neighbours.ts';
import type { Split, Task } from './split.ts';

/** Deep enough to settle most queries in one search. */
const FIRST_DEPTH = 32;
const PROGRESS_MS = 200;

/** Keeps the best `hits` of each query. */
export async function rankSplit(
  { textToImage, imageToText }: Split,
  hits: number,
  comparison: Comparison,
  context: Context,
): Promise<{ device: string; ofTexts: Standings; ofImages: Standings }> {
  const [ofTexts, ofImages] = [emptyStandings(textToImage, hits), emptyStandings(imageToText, hits)];
  const { queries: texts, candidates: images, targets } = textToImage;
  if ((await takesGpu(texts, images, comparison)) || (await hasExtremes([texts, images], context))) {
    const device = await rankBySearch(textToImage, ofTexts, 'Ranking images', comparison, context);
    await rankBySearch(imageToText, ofImages, 'Ranking texts', comparison, context);
    return { device, ofTexts, ofImages };
  }
  const [own, done] = [Uint32Array.from(targets, ([row]) => row), new Uint32Array(new ArrayBuffer(4))];
  const [l2, threads] = [comparison.metric === 'l2', threadCount(comparison.threads)];
  const report = (): void => context.progress({ stage: 'Ranking', done: done[0], total: own.length, unit: 'texts' });
  const timer = setInterval(report, PROGRESS_MS);
  report();
  await runJob(context.signal, (cancel) =>
    scanAddon().rank(texts.vectors, images.vectors, l2, own, ofTexts, ofImages, done, threads, cancel),
  ).finally(() => clearInterval(timer));
  return { device: 'cpu', ofTexts, ofImages };
}

function emptyStandings({ queries, candidates }: Task, hits: number): Standings {
  const count = queries.ids.length;
  const slots = count * Math.min(hits, candidates.ids.length);
  return {
    scores: new Float32Array(count),
    better: new Uint32Array(count),
    tied: new Uint32Array(count),
    ranks: new Uint32Array(count),
    hitRows: new Int32Array(slots),
    hitScores: new Float32Array(slots),
  };
}

function rankBySearch(
  { queries, candidates, targets }: Task,
  standings: Standings,
  stage: string,
  comparison: Comparison,
  context: Context,
): Promise<string> {
  const kept = standings.hitRows.length / queries.ids.length;

  function visit(query: number, rows: Int32Array, scores: Float32Array): boolean {
    const own = targets[query];
    const place = rows.findIndex((row) => own.includes(row));
    if (place < 0) return false;
    const [first, last] = [scores.indexOf(scores[place]), scores.lastIndexOf(scores[place])];
    standings.ranks[query] = place + 1;
    standings.scores[query] = scores[place];
    standings.better[query] = first;
    standings.tied[query] = rows.subarray(first, last + 1).filter((row) => !own.includes(row)).length;
    standings.hitRows.set(rows.subarray(0, kept), query * kept);
    standings.hitScores.set(scores.subarray(0, kept), query * kept);
    return true;
  }

  return visitNeighbours(queries, candidates, { ...comparison, stage, k: FIRST_DEPTH, visit }, context);
}
