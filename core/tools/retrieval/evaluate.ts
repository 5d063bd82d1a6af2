import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Context } from '../../base/context.ts';
import type { Standings } from '../../native/scan.ts';
import { writeOutput } from '../../storage/atomic-output.ts';
import { appendJsonLines } from '../../storage/json-lines.ts';
import { LAYOUTS } from '../../storage/layouts.ts';
import { writeProvenance } from '../../storage/provenance.ts';
import { shortScore } from './neighbours.ts';
import { rankSplit } from './ranks.ts';
import { RANKS_FILES, type Evaluation, type RankedQuery, type Recalls } from './results.ts';
import { loadSplit, sourcePaths, type SplitOptions, type Task } from './split.ts';

const CUT_OFFS = [1, 5, 10];
const HITS_KEPT = 10;

export interface EvaluateOptions extends SplitOptions {
  out?: string;
  force: boolean;
}

interface Ranking {
  recalls: Recalls;
  worstFirst(): Iterable<RankedQuery>;
}

export async function evaluateRetrieval(
  options: EvaluateOptions,
  context: Context,
): Promise<Evaluation & { path?: string; device: string }> {
  const { text, textVectors, imageVectors, textIds, imageIds, metric, out, force } = options;
  const sources = sourcePaths(options);

  async function evaluate(folder?: string): Promise<Evaluation & { device: string }> {
    const split = await loadSplit(options, context);
    const { device, ofTexts, ofImages } = await rankSplit(split, folder ? HITS_KEPT : 0, options, context);
    const [images, texts] = [rankingOf(split.textToImage, ofTexts), rankingOf(split.imageToText, ofImages)];
    const [textToImage, imageToText] = [images.recalls, texts.recalls];
    const mean = (meanRecall(textToImage) + meanRecall(imageToText)) / 2;
    const evaluation = { textToImage, imageToText, mean, metric, text, textVectors, imageVectors, textIds, imageIds };
    if (folder) {
      appendJsonLines(join(folder, RANKS_FILES.textToImage), images.worstFirst());
      appendJsonLines(join(folder, RANKS_FILES.imageToText), texts.worstFirst());
      const scores = { ...uniterScores('txt', imageToText), ...uniterScores('img', textToImage), r_mean: mean };
      writeFileSync(join(folder, 'scores.json'), `${JSON.stringify(scores, null, 2)}\n`);
      writeProvenance<Evaluation>(folder, { kind: 'evaluation', sources, options: evaluation });
    }
    return { ...evaluation, device };
  }

  if (out === undefined) return evaluate();
  const spec = { path: out, force, sources, folder: LAYOUTS.evaluation };
  return { ...(await writeOutput(spec, context, ({ path }) => evaluate(path))), path: out };
}

function meanRecall({ r1, r5, r10 }: Recalls): number {
  return (r1 + r5 + r10) / 3;
}

/** UNITER names a direction after what is retrieved. */
function uniterScores(side: 'txt' | 'img', recalls: Recalls): Record<string, number> {
  const { r1, r5, r10 } = recalls;
  return { [`${side}_r1`]: r1, [`${side}_r5`]: r5, [`${side}_r10`]: r10, [`${side}_r_mean`]: meanRecall(recalls) };
}

function rankingOf({ queries, candidates, targets }: Task, standings: Standings): Ranking {
  const { ranks, better, tied, scores: targetScores, hitRows, hitScores } = standings;
  const [count, kept] = [ranks.length, hitRows.length / ranks.length];
  const ties = tied.filter(
    (others, query) => others > 0 && CUT_OFFS.some((cut) => better[query] < cut && better[query] + others >= cut),
  ).length;
  const [r1, r5, r10] = CUT_OFFS.map((cutOff) => ranks.filter((rank) => rank <= cutOff).length / count);
  const sorted = ranks.toSorted();
  const medianRank = (sorted[(count - 1) >> 1] + sorted[count >> 1]) / 2;
  const meanRank = ranks.reduce((sum, rank) => sum + rank, 0) / count;

  function* worstFirst(): Generator<RankedQuery> {
    for (const query of Array.from(ranks.keys()).sort((a, b) => ranks[b] - ranks[a])) {
      const hits = Array.from({ length: kept }, (_, place) => ({
        id: candidates.ids[hitRows[query * kept + place]],
        score: shortScore(hitScores[query * kept + place]),
      }));
      const own = targets[query].map((row) => candidates.ids[row]);
      yield { id: queries.ids[query], rank: ranks[query], score: shortScore(targetScores[query]), targets: own, hits };
    }
  }

  return { recalls: { r1, r5, r10, medianRank, meanRank, queries: count, ties }, worstFirst };
}
