import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Context } from '../../base/context.ts';
import { writeOutput } from '../../storage/atomic-output.ts';
import { appendJsonLines } from '../../storage/json-lines.ts';
import { LAYOUTS } from '../../storage/layouts.ts';
import { writeProvenance } from '../../storage/provenance.ts';
import { shortScore, visitNeighbours, type Comparison } from './neighbours.ts';
import { RANKS_FILES, type Evaluation, type RankedQuery, type Recalls } from './results.ts';
import { loadSplit, sourcePaths, type SplitOptions, type Task } from './split.ts';

const CUT_OFFS = [1, 5, 10];
const HITS_KEPT = 10;
/** Deep enough to settle most queries in one pass. */
const FIRST_DEPTH = 32;

export interface EvaluateOptions extends SplitOptions {
  out?: string;
  force: boolean;
}

interface Ranking {
  recalls: Recalls;
  device: string;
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
    const images = await rankTargets(split.textToImage, 'Ranking images', options, context);
    const texts = await rankTargets(split.imageToText, 'Ranking texts', options, context);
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
    return { ...evaluation, device: images.device };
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

async function rankTargets(
  { queries, candidates, targets }: Task,
  stage: string,
  comparison: Comparison,
  context: Context,
): Promise<Ranking> {
  const count = queries.ids.length;
  const kept = Math.min(HITS_KEPT, candidates.ids.length);
  const [ranks, targetScores] = [new Uint32Array(count), new Float32Array(count)];
  const [hitRows, hitScores] = [new Int32Array(count * kept), new Float32Array(count * kept)];
  let ties = 0;

  function visit(query: number, rows: Int32Array, scores: Float32Array): boolean {
    const own = targets[query];
    let place = 0;
    while (place < rows.length && !own.includes(rows[place])) place++;
    if (place === rows.length) return false;
    ranks[query] = place + 1;
    targetScores[query] = scores[place];
    hitRows.set(rows.subarray(0, kept), query * kept);
    hitScores.set(scores.subarray(0, kept), query * kept);
    const [first, last] = [scores.indexOf(scores[place]), scores.lastIndexOf(scores[place])];
    const strangers = first === last ? 0 : rows.subarray(first, last + 1).filter((row) => !own.includes(row)).length;
    if (CUT_OFFS.some((cutOff) => first < cutOff && first + strangers >= cutOff)) ties++;
    return true;
  }

  const device = await visitNeighbours(queries, candidates, { ...comparison, stage, k: FIRST_DEPTH, visit }, context);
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

  return { recalls: { r1, r5, r10, medianRank, meanRank, queries: count, ties }, device, worstFirst };
}
